// A serverless function. It has no top-level await, so that it can be bundled as CommonJS too.
import { createHandler } from "askance/http";
import { pauseAndResume } from "./cycle.js";

const api = createHandler(
  { model: () => ({ text: "Hello." }) },
  { authenticate: () => ({ owner: "demo" }) },
);

export async function handler() {
  const init = { method: "POST", body: JSON.stringify({ input: "Hi." }) };
  const run = await (await api(new Request("http://localhost/v1/runs", init))).json();
  return { cycle: await pauseAndResume(), overHttp: run.text };
}
