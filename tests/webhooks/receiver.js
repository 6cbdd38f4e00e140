// A server on loopback that keeps the exact text of each POST, as a verifier needs it.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export const newSecret = (bytes = 32) => `whsec_${randomBytes(bytes).toString("base64")}`;

/** Serves until the test ends. `answer(response, earlierPosts, post)` defaults to a 200. */
export async function receiver(t, answer = (response) => response.end()) {
  const posts = [];
  const server = createServer(async (request, response) => {
    const post = { path: request.url, headers: request.headers, body: await text(request) };
    await answer(response, posts.push(post) - 1, post);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, posts };
}
