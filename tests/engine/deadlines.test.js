// expiry, sweep, wakeAt and notify.
import assert from "node:assert/strict";
import { approve } from "askance";
import {
  calls,
  GATED,
  has,
  inWorld,
  LEASE_MS,
  outcomes,
  refused,
  scenario,
  throwing,
  until,
  waiting,
} from "../support/engine.js";

const after = (afterMs, then = "continue") => ({ expiry: { afterMs, then } });
const paying = (w, options) =>
  w.agent({ script: [calls("pay"), "Done."], tools: [w.tool("pay", GATED)], ...options });

scenario("an answer counts until the deadline, and not at it", async (w) => {
  const agent = paying(w, after(100));
  const [early, late] = [await agent.run("Go."), await agent.run("Go.")];
  assert.deepEqual([late.pending[0].expiresAt, late.wakeAt], [w.time + 100, w.time + 100]);
  w.time += 99;
  await agent.answer(early, approve(early.pending[0]));
  w.time += 1;
  await refused(agent.resume(late, approve(late.pending[0])), "already_settled", /expired/);
  has((await agent.get(late)).settled[0], { status: "expired", answeredAt: w.time });
  assert.deepEqual(
    [outcomes(await agent.resume(early)), outcomes(await agent.resume(late))],
    [["ok"], ["expired"]],
  );
});

scenario("a tool's expiry beats the agent's, and sweep takes each when it is due", async (w) => {
  const tools = [
    w.tool("a", GATED),
    w.tool("b", { ...GATED, ...after(10) }),
    w.tool("c", { ...GATED, ...after(999) }),
  ];
  const agent = w.agent({ script: [calls("a", "b", "c")], tools, ...after(50, "cancel") });
  const { id, wakeAt, createdAt } = await agent.run("Go.");
  assert.deepEqual([wakeAt, await agent.sweep()], [createdAt + 10, []]);
  w.time = wakeAt;
  assert.deepEqual(await agent.sweep(), [id]);
  const run = await agent.get(id);
  assert.deepEqual(
    [waiting(run), run.wakeAt],
    [["confirmation a", "confirmation c"], createdAt + 50],
  );
  w.time = run.wakeAt;
  assert.deepEqual([await w.agent().sweep(), await agent.sweep()], [[id], []]);
  const ended = await agent.get(id);
  assert.deepEqual(
    [ended.status, outcomes(ended), w.ran],
    ["cancelled", ["expired", "expired", "cancelled"], []],
  );
});

scenario("sweep drives answered runs up to its limit, with its context", async (w) => {
  const agent = paying(w);
  for (let count = 0; count < 25; count++) {
    const run = await agent.run("Go.");
    await agent.answer(run, approve(run.pending[0]));
  }
  assert.deepEqual(await w.agent().sweep(), []);
  const swept = [await agent.sweep({ limit: 12, context: "cron" }), await agent.sweep()];
  assert.deepEqual(
    [swept.map(({ length }) => length), new Set(swept.flat()).size, w.ran.length],
    [[12, 13], 25, 25],
  );
  assert.equal(w.executions[0].ctx.context, "cron");
});

scenario("runs that sweep cannot drive do not keep it from the others", async (w) => {
  const answered = async (agent) => {
    w.time++;
    const run = await agent.run("Go.");
    return (await agent.answer(run, approve(run.pending[0]))).id;
  };
  const other = w.agent({ script: [calls("gone")], tools: [w.tool("gone", GATED)] });
  for (let count = 0; count < 3; count++) await answered(other);
  const id = await answered(paying(w));
  assert.deepEqual([await paying(w).sweep({ limit: 2 }), w.ran], [[id], ["pay"]]);
});

scenario("sweep leaves a failed run for its host to retry", async (w) => {
  const run = await w.agent({ script: [new Error("down")] }).run("Go.");
  w.time += 2 * LEASE_MS;
  assert.deepEqual([run.wakeAt, await paying(w).sweep(), w.asked.length], [undefined, [], 1]);
});

function notices() {
  const told = [];
  const notify = async (request, run) => {
    await new Promise(setImmediate);
    told.push(`${request.status} ${run.pending.length}`);
  };
  return { told, notify };
}

for (const [status, settle] of Object.entries({
  answered: (agent, run) => agent.resume(run, approve(run.pending[0])),
  cancelled: (agent, run) => agent.cancel(run),
  superseded: (agent, run) => agent.send(run, "No."),
  expired: (agent, run, w) => {
    w.time = run.wakeAt;
    return agent.sweep();
  },
})) {
  scenario(`notify is awaited when a request opens, and when it is ${status}`, async (w) => {
    const { told, notify } = notices();
    const agent = paying(w, { notify, ...after(10) });
    const run = await agent.run("Go.");
    assert.deepEqual(told, ["pending 1"]);
    await settle(agent, run, w);
    assert.deepEqual(
      [told, (await agent.get(run)).wakeAt],
      [["pending 1", `${status} 0`], undefined],
    );
  });
}

scenario("a notify that throws fails nothing, and sweep retries it with back-off", async (w) => {
  const { told, notify } = notices();
  const broken = paying(w, { notify: throwing(new Error("down")) });
  const run = await broken.run("Go.");
  has(run, { status: "awaiting_input", wakeAt: w.time });
  assert.deepEqual([await broken.sweep(), await broken.sweep()], [[run.id], []]);
  w.time = (await broken.get(run)).wakeAt;
  await w.agent({ notify }).sweep();
  assert.deepEqual([told, (await broken.get(run)).wakeAt], [["pending 1"], undefined]);
});

inWorld("a notice whose driver went silent is delivered by another", async (w) => {
  const [{ told, notify }, stuck] = [notices(), w.latch()];
  w.frozen({
    script: [calls("pay")],
    tools: [w.tool("pay", GATED)],
    notify: () => stuck.wait(),
  }).run("Go.", { id: "r" });
  await stuck.reached;
  assert.deepEqual(await w.agent({ notify }).sweep(), []);
  w.time += LEASE_MS;
  assert.deepEqual([await w.agent({ notify }).sweep(), told], [["r"], ["pending 1"]]);
});

scenario("what an agent without notify settles is told by the next that has it", async (w) => {
  const { told, notify } = notices();
  const run = await paying(w, { notify }).run("Go.");
  await w.agent().cancel(run);
  await w.agent({ notify }).sweep();
  assert.deepEqual(told, ["pending 1", "cancelled 0"]);
});

inWorld("notify may answer the request that it is told of", async (w) => {
  const notify = (request, run) =>
    request.status === "pending" && agent.resume(run, approve(request));
  const agent = paying(w, { notify });
  has(await agent.run("Go."), { text: "Done.", wakeAt: undefined });
  assert.deepEqual(w.ran, ["pay"]);
});

inWorld("a deadline that passes while a sibling runs is kept by the live driver", async (w) => {
  const slow = w.latch();
  const tools = [
    w.tool("slow", { execute: (_, { signal }) => slow.wait(signal) }),
    w.tool("pay", GATED),
  ];
  const running = w
    .elsewhere({ script: [calls("slow", "pay")], tools, ...after(10, "cancel") })
    .run("Go.");
  await slow.reached;
  w.time += 10;
  const run = await running;
  assert.deepEqual([run.status, outcomes(run)], ["cancelled", ["unknown", "expired"]]);
});

scenario("a sweep of one run leaves the others, and retries no failure", async (w) => {
  const agent = paying(w);
  const runs = [await agent.run("Go."), await agent.run("Go.")];
  for (const run of runs) await agent.answer(run, approve(run.pending[0]));
  const failed = await w.agent({ script: [new Error("down")] }).run("Go.");
  assert.deepEqual([await agent.sweep({ run: runs[1] }), w.ran], [[runs[1].id], ["pay"]]);
  assert.deepEqual([await agent.sweep({ run: failed }), await agent.get(failed)], [[], failed]);
});

inWorld("one slow run does not hold up the rest of a sweep", async (w) => {
  const latch = w.latch();
  const execute = (_, { runId }) => (runId === "r0" ? latch.wait() : "Paid.");
  const tools = [w.tool("pay", { ...GATED, execute })];
  const agent = w.agent({ script: [calls("pay"), "Done."], tools });
  const ids = Array.from({ length: 25 }, (_, index) => `r${index}`);
  for (const id of ids) {
    w.time++;
    await agent.answer(id, approve((await agent.run("Go.", { id })).pending[0]));
  }
  const sweeping = agent.sweep();
  await until(() => w.ran.length === ids.length);
  latch.open();
  assert.deepEqual(await sweeping, ids);
});
