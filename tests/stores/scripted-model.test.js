import assert from "node:assert/strict";
import { test } from "node:test";
import { scriptedModel } from "askance/testing";

const call = { runId: "run", emit() {} };
const after = (turns) => ({
  tools: [],
  messages: [
    { role: "user", content: "Hi" },
    ...Array(turns).fill({ role: "assistant", content: "" }),
  ],
});

test("a list goes by the assistant messages so far, not by its own calls", async () => {
  const reply = { toolCalls: [{ name: "ask", arguments: {} }] };
  const model = scriptedModel([reply, "Done.", async (_, { runId }) => runId]);
  assert.deepEqual(await model(after(2), call), { text: "run" });
  assert.deepEqual(await model(after(1), call), { text: "Done." });
  assert.equal(await model(after(0), call), reply);
  assert.deepEqual(model.requests, [after(2), after(1), after(0)]);
});

test("an Error is thrown, from a list or from a function", async () => {
  const error = new Error("overloaded");
  for (const script of [[error], () => error]) {
    await assert.rejects(scriptedModel(script)(after(0), call), error);
  }
});

test("running off the end, or giving no script, is a clear error", async () => {
  await assert.rejects(scriptedModel(["One."])(after(1), call), /step 2.*ends at step 1/);
  assert.throws(() => scriptedModel("One."), { code: "invalid_config" });
});

test("text is emitted in pieces that add up to it", async () => {
  const deltas = [];
  await scriptedModel([" Hello,  😀\nworld"])(after(0), { emit: (delta) => deltas.push(delta) });
  const pieces = [" ", "Hello,  ", "😀\n", "world"];
  assert.deepEqual(
    deltas,
    pieces.map((text) => ({ type: "text_delta", text })),
  );
});
