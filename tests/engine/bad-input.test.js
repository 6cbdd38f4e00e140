// A wrong option or input is an AskanceError that names its cause, and nothing is stored.
import assert from "node:assert/strict";
import { approve, askUser, createAgent, reject, tool } from "askance";
import { z } from "zod";
import { calls, GATED, inWorld, object, refused } from "../support/engine.js";

const withTool = (options) => ({ tools: [tool({ name: "t", execute: () => "", ...options })] });

for (const [config, cause] of [
  [{ model: "gpt" }, /model/],
  [{ tools: [askUser] }, /tools/],
  [{ tools: [askUser(), askUser()] }, /ask_user/],
  [{ tols: [] }, /tols/],
  [{ authorise: () => false }, /authorise/],
  [{ owner: "" }, /owner/],
  [{ owner: null }, /owner/],
  [{ order: "random" }, /order/],
  [{ limits: { steps: 0 } }, /steps/],
  [{ leaseMs: -1 }, /leaseMs/],
  [{ expiry: { afterMs: 5, then: "approve" } }, /then/],
  [{ expiry: { afterMs: 0, then: "cancel" } }, /afterMs/],
  [{ now: () => new Date() }, /now/],
  [{ store: {} }, /store/],
  [{ compact: { atTokens: 5 } }, /summarize/],
  [{ output: { type: "text" } }, /output/],
  [withTool({ name: "has space" }), /has space/],
  [withTool({ requireConfirmation: true }), /requireConfirmation/],
  [withTool({ needsApproval: () => true }), /needsApproval/],
  [withTool({ requiresConfirmation: "yes" }), /requiresConfirmation/],
  [withTool({ requiresConfirmation: null }), /requiresConfirmation/],
  [withTool({ userInputFields: ["nonesuch"] }), /nonesuch/],
  [withTool({ input: object({ a: {} }), secretFields: ["a"], execute: undefined }), /secretFields/],
  [withTool({ input: z.string() }), /object/],
  [withTool({ input: z.object({ at: z.date() }) }), /Date/],
  [withTool({ input: { a: z.string() } }), /input/],
  [withTool({ input: object({ a: { pattern: "(" } }) }), /pattern/],
  [withTool({ input: { $dynamicRef: "#a" } }), /\$dynamicRef/],
  [{ tools: [createAgent().asTool({ name: "sub" })] }, /model/],
]) {
  inWorld(
    `a wrong configuration is refused before the model is called: ${cause.source}`,
    async (w) => {
      await refused(w.agent({ script: ["Done."], ...config }).run("Go."), "invalid_config", cause);
      assert.deepEqual([w.asked, (await w.agent().list()).runs], [[], []]);
    },
  );
}

const user = { role: "user", content: "Go." };
const result = { role: "tool", toolCallId: "a", name: "t", content: "x", outcome: "ok" };
const turn = (...ids) => ({
  role: "assistant",
  content: "",
  toolCalls: ids.map((id) => ({ id, name: "t", arguments: "{}" })),
});
for (const [input, options, cause] of [
  [" \n", {}, /empty/],
  [[], {}, /at least one/],
  [user, {}, /list of messages/],
  [[user, user, user, { role: "system", content: "x" }, user], {}, /input\[3\]/],
  [[user, result], {}, /input\[1\]/],
  [[user, turn("b", "a"), result, user], {}, /input\[2\].*"b"/],
  [[user, turn("a"), { ...result, content: "" }, user], {}, /input\[2\]/],
  [[user, turn("a", "a"), result, result, user], {}, /input\[1\]/],
  [[{ role: "user", content: [{ type: "audio" }] }], {}, /part/],
  ["Go.", { id: "" }, /id/],
  ["Go.", { id: "a\nb" }, /id/],
  ["Go.", { metadata: [] }, /metadata/],
  ["Go.", { metadata: { n: Number.NaN } }, /NaN/],
  ["Go.", { signal: new AbortController() }, /signal/],
  ["Go.", { onInputRequired: "yes" }, /onInputRequired/],
]) {
  inWorld(`a wrong start is refused: ${cause.source}`, async (w) => {
    await refused(w.agent({ script: () => "Done." }).run(input, options), "invalid_input", cause);
    assert.deepEqual((await w.agent().list()).runs, []);
  });
}

inWorld("any text is an id, and stays that id", async (w) => {
  const agent = w.agent({ script: ["Done."] });
  for (const id of ["__proto__", "a/b?c#d", "' OR 1=1 --", " padded ", "名前😀"]) {
    const run = await agent.run("Go.", { id });
    assert.deepEqual([run.id, await agent.get(id)], [id, run]);
  }
});

inWorld("a slip in building an answer or a filter is refused, and approves nothing", async (w) => {
  const agent = w.agent({ script: [calls("pay")], tools: [w.tool("pay", GATED)] });
  const [request] = (await agent.run("Go.")).pending;
  for (const slip of [() => approve(request, false), () => reject(request, "too much")]) {
    assert.throws(slip, { code: "invalid_answer", message: /options are an object/ });
  }
  assert.throws(() => approve(undefined), { code: "invalid_answer", message: /needs a request/ });
  await refused(agent.list({ owner: "ann" }), "invalid_input", /not owner/);
});
