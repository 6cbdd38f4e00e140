// Files and costs over HTTP, as the OpenAPI document describes them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createHandler } from "askance/http";
import { assertIs, framesOf } from "./described.js";

test("files go in and come back, with what each reply cost", async () => {
  const pdf = { type: "file", mediaType: "application/pdf", data: "AAAA", name: "a.pdf" };
  const linked = { type: "file", mediaType: "text/csv", url: "https://example.com/b.csv" };
  const usage = { input: 9, output: 2, cacheRead: 4 };
  const model = () => ({ text: "Read.", model: "large", usage });
  const handler = createHandler({ model }, { authenticate: () => ({ owner: "a" }) });
  const call = (path, init) => handler(new Request(`http://127.0.0.1/v1/runs${path}`, init));
  const post = async (path, body) =>
    (await call(path, { method: "POST", body: JSON.stringify(body) })).json();

  const { id } = await post("", { input: [{ role: "user", content: [pdf] }] });
  const run = await post(`/${id}/messages`, { message: [linked] });
  assertIs("Run", run);
  assert.deepEqual(
    run.messages.map(({ content }) => content),
    [[pdf], "Read.", [linked], "Read."],
  );
  assert.deepEqual(run.usage, { input: 18, output: 4, cacheRead: 8 });

  let paid;
  for await (const { data } of framesOf({ response: await call(`/${id}/events`) })) {
    assertIs("Event", data);
    if (data.type !== "model_finished") continue;
    paid = data;
    break;
  }
  assert.deepEqual([paid.model, paid.usage], ["large", usage]);
});
