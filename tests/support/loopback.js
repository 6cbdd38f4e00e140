// A stand-in for a provider, on loopback.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const CORS = { "access-control-allow-origin": "*", "access-control-allow-headers": "*" };

/** Serves until the test ends. `answer(response, request, earlierRequests)` gets a parsed body. */
export async function listen(t, answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    response.setHeaders(new Headers(CORS));
    if (incoming.method === "OPTIONS") return response.end();
    const closed = once(response, "close");
    const request = { path: incoming.url, headers: incoming.headers, closed };
    request.body = await json(incoming);
    await answer(response, request, requests.push(request) - 1);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

export const sse = (...events) =>
  events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");

export const chunk = (delta, finish_reason = null) => ({
  choices: [{ index: 0, delta, finish_reason }],
});

/** A whole Chat Completions stream. */
export const saying = (content) => `${sse(chunk({ content }), chunk({}, "stop"))}data: [DONE]\n\n`;

export function fail(response, status, message, headers = {}) {
  response.writeHead(status, { "retry-after-ms": "0", ...headers });
  response.end(JSON.stringify({ type: "error", error: { type: "api_error", message } }));
}

export const HELLO = { messages: [{ role: "user", content: "Hello" }] };
