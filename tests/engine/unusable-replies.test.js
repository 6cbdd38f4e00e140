// A model that goes on giving replies that cannot be used.
import assert from "node:assert/strict";
import { createAgent, reject } from "askance";
import { z } from "zod";
import { calls, GATED, has, object, scenario, throwing } from "../support/engine.js";

const SAME = { code: "invalid_reply", message: /same unusable reply 3 times/ };
const input = object({ n: { type: "number" } });
const late = z.object({ n: z.number() }).refine(async () => false);

for (const [kind, reply] of Object.entries({
  "broken arguments": () => calls(["pay", '{"n": ]']),
  "invalid arguments": () => calls(["pay", { n: "many" }]),
  "arguments that a validator refuses": () => calls(["check", { n: 1 }]),
  "an unknown tool": () => calls("gone"),
  "a cut call": (n) => ({ ...calls(["pay", `{"n": ${n}`]), finish: "length" }),
  "a bad call beside a good one": () => calls("gone", ["pay", { n: 1 }]),
  "an output that does not fit": () => ({ text: "Five." }),
})) {
  scenario(`three times ${kind} fail the run, which can resume`, async (w) => {
    const tools = [w.tool("pay", { input }), w.tool("check", { input: late })];
    const agent = w.agent({ script: () => reply(w.asked.length), tools, output: input });
    const run = await agent.run("Go.");
    has(run.error, SAME);
    assert.equal(w.asked.length, 3);
    has((await agent.resume(run)).error, SAME);
    assert.equal(w.asked.length, 6);
    has(await w.agent({ script: () => "Done.", tools }).resume(run), { text: "Done." });
  });
}

scenario("so do three repeats of a rejected call", async (w) => {
  const agent = w.agent({ script: () => calls("pay"), tools: [w.tool("pay", GATED)] });
  const run = await agent.run("Go.");
  has((await agent.resume(run, reject(run.pending[0]))).error, SAME);
  assert.deepEqual([w.asked.length, w.ran], [4, []]);
  has(await agent.send(run, "Pay after all."), { status: "awaiting_input" });
});

scenario("so do a sub-agent's", async (w) => {
  const clerk = createAgent({ model: w.model(() => calls("gone")) }).asTool({ name: "clerk" });
  const script = [calls(["clerk", { input: "Do it." }])];
  has((await w.agent({ script, tools: [clerk] }).run("Go.")).error, SAME);
  assert.equal(w.asked.length, 4);
});

scenario("unusable replies that differ get ten tries", async (w) => {
  const run = await w.agent({ script: () => calls(`gone_${w.asked.length}`) }).run("Go.");
  has(run.error, { code: "invalid_reply", message: /10 unusable replies/ });
});

scenario("a model that gets somewhere, or whose tool throws, is left to go on", async (w) => {
  const tools = [w.tool("pay", { input }), w.tool("down", { execute: throwing(new Error("No.")) })];
  const script = [
    ...Array(4)
      .fill([calls("gone"), calls("gone"), calls(["pay", { n: 1 }])])
      .flat(),
    ...Array.from({ length: 12 }, (_, n) => calls(["pay", { n }], "gone")),
    ...Array(4).fill(calls("down")),
    "Done.",
  ];
  has(await w.agent({ script, tools }).run("Go."), { text: "Done." });
});
