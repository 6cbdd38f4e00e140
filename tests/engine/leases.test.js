// A driver that goes silent, and a call that was started and has no result.
import assert from "node:assert/strict";
import { approve, createAgent, dismiss, respond, UnknownOutcome } from "askance";
import {
  badAnswer,
  calls,
  GATED,
  has,
  inWorld,
  LEASE_MS,
  outcomes,
  refused,
  results,
  roles,
  scenario,
  throwing,
  until,
  waiting,
} from "../support/engine.js";

const script = [calls("pay"), "Done."];

/** Leaves the run "r" with its approved tool started, in a driver that is not heard of. */
async function strand(w, options = {}) {
  const first = w.latch();
  const tools = [
    w.tool("pay", {
      ...GATED,
      ...options,
      execute: () => (w.ran.length === 1 ? first.wait() : "second result"),
    }),
  ];
  const driving = w.frozen({ script, tools }).run("Go.", {
    id: "r",
    onInputRequired: (request) => (request.kind === "confirmation" ? approve(request) : undefined),
  });
  await first.reached;
  const thaw = () => {
    first.open("first result");
    return driving;
  };
  return { agent: w.agent({ script, tools }), tools, thaw };
}

async function orphan(w, options) {
  const stranded = await strand(w, options);
  w.time += LEASE_MS;
  return { ...stranded, run: await stranded.agent.resume("r") };
}

async function lateResults(agent) {
  const [found, halt] = [[], new AbortController()];
  const { length } = JSON.parse(await agent.snapshot("r")).log;
  for await (const event of agent.events("r", { signal: halt.signal })) {
    if (event.type === "late_result") found.push(event.content);
    if (event.id.startsWith(`${length - 1}-`)) halt.abort();
  }
  return found;
}

inWorld("a live lease keeps others out until its last millisecond", async (w) => {
  const { agent } = await strand(w);
  const end = w.time + LEASE_MS;
  w.time = end - 1;
  has(await agent.resume("r"), { status: "running", pending: [], wakeAt: end });
  assert.deepEqual(await agent.sweep(), []);
  w.time = end;
  assert.deepEqual(await agent.sweep(), ["r"]);
  assert.deepEqual([waiting(await agent.get("r")), w.ran], [["unknown_outcome pay"], ["pay"]]);
});

inWorld("a lease that ends more than two lengths ahead counts as expired", async (w) => {
  const { agent } = await strand(w);
  w.time -= LEASE_MS;
  assert.deepEqual(waiting(await agent.resume("r")), []);
  w.time -= 1;
  assert.deepEqual(waiting(await agent.resume("r")), ["unknown_outcome pay"]);
});

inWorld("a driver renews its lease during a long call", async (w) => {
  const slow = w.latch();
  const tools = [w.tool("pay", { execute: () => slow.wait() })];
  const running = w.elsewhere({ script, tools }).run("Go.", { id: "r" });
  await slow.reached;
  for (const _ of [1, 2, 3]) {
    w.time += LEASE_MS / 2;
    await until(async () => (await w.agent().get("r")).wakeAt === w.time + LEASE_MS);
    has(await w.agent({ script, tools }).resume("r"), { status: "running", pending: [] });
  }
  slow.open("paid");
  assert.deepEqual(outcomes(await running), ["ok"]);
});

for (const [input, outcome, content, times] of [
  [{ action: "retry" }, "ok", "second result", 2],
  [{ action: "succeeded", result: { receipt: 7 } }, "ok", '{"receipt":7}', 1],
  [{ action: "succeeded" }, "ok", /succeeded/, 1],
  [{ action: "failed" }, "error", /failed/, 1],
]) {
  inWorld(
    `a person settles an unknown outcome, and a late result stays outside: ${JSON.stringify(input)}`,
    async (w) => {
      const { agent, run, thaw } = await orphan(w);
      await badAnswer(agent, run, approve(run.pending[0]));
      const done = await agent.resume(run, respond(run.pending[0], input));
      has(results(done)[0], { outcome, content });
      assert.deepEqual((await thaw()).messages, done.messages);
      assert.deepEqual([w.ran.length, await lateResults(agent)], [times, ["first result"]]);
      assert.equal(new Set(w.executions.map(({ ctx }) => ctx.idempotencyKey)).size, 1);
    },
  );
}

inWorld("repeating the approval does not answer the unknown outcome", async (w) => {
  const { agent, run } = await orphan(w);
  assert.deepEqual([await agent.resume(run, approve(run.settled[0])), w.ran], [run, ["pay"]]);
});

inWorld(
  "a late result settles its unknown outcome, even after a retry that has not started",
  async (w) => {
    const { agent, run, thaw } = await orphan(w);
    await agent.answer(run, respond(run.pending[0], { action: "retry" }));
    await thaw();
    has(results(await agent.resume(run))[0], { outcome: "ok", content: "first result" });
    assert.deepEqual(w.ran, ["pay"]);
  },
);

inWorld("once a late result has settled it, the question cannot be answered", async (w) => {
  const { agent, run, thaw } = await orphan(w);
  await thaw();
  await refused(agent.resume(run, respond(run.pending[0], { action: "retry" })), "already_settled");
  assert.deepEqual([outcomes(await agent.resume(run)), w.ran], [["ok"], ["pay"]]);
});

for (const [how, close] of Object.entries({
  cancelled: (agent) => agent.cancel("r"),
  stopped: (agent) => agent.stop("r"),
  superseded: (agent) => agent.send("r", "Never mind."),
  dismissed: (agent, run) => agent.resume(run, dismiss(run.pending[0])),
  expired: (agent, run, w) => {
    w.time = run.pending[0].expiresAt;
    return agent.resume(run);
  },
})) {
  inWorld(`a call that ever started closes as unknown when ${how}`, async (w) => {
    const { agent, run, thaw } = await orphan(w, { expiry: { afterMs: 10, then: "continue" } });
    const closed = await close(agent, run, w);
    has(results(closed)[0], { outcome: "unknown", content: /may have had its effect/ });
    has(await thaw(), { status: closed.status, messages: closed.messages });
    assert.deepEqual(await lateResults(agent), ["first result"]);
  });
}

inWorld("an idempotent call is retried unasked, with the same key and approval", async (w) => {
  const { run } = await orphan(w, { idempotent: true });
  has(results(run)[0], { content: "second result" });
  const [{ idempotencyKey, approval }, second] = w.executions.map(({ ctx }) => ctx);
  has(second, { idempotencyKey, approval });
});

inWorld("a snapshot taken under a running tool asks, and keeps the call's key", async (w) => {
  const { agent, tools } = await strand(w);
  const copy = createAgent({ model: w.model(script), tools });
  const run = await copy.resume(await copy.restore(await agent.snapshot("r")));
  assert.deepEqual([waiting(run), w.ran], [["unknown_outcome pay"], ["pay"]]);
  await copy.resume(run, respond(run.pending[0], { action: "retry" }));
  assert.equal(w.executions[1].ctx.idempotencyKey, w.executions[0].ctx.idempotencyKey);
});

scenario("a tool that throws UnknownOutcome asks, each time under a new id", async (w) => {
  const agent = w.agent({
    script,
    tools: [w.tool("pay", { execute: throwing(new UnknownOutcome("timed out")) })],
  });
  const first = await agent.run("Go.");
  has(first.pending[0], { kind: "unknown_outcome", details: { reason: "timed out" } });
  const retry = respond(first.pending[0], { action: "retry" });
  const second = await agent.resume(first, retry);
  assert.notEqual(second.pending[0].id, first.pending[0].id);
  assert.deepEqual([await agent.resume(first, retry), w.ran.length], [second, 2]);
});

scenario("a retry that fails does not pass for a call that did nothing", async (w) => {
  const execute = () =>
    Promise.reject(w.ran.length > 1 ? new Error("Not sent.") : new UnknownOutcome());
  const agent = w.agent({ script: [calls("pay"), "Done."], tools: [w.tool("pay", { execute })] });
  const run = await agent.run("Go.", { onInputRequired: () => ({ action: "retry" }) });
  has(run.messages[2], { outcome: "error", content: /^Not sent\.\nAn earlier attempt .* effect/ });
});

scenario("even an idempotent call is not retried for ever", async (w) => {
  const tools = [w.tool("pay", { idempotent: true, execute: throwing(new UnknownOutcome()) })];
  assert.deepEqual(
    [waiting(await w.agent({ script, tools }).run("Go.")), w.ran.length],
    [["unknown_outcome pay"], 3],
  );
});

inWorld("a driver that lost its lease saves no reply and starts no tool", async (w) => {
  const model = w.latch();
  const stale = w
    .frozen({ script: () => model.wait(), tools: [w.tool("pay")] })
    .run("Go.", { id: "r" });
  await model.reached;
  w.time += LEASE_MS;
  const done = await w.agent({ script: ["From the successor."] }).resume("r");
  model.open(calls("pay"));
  assert.deepEqual([await stale, roles(done), w.ran], [done, "user assistant", []]);
});

inWorld("a verdict of a predicate whose driver lost its lease opens nothing", async (w) => {
  const gate = w.latch();
  const stale = w
    .frozen({ script, tools: [w.tool("pay", { requiresConfirmation: () => gate.wait() })] })
    .run("Go.", { id: "r" });
  await gate.reached;
  w.time += LEASE_MS;
  const paused = await w.agent({ script, tools: [w.tool("pay", GATED)] }).resume("r");
  gate.open(false);
  assert.deepEqual([await stale, waiting(paused), w.ran], [paused, ["confirmation pay"], []]);
});
