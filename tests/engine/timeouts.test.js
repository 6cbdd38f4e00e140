// A tool that takes longer than its `timeoutMs`.
import assert from "node:assert/strict";
import { approve, needsInput, respond, tool } from "askance";
import {
  calls,
  GATED,
  has,
  inWorld,
  outcomes,
  refused,
  results,
  waiting,
} from "../support/engine.js";
import { inMockTime, never, pass, within } from "../support/time.js";

const script = [calls("pay"), "Done."];
const limited = (w, options) =>
  w.agent({ script, tools: [w.tool("pay", { timeoutMs: 5000, ...options })] });
const taking = (ms, result) => new Promise((done) => setTimeout(done, ms, result));

for (const [how, execute] of Object.entries({
  ignores: never,
  "throws at": (_, { signal }) => new Promise((_, fail) => signal.addEventListener("abort", fail)),
})) {
  inMockTime(`a tool that ${how} its timeout has an unknown outcome`, async (w) => {
    const agent = limited(w, { execute });
    const running = agent.run("Go.");
    await pass(4950);
    const { signal } = w.executions[0].ctx;
    assert.equal(signal.aborted, false);
    const run = await within(100, running);
    assert.deepEqual([waiting(run), signal.aborted], [["unknown_outcome pay"], true]);
    assert.match(run.pending[0].details.reason, /timeout of 5000 ms/);
    await pass(5000);
    assert.deepEqual((await agent.get(run)).pending, run.pending);
  });
}

inMockTime("a result that comes after the timeout settles the request", async (w) => {
  const agent = limited(w, { execute: () => taking(9000, "paid") });
  const { id } = await within(5100, agent.run("Go."));
  await pass(4100);
  assert.deepEqual(await agent.sweep(), [id]);
  const run = await agent.get(id);
  has(results(run)[0], { outcome: "ok", content: "paid" });
  assert.deepEqual([run.status, run.settled[0].status], ["completed", "superseded"]);
});

inMockTime("a result that comes after a person's verdict does not replace it", async (w) => {
  const agent = limited(w, { execute: () => taking(9000, "paid") });
  const run = await within(5100, agent.run("Go."));
  await agent.resume(run, respond(run.pending[0], { action: "failed" }));
  await pass(4100);
  assert.deepEqual(outcomes(await agent.get(run)), ["error"]);
  has(w.events.at(-1), { type: "late_result", content: "paid" });
});

inMockTime("an idempotent tool that times out is started three times", async (w) => {
  const run = await within(15_200, limited(w, { idempotent: true, execute: never }).run("Go."));
  const keys = new Set(w.executions.map(({ ctx }) => ctx.idempotencyKey));
  assert.deepEqual([waiting(run), w.ran.length, keys.size], [["unknown_outcome pay"], 3, 1]);
});

inMockTime("each start has its own time, and a pause takes none of it", async (w) => {
  const execute = (_, { resumed }) => taking(4000, resumed ? "paid" : needsInput({ message: "?" }));
  const agent = limited(w, { ...GATED, execute });
  let run = await agent.run("Go.");
  for (const answer of [approve, (request) => respond(request, "Now.")]) {
    await pass(10_000);
    run = await within(4100, agent.resume(run, answer(run.pending[0])));
  }
  await pass(10_000);
  assert.deepEqual(outcomes(run), ["ok"]);
  assert.ok(w.executions.every(({ ctx }) => !ctx.signal.aborted));
});

inMockTime("a timeout leaves the call's siblings alone", async (w) => {
  const tools = [
    w.tool("pay", { timeoutMs: 1000, execute: never }),
    w.tool("mail", { execute: (_, ctx) => taking(3000).then(() => `${ctx.signal.aborted}`) }),
  ];
  const agent = w.agent({ script: [calls("mail", "pay")], tools });
  const run = await within(3100, agent.run("Go."));
  assert.deepEqual([results(run)[0].content, waiting(run)], ["false", ["unknown_outcome pay"]]);
});

inMockTime("a timeout ends a stop's wait for a hung tool", async (w) => {
  const agent = limited(w, { execute: never });
  const running = agent.run("Go.", { id: "r" });
  await pass(1000);
  await agent.stop("r");
  const run = await within(4100, running);
  assert.deepEqual([run.status, outcomes(run)], ["completed", ["unknown"]]);
});

inWorld("a timeoutMs that no timer could keep is refused", async (w) => {
  for (const timeoutMs of [0, -1, 1.5, 2 ** 31, Infinity, Number.NaN, "5", true, () => 5]) {
    await refused(limited(w, { timeoutMs }).run("Go."), "invalid_config");
  }
  const tools = [tool({ name: "pay", timeoutMs: 5 })];
  await refused(w.agent({ script, tools }).run("Go."), "invalid_config", /use expiry/);
});
