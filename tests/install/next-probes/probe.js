// What each of Next's runtimes is asked to do. The test puts cycle.js beside this file.
import { openaiChat } from "askance";
import { createHandler } from "askance/http";
import { pauseAndResume } from "./cycle.js";

export async function probe(baseUrl) {
  const handler = createHandler(
    { model: openaiChat({ model: "any", baseUrl }) },
    { authenticate: () => ({ owner: "demo" }) },
  );
  const init = { method: "POST", body: JSON.stringify({ input: "Hi." }) };
  const run = await (await handler(new Request("http://localhost/v1/runs", init))).json();
  return { cycle: await pauseAndResume(), reply: run.text ?? run };
}
