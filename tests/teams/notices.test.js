// Reminders, escalation, and what `notify` is told.
import assert from "node:assert/strict";
import { has, inWorld, outcomes, refused, scenario } from "../support/engine.js";
import { CUSTOMER, desk, HOUR, LEADS, person, TWO_LEADS, yes } from "../support/teams.js";

const ESCALATING = {
  ...LEADS,
  reminders: [{ afterMs: 24 * HOUR, approvers: { roles: ["finance"] } }, { afterMs: 4 * HOUR }],
};

function recorder(act = () => {}) {
  const told = [];
  const notify = async (request, _run, notice) => {
    await act(notice, request);
    told.push({ ...notice, request });
  };
  return { told, notify, reasons: () => told.map(({ reason }) => reason) };
}

scenario("each reminder is told once, from wakeAt", async (w) => {
  const { notify, reasons, told } = recorder();
  const agent = desk(w, ESCALATING, { notify });
  const { id, createdAt } = await agent.run("Go.", CUSTOMER);
  for (const hours of [4, 24]) {
    w.time = (await agent.get(id)).wakeAt - 1;
    assert.deepEqual([w.time + 1 - createdAt, await agent.sweep()], [hours * HOUR, []]);
    w.time++;
    assert.deepEqual(await agent.sweep(), [id]);
  }
  assert.deepEqual(reasons(), ["opened", "reminder", "reminder"]);
  assert.deepEqual(told[2].request.approvers, { roles: ["lead", "finance"] });
  has(await agent.get(id), { wakeAt: undefined });
  assert.equal(w.events.filter(({ type }) => type === "request_updated").length, 2);
});

scenario("after downtime only the latest is told", async (w) => {
  const { notify, reasons } = recorder();
  const agent = desk(w, ESCALATING, { notify });
  await agent.run("Go.", CUSTOMER);
  w.time += 99 * HOUR;
  await agent.sweep();
  await agent.sweep();
  assert.deepEqual(reasons(), ["opened", "reminder"]);
});

scenario("escalation goes by the clock, swept or not", async (w) => {
  const agent = desk(w, ESCALATING);
  const run = await agent.run("Go.", CUSTOMER);
  const inbox = async () =>
    (await w.agent({ name: "refunds" }).inbox(person("finance-1"))).items.length;
  w.time += 24 * HOUR - 1;
  await refused(agent.resume(run, yes(run, "finance-1")), "forbidden");
  assert.equal(await inbox(), 0);
  w.time++;
  assert.equal(await inbox(), 1);
  assert.deepEqual(outcomes(await agent.resume(run, yes(run, "finance-1"))), ["ok"]);
});

scenario("a vote that a reminder let in counts on a slower clock", async (w) => {
  const agent = desk(w, ESCALATING);
  const run = await agent.run("Go.", CUSTOMER);
  w.time += 24 * HOUR;
  await agent.sweep();
  w.time -= HOUR;
  assert.deepEqual(outcomes(await agent.resume(run, yes(run, "finance-1"))), ["ok"]);
});

scenario("what a notifier keeps comes back to it alone, and goes with the request", async (w) => {
  const [a, b] = ["a", "b"].map((name) => recorder(({ keep, state = "" }) => keep(state + name)));
  const agent = desk(w, TWO_LEADS, { notify: [a.notify, b.notify] });
  const run = await agent.run("Go.", CUSTOMER);
  for (const lead of ["lead-1", "lead-2"]) await agent.resume(run, yes(run, lead));
  assert.deepEqual(a.reasons(), ["opened", "voted", "settled"]);
  assert.deepEqual(
    b.told.map(({ state }) => state),
    [undefined, "b", "bb"],
  );
  assert.equal(new Set([...a.told, ...b.told].map(({ id }) => id)).size, 6);
  assert.doesNotMatch(await agent.snapshot(run), /bbb|"aa/);
});

scenario(
  "one that fails does not repeat the others, and a vote does not displace its opening",
  async (w) => {
    let isDown = true;
    const tried = [];
    const flaky = recorder(({ id, keep, state = 0 }) => {
      tried.push(id);
      keep(state + 1);
      if (isDown) throw new Error("down");
    });
    const steady = recorder();
    const agent = desk(w, TWO_LEADS, { notify: [flaky.notify, steady.notify] });
    const run = await agent.run("Go.", CUSTOMER);
    await w.agent({ name: "refunds" }).answer(run, yes(run, "lead-1"));
    await agent.sweep();
    isDown = false;
    w.time += HOUR;
    await agent.sweep();
    assert.deepEqual(
      [flaky.reasons(), steady.reasons()],
      [
        ["opened", "voted"],
        ["opened", "voted"],
      ],
    );
    assert.deepEqual([new Set(tried.slice(0, 3)).size, flaky.told[0].state], [1, 2]);
    has(await agent.get(run), { wakeAt: undefined });
  },
);

inWorld(
  "a decision that overtakes the opening is told after it, with what that kept",
  async (w) => {
    const posting = w.latch();
    const { notify, told } = recorder(
      async ({ reason, keep }) => reason === "opened" && keep(await posting.wait()),
    );
    const agent = desk(w, LEADS, { notify });
    const handle = await agent.start("Go.", CUSTOMER);
    await posting.reached;
    const run = await agent.get(handle);
    await desk(w, LEADS, { notify, store: { ...w.store } }).resume(run, yes(run, "lead-1"));
    posting.open("ts-1");
    await handle.result();
    assert.deepEqual(
      told.map(({ reason, state }) => [reason, state]),
      [
        ["opened", undefined],
        ["settled", "ts-1"],
      ],
    );
  },
);

inWorld("keep refuses what it cannot save", async (w) => {
  const codes = [];
  const { notify } = recorder(({ keep }) => {
    for (const state of [new Map(), "x".repeat(2 ** 20 + 1)]) {
      assert.throws(
        () => keep(state),
        ({ code }) => codes.push(code) > 0,
      );
    }
  });
  await desk(w, LEADS, { notify }).run("Go.", CUSTOMER);
  assert.deepEqual(codes, ["invalid_input", "limit_exceeded"]);
  await refused(desk(w, LEADS, { notify: [notify, null] }).run("Go."), "invalid_config", /notify/);
});
