// A run that cannot move says why, and can still be ended.
import assert from "node:assert/strict";
import { approve, respond } from "askance";
import {
  calls,
  GATED,
  has,
  inWorld,
  LEASE_MS,
  outcomes,
  refused,
  scenario,
  waiting,
} from "../support/engine.js";
import { eventually, inMockTime } from "../support/time.js";

const script = [calls("pay"), "Done."];

async function stalled(w) {
  const [right, wrong] = [w.agent({ script, tools: [w.tool("pay", GATED)] }), w.agent({ script })];
  const { pending } = await right.run("Go.", { id: "r" });
  await w.agent().answer("r", approve(pending[0]));
  assert.deepEqual(await wrong.sweep(), []);
  return { right, wrong };
}

scenario("a run whose tool is gone says so, until an agent that has it comes", async (w) => {
  const { right, wrong } = await stalled(w);
  for (const run of [await wrong.get("r"), (await wrong.list({ status: "running" })).runs[0]]) {
    has(run, { status: "running" });
    has(run.error, { code: "tool_changed", message: /"pay" is gone/ });
  }
  await refused(wrong.resume("r"), "tool_changed");
  assert.deepEqual(await right.sweep(), ["r"]);
  has(await right.get("r"), { status: "completed", error: undefined, wakeAt: undefined });
});

scenario("sweeps come back to a stalled run less and less often", async (w) => {
  const { right, wrong } = await stalled(w);
  const waits = [];
  while (waits.length < 14) {
    const { wakeAt, revision } = await wrong.get("r");
    waits.push((wakeAt - w.time) / 1000);
    w.time = wakeAt - 1;
    await wrong.sweep({ run: "r" });
    has(await wrong.get("r"), { revision });
    w.time = wakeAt;
    assert.deepEqual(await wrong.sweep(), []);
  }
  assert.deepEqual([...waits.slice(0, 4), ...waits.slice(-2)], [0, 1, 3, 7, 3600, 3600]);
  has(await right.resume("r"), { status: "completed", error: undefined });
});

for (const [verb, status, outcome] of [
  ["send", "completed", "superseded"],
  ["stop", "completed", "cancelled"],
  ["cancel", "cancelled", "cancelled"],
]) {
  scenario(`${verb} gets a stalled run out`, async (w) => {
    const { wrong } = await stalled(w);
    const run = await wrong[verb]("r", verb === "send" ? "Never mind." : undefined);
    has(run, { status, error: undefined, wakeAt: undefined });
    assert.deepEqual([outcomes(run), w.ran], [[outcome], []]);
  });
}

scenario("a call whose tool is gone holds up neither its sibling nor its deadline", async (w) => {
  const script = [calls("pay", "mail", "ship"), "Done."];
  const expiry = { afterMs: 10, then: "cancel" };
  const tools = ["pay", "mail", "ship"].map((name) => w.tool(name, { ...GATED, expiry }));
  const { id, pending } = await w.agent({ script, tools }).run("Go.");
  await w.agent().answer(id, [approve(pending[0]), approve(pending[1])]);
  const wrong = w.agent({ script, tools: tools.slice(1) });
  await wrong.sweep();
  assert.deepEqual([w.ran, (await wrong.get(id)).error.code], [["mail"], "tool_changed"]);
  w.time += 10;
  assert.deepEqual(await wrong.sweep(), [id]);
  has(await wrong.get(id), { status: "cancelled", error: undefined });
});

const LARGE = "x".repeat(100_000);

const small = (store) => ({
  ...store,
  save: (change) =>
    JSON.stringify(change).length < LARGE.length
      ? store.save(change)
      : Promise.reject(new Error("row too big")),
});

async function oversized(w, options) {
  const tools = [w.tool("pay", { execute: () => LARGE, ...options })];
  const agent = w.agent({ script, tools, store: small(w.store) });
  await refused(eventually(agent.run("Go.", { id: "r" })), "store_failed", /row too big/);
  return agent;
}

inMockTime("a result that the store refuses is put to a person, with the reason", async (w) => {
  const agent = await oversized(w);
  const run = await eventually(agent.resume("r"));
  assert.deepEqual(waiting(run), ["unknown_outcome pay"]);
  assert.match(run.pending[0].details.reason, /The tool ran.*row too big/);
  const ended = await eventually(
    agent.resume(run, respond(run.pending[0], { action: "succeeded" })),
  );
  assert.deepEqual([ended.status, w.ran], ["completed", ["pay"]]);
});

inMockTime("an idempotent tool whose result the store refuses is not run for ever", async (w) => {
  const agent = await oversized(w, { idempotent: true });
  for (let sweeps = 0; sweeps < 5; sweeps++) {
    w.time += LEASE_MS;
    await eventually(Promise.allSettled([agent.sweep()]));
  }
  assert.deepEqual([waiting(await agent.get("r")), w.ran.length], [["unknown_outcome pay"], 3]);
});

inMockTime("cancel works on a run whose result the store refuses", async (w) => {
  const run = await eventually((await oversized(w)).cancel("r"));
  assert.deepEqual([run.status, outcomes(run)], ["cancelled", ["unknown"]]);
});

inMockTime("delete works on it too, and its id can be used again", async (w) => {
  const agent = await oversized(w);
  await eventually(agent.delete("r"));
  assert.equal(await agent.get("r"), undefined);
  const run = await w.agent({ script, tools: [w.tool("pay")] }).run("Go.", { id: "r" });
  assert.deepEqual(outcomes(run), ["ok"]);
});

inMockTime("a reply that the store refuses is paid for five times at most", async (w) => {
  const agent = w.agent({ script: [LARGE], store: small(w.store) });
  await refused(eventually(agent.run("Go.", { id: "r" })), "store_failed");
  for (let sweeps = 0; sweeps < 8; sweeps++) {
    w.time += LEASE_MS;
    await eventually(Promise.allSettled([agent.sweep()]));
  }
  const run = await agent.get("r");
  assert.deepEqual([run.status, run.error.code, w.asked.length], ["failed", "interrupted", 5]);
  has(await eventually(agent.cancel("r")), { status: "cancelled" });
});

/** Leaves the run "r" in a driver that is never heard of again, once `hung` is reached. */
async function interrupt(w, configure) {
  const hung = w.latch();
  const agent = w.frozen(configure(() => hung.wait()));
  const driving = (await agent.get("r")) ? agent.resume("r") : agent.run("Go.", { id: "r" });
  await Promise.race([hung.reached, driving]);
  w.time += LEASE_MS;
}

for (const [what, configure] of Object.entries({
  model: () => (wait) => ({ script: wait }),
  predicate: (w) => (wait) => ({ script, tools: [w.tool("pay", { requiresConfirmation: wait })] }),
})) {
  inWorld(`five interruptions of a ${what} fail the run, and resume goes on`, async (w) => {
    for (let count = 0; count < 5; count++) await interrupt(w, configure(w));
    const agent = w.agent({ script, tools: [w.tool("pay")] });
    await agent.sweep();
    const run = await agent.get("r");
    assert.deepEqual(
      [run.status, run.error.code, run.wakeAt],
      ["failed", "interrupted", undefined],
    );
    assert.doesNotMatch(JSON.stringify(await agent.resume(run)), /interrupted/);
    assert.notEqual((await agent.get("r")).status, "running");
  });
}

inWorld("interruptions with a reply between them do not add up", async (w) => {
  const tools = [w.tool("pay")];
  for (let count = 0; count < 4; count++) await interrupt(w, (wait) => ({ script: wait }));
  for (let count = 0; count < 4; count++) {
    await interrupt(w, (wait) => ({ script: [calls("pay"), wait], tools }));
  }
  has(await w.agent({ script, tools }).resume("r"), { status: "completed" });
});
