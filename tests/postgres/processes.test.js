// Real processes on one real server: racing, killed, and with the server going down under them.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { approve, reject, respond } from "askance";
import { cashier, LEASE_MS, newLedger, paymentsIn } from "./agent.js";
import { newDatabase, REAL, server } from "./server.js";

const times = (length, make) => Promise.all(Array.from({ length }, (_, index) => make(index)));
const afterEveryLease = () => Date.now() + 2 * LEASE_MS;

async function newWorld(t) {
  const { url, pool } = await newDatabase(t);
  const ledger = newLedger(t);

  async function spawn(settings) {
    const options = JSON.stringify({ url, ledger, ...settings });
    const child = fork(new URL("worker.js", import.meta.url), [options]);
    const exit = once(child, "exit");
    const kill = () => child.kill("SIGKILL") && exit;
    t.after(kill);
    assert.deepEqual((await Promise.race([once(child, "message"), exit]))[0], { isReady: true });

    const callers = [];
    child.on("message", ({ id, ...reply }) => callers[id]?.(reply));
    const call = (method, ...args) =>
      new Promise((resolve) => child.send({ id: callers.push(resolve) - 1, method, args }));
    return { call, kill, hangs: () => once(child, "message") };
  }

  const agent = (settings) => cashier(pool, { ledger, ...settings });
  return { pool, spawn, agent, payments: () => paymentsIn(ledger) };
}

test("8 processes race to answer each of 100 runs, and one answer counts", REAL, async (t) => {
  const world = await newWorld(t);
  const racers = await times(8, () => world.spawn());
  const agent = world.agent();
  const approved = [];
  for (let round = 0; round < 100; round++) {
    const { id, pending } = await agent.run("Pay.");
    // In every other round, half of them reject.
    const answers = racers.map((_, at) =>
      (round % 2 && (at + (round >> 1)) % 2 ? reject : approve)(pending[0]),
    );
    const replies = await times(8, (at) => racers[at].call("resume", id, answers[at]));

    const { status, settled, messages } = await agent.get(id);
    const isApproved = settled[0].input.approved;
    if (isApproved) approved.push(id);
    assert.deepEqual([status, messages.length], ["completed", 4]);
    assert.deepEqual(
      replies.map(({ refusal }) => refusal),
      answers.map(({ input }) => (input.approved === isApproved ? undefined : "already_settled")),
    );
  }
  assert.deepEqual(world.payments(), approved);
});

/** Kills a process at that moment of an approved run, and sweeps once its lease has run out. */
async function killed(t, hangsAt, settings) {
  const world = await newWorld(t);
  const victim = await world.spawn({ hangsAt, ...settings });
  const { run } = await victim.call("run", "Pay.");
  victim.call("resume", run.id, approve(run.pending[0]));
  await victim.hangs();
  assert.deepEqual(await victim.kill(), [null, "SIGKILL"]);

  assert.deepEqual(await world.agent(settings).sweep(), []);
  const agent = world.agent({ ...settings, now: afterEveryLease });
  assert.deepEqual(await agent.sweep(), [run.id]);
  return { agent, run: await agent.get(run.id), payments: world.payments };
}

for (const [moment, action] of [
  ["before the payment", "retry"],
  ["after the payment", "succeeded"],
]) {
  test(`kill -9 ${moment}: a person is asked what happened`, REAL, async (t) => {
    const { agent, run, payments } = await killed(t, moment);
    assert.equal(run.pauseReason, "unknown_outcome");
    const { status } = await agent.resume(run, respond(run.pending[0], { action }));
    assert.deepEqual([status, payments()], ["completed", [run.id]]);
  });
}

test("kill -9 after the result is saved: the run finishes with it", REAL, async (t) => {
  const { run, payments } = await killed(t, "after the result is saved");
  assert.deepEqual([run.text, payments()], ["Paid.", [run.id]]);
});

test("kill -9 in an idempotent tool: it runs again unasked", REAL, async (t) => {
  const { run, payments } = await killed(t, "before the payment", { idempotent: true });
  assert.deepEqual([run.text, payments()], ["Paid.", [run.id]]);
});

test("kill -9 with a save inside the server: it lands whole, holding no lock", REAL, async (t) => {
  const { pool, spawn, agent, payments } = await newWorld(t);
  const victim = await spawn();
  const { run } = await victim.call("run", "Pay.");
  const blocker = await pool.connect();
  await blocker.query("BEGIN; SELECT FROM askance_runs FOR UPDATE");
  victim.call("resume", run.id, approve(run.pending[0]));
  while ((await pool.query("SELECT FROM pg_locks WHERE NOT granted")).rowCount === 0)
    await sleep(5);
  await victim.kill();
  await blocker.query("ROLLBACK").finally(() => blocker.release());

  const heir = agent({ now: afterEveryLease });
  while ((await heir.get(run.id)).revision === run.revision) await sleep(5);
  const { pauseReason, settled } = await heir.resume(run.id);
  assert.deepEqual([pauseReason, settled.length, payments()], ["unknown_outcome", 1, []]);
});

test("the server stops and crashes under load: nothing is lost or run twice", REAL, async (t) => {
  const world = await newWorld(t);
  const workers = await times(2, () => world.spawn());
  const [begun, answered] = [[], new Set()];
  let [failures, isOver] = [0, false];

  /** As a client does that is told to try again. */
  async function untilTaken(worker, ...command) {
    for (;;) {
      const { run, refusal } = await worker.call(...command);
      if (run) return run;
      assert.equal(refusal, "store_failed");
      failures++;
    }
  }
  const load = times(12, async (lane) => {
    for (let count = 0; !isOver; count++) {
      const options = { idempotencyKey: `${lane}.${count}` };
      const { id, pending } = await untilTaken(workers[lane % 2], "run", "Pay.", options);
      begun.push(id);
      // Its first save landed unacknowledged, so it waits for the sweep.
      if (pending.length === 0) continue;
      await times(2, (at) => untilTaken(workers[at], "resume", id, approve(pending[0])));
      answered.add(id);
    }
  });
  const until = async (isSo) => {
    while (!isSo()) await Promise.race([load, sleep(5)]);
  };
  const forMoreRuns = (target = begun.length + 30) => until(() => begun.length >= target);

  // The first outage outlasts the agent's own retries. The others are as short as can be.
  for (const signal of ["SIGQUIT", "SIGINT", "SIGQUIT"]) {
    await forMoreRuns();
    await server.stop(signal);
    await until(() => failures > 0);
    await server.start();
  }
  await forMoreRuns();
  isOver = true;
  await load;

  const agent = world.agent({ now: afterEveryLease });
  await agent.sweep();
  let unknown = 0;
  for (const id of begun) {
    let run = await agent.get(id);
    if (run.pauseReason === "confirmation") {
      assert.ok(!answered.has(id), "an acknowledged answer was lost");
      run = await agent.resume(run, approve(run.pending[0]));
    } else if (run.pauseReason === "unknown_outcome") {
      unknown++;
      const action = world.payments().includes(id) ? "succeeded" : "retry";
      run = await agent.resume(run, respond(run.pending[0], { action }));
    }
    assert.deepEqual([run.status, run.messages.length], ["completed", 4]);
  }
  assert.deepEqual(world.payments().sort(), begun.sort());
  assert.equal((await agent.list({ limit: 100_000 })).runs.length, begun.length);
  t.diagnostic(`${begun.length} runs, ${failures} calls failed, ${unknown} outcomes were unknown`);
});
