// What a model is asked, and what its calls cost.
import assert from "node:assert/strict";
import { createAgent } from "askance";
import { calls, has, object, scenario } from "../support/engine.js";

const paid = (w) =>
  w.events.flatMap(({ type, id, runId, at, ...rest }) => (type === "model_finished" ? rest : []));

scenario("each call is on record, and a summary is counted apart", async (w) => {
  const taking = (ms, reply) => () => {
    w.time += ms;
    return reply;
  };
  const first = { input: 100, output: 9, cacheWrite: 80, reasoning: 4 };
  const [child, summary] = [
    { input: 5, output: 1 },
    { input: 70, output: 7, cacheRead: 60 },
  ];
  const last = { input: 10, output: 2, cacheWrite: 1 };
  const model = taking(20, { text: "Did.", model: "small", usage: { ...child, cacheRead: 0 } });
  const replies = [
    taking(300, { ...calls(["clerk", { input: "Do." }]), model: "large", usage: first }),
    { text: "Done.", usage: last },
  ];
  const run = await w
    .agent({
      script: () => replies.shift(),
      tools: [createAgent({ model }).asTool({ name: "clerk" })],
      compact: {
        atTokens: 100,
        summarize: taking(5, { text: "So.", model: "mini", usage: summary }),
      },
    })
    .run("Go.");
  assert.deepEqual(paid(w), [
    { model: "large", usage: first, durationMs: 300 },
    { model: "small", usage: child, durationMs: 20, path: ["clerk"] },
    { model: "mini", usage: summary, durationMs: 5, compaction: true },
    { usage: last, durationMs: 0 },
  ]);
  has(await w.agent().get(run), {
    usage: { input: 115, output: 12, cacheWrite: 81, reasoning: 4 },
    summaryUsage: summary,
  });
});

const cost = { model: "large", usage: { input: 3, output: 2 } };

for (const [kind, code, reply] of [
  ["refused", "refusal", { finish: "refusal" }],
  ["malformed", "invalid_reply", { toolCalls: [{ name: 5 }] }],
  ["not JSON", "invalid_reply", calls(["pay", { n: Number.NaN }])],
  ["too large", "limit_exceeded", calls(...Array(257).fill("pay"))],
]) {
  scenario(`a reply that is ${kind} is paid for all the same`, async (w) => {
    const run = await w.agent({ script: [{ ...reply, ...cost }] }).run("Go.");
    assert.deepEqual([run.error.code, run.usage], [code, cost.usage]);
    assert.deepEqual(paid(w), [{ ...cost, durationMs: 0 }]);
  });
}

scenario("a summary that calls a tool is paid for, and is no summary", async (w) => {
  const summarize = () => ({ text: "Let me look.", ...calls("look"), ...cost });
  const agent = w.agent({ script: () => "Hello there.", compact: { atTokens: 1, summarize } });
  const run = await agent.send(await agent.run("Go."), "More.");
  assert.deepEqual([run.error.code, run.summaryUsage], ["invalid_reply", cost.usage]);
});

scenario("each model is given its own agent's output schema", async (w) => {
  const output = object({ n: { type: "number" } });
  const clerk = createAgent({ model: w.model(['{"n":1}']), output }).asTool({ name: "clerk" });
  await w
    .agent({ script: [calls(["clerk", { input: "Do." }]), "Done."], tools: [clerk] })
    .run("Go.");
  assert.deepEqual(
    w.asked.map((request) => request.output),
    [undefined, output, undefined],
  );
});
