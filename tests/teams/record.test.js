// Across runs: inboxes, the record of decisions, and pruning.
import assert from "node:assert/strict";
import { approve, memoryStore } from "askance";
import { calls, GATED, has, inWorld, refused, throwing, until } from "../support/engine.js";
import { CUSTOMER, desk, LEADS, no, person, refund, TWO_LEADS, yes } from "../support/teams.js";

/** As one that was written for the first release: it has no `find`, and knows no newer filter. */
function releasedStore() {
  const { load, save, list } = memoryStore();
  return {
    load,
    save,
    list: ({ owner, status, dueBefore, limit, cursor }) =>
      list({ owner, status, dueBefore, limit, cursor }),
  };
}

const onEachStore = (name, body) => {
  inWorld(name, body);
  inWorld(`${name} (on a store of the first release)`, (w) =>
    body(Object.assign(w, { store: releasedStore() })),
  );
};

async function all(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

const amounts = ({ items }) => items.map(({ request }) => request.args.amount);
const ask = (w, rule, wanted, options) =>
  desk(w, rule, {
    script: [calls(...wanted.map((amount) => refund(amount))), "Done."],
    ...options,
  }).run("Go.", CUSTOMER);

onEachStore("an inbox has what this person may answer and has not, oldest first", async (w) => {
  const rules = [
    TWO_LEADS,
    { approvers: { people: ["lead-1"], roles: ["lead"] } },
    { approvers: { people: ["lead-1"] } },
    { approvers: { roles: ["boss"] } },
  ];
  const runs = [];
  for (const [amount, rule] of rules.entries()) {
    w.time++;
    runs.push(await ask(w, rule, [amount], { owner: `owner-${amount % 2}` }));
  }
  await ask(w, false, [9], { tool: GATED });
  await ask(w, LEADS, [9], { name: "other" });
  const agent = w.agent({ name: "refunds" });
  const page = await agent.inbox(person("lead-1"));
  assert.deepEqual([amounts(page), page.cursor], [[0, 1, 2], undefined]);
  has(page.items[1], {
    runId: runs[1].id,
    owner: "owner-1",
    request: runs[1].pending[0],
    ref: /^\w+$/,
  });
  assert.deepEqual(
    amounts(await w.agent({ name: "refunds", owner: "owner-0" }).inbox(person("lead-1"))),
    [0, 2],
  );
  assert.deepEqual(amounts(await agent.inbox({ actor: "customer", roles: ["lead"] })), []);

  await agent.answer(runs[0], yes(runs[0], "lead-1"));
  await agent.answer(runs[1], no(runs[1], "lead-2"));
  assert.deepEqual(amounts(await agent.inbox(person("lead-1"))), [2]);
  assert.deepEqual(amounts(await agent.inbox(person("lead-2"))), [0]);
});

onEachStore("its pages skip and repeat nothing, while earlier items are answered", async (w) => {
  for (let run = 0; run < 7; run++) {
    w.time += run % 2;
    await ask(
      w,
      LEADS,
      [0, 1, 2].map((call) => 10 * run + call),
    );
  }
  const agent = w.agent({ name: "refunds" });
  const whole = amounts(await agent.inbox(person("lead-1")));
  const seen = [];
  let cursor;
  do {
    const page = await agent.inbox({ ...person("lead-1"), limit: 2, cursor });
    const [{ runId, request }] = page.items;
    await agent.answer(runId, yes({ pending: [request] }, "lead-1"));
    seen.push(...amounts(page));
    cursor = page.cursor;
  } while (cursor);
  assert.deepEqual([seen, seen.length], [whole, 21]);
});

onEachStore("an overdue request is in no inbox", async (w) => {
  await ask(w, { ...LEADS, expiry: { afterMs: 1, then: "continue" } }, [1]);
  w.time++;
  assert.deepEqual(await desk(w).inbox(person("lead-1")), { items: [] });
});

onEachStore("a list is filled with this agent's runs, or with those that wait", async (w) => {
  for (let run = 0; run < 12; run++) {
    w.time++;
    await ask(w, run % 2 === 0 && LEADS, [run], { name: run % 3 ? "refunds" : "other" });
  }
  const first = await desk(w).list({ pending: true, limit: 3 });
  const rest = await desk(w).list({ pending: true, limit: 3, cursor: first.cursor });
  const waiting = ({ runs }) => runs.map(({ pending }) => pending[0].args.amount);
  assert.deepEqual([waiting(first), waiting(rest), rest.cursor], [[10, 8, 4], [2], undefined]);
  assert.equal("index" in first.runs[0], false);
});

onEachStore("the record has each gated or denied call, in order of time", async (w) => {
  const start = w.time;
  const runs = [];
  for (let amount = 0; amount < 45; amount++)
    runs.push(await ask(w, LEADS, [amount, 100 + amount], { owner: "acme" }));
  await ask(w, false, [7]);
  for (let run of [...runs, ...runs.toReversed()]) {
    w.time++;
    run = await desk(w).get(run);
    await desk(w).resume(run, (run.pending.length === 2 ? yes : no)(run, "lead-1"));
  }
  w.time++;
  await ask(w, false, [999], { policy: () => ({ deny: "No." }) });

  const record = await all(desk(w).decisions());
  assert.deepEqual(
    record.map(({ at }) => at - start),
    Array.from({ length: 91 }, (_, index) => index + 1),
  );
  const { idempotencyKey } = w.executions[1].ctx;
  const requests = (await desk(w).get(runs[0])).settled.slice(0, 1);
  assert.deepEqual(record[0], {
    at: start + 1,
    runId: runs[0].id,
    owner: "acme",
    tool: "refund",
    args: { amount: 0 },
    idempotencyKey,
    requests,
    outcome: "ok",
  });
  has(record.at(-1), { args: { amount: 999 }, requests: [], outcome: "denied" });
  assert.deepEqual(
    await all(desk(w).decisions({ since: start + 40, until: start + 50 })),
    record.slice(39, 49),
  );
  assert.deepEqual(await all(w.agent({ name: "refunds", owner: "else" }).decisions()), []);
});

inWorld("it has the arguments that ran, and the standing approval that let them", async (w) => {
  const tool = { ...GATED, allowEdit: true, allowRemember: true };
  const agent = desk(w, false, {
    name: undefined,
    tool,
    script: [calls(refund(1)), calls(refund(2)), "Done."],
  });
  const run = await agent.run("Go.");
  await agent.resume(run, approve(run.pending[0], { args: { amount: 5 }, remember: true }));
  const record = (await all(agent.decisions())).map(({ args, requests }) => [
    args.amount,
    requests.map(({ id }) => id),
  ]);
  assert.deepEqual(record, [
    [5, [run.pending[0].id]],
    [2, [run.pending[0].id]],
  ]);
});

inWorld("a late result is one more", async (w) => {
  const paying = w.latch();
  const agent = desk(w, LEADS, { tool: { execute: () => paying.wait() } });
  const run = await agent.run("Go.", CUSTOMER);
  agent.resume(run, yes(run, "lead-1"));
  await paying.reached;
  await agent.cancel(run);
  paying.open("Paid.");
  const [closed, late] = await until(
    async () => (await all(agent.decisions())).length === 2 && all(agent.decisions()),
  );
  assert.deepEqual([closed.outcome, late], ["unknown", { ...closed, outcome: "ok", late: true }]);
});

inWorld("a run that cannot be read is thrown, after all the others", async (w) => {
  const deny = { policy: () => ({ deny: "No." }) };
  const [damaged] = [await ask(w, false, [1], deny), await ask(w, false, [2], deny)];
  const load = async (id) => ({
    ...(await w.store.load(id)),
    ...(id === damaged.id && { head: "{" }),
  });
  const record = desk(w, LEADS, { store: { ...w.store, load } }).decisions();
  has((await record.next()).value, { args: { amount: 2 } });
  await refused(record.next(), "invalid_snapshot");
});

onEachStore(
  "prune deletes old runs that have ended, and keeps any with an open call",
  async (w) => {
    const agent = desk(w);
    const [done, waiting] = [await ask(w, false, [1]), await ask(w, LEADS, [1])];
    const cancelled = await agent.cancel(await ask(w, LEADS, [1]));
    const failing = desk(w, LEADS, { script: [calls(refund()), throwing(new Error("down"))] });
    const outstanding = await failing.send(await failing.run("Go.", CUSTOMER), "Well?");
    const revived = await ask(w, false, [1]);
    const updatedBefore = ++w.time;
    await agent.send(revived, "More.");

    const pruned = [
      ...(await agent.prune({ updatedBefore, limit: 1 })),
      "|",
      ...(await agent.prune({ updatedBefore })),
    ];
    assert.deepEqual([pruned[1], pruned.toSorted()], ["|", [done.id, cancelled.id, "|"].sort()]);
    assert.deepEqual(await agent.prune({ updatedBefore, statuses: ["failed", "awaiting_input"] }), [
      waiting.id,
    ]);
    assert.deepEqual(
      (await agent.list()).runs.map(({ id }) => id).sort(),
      [outstanding.id, revived.id].sort(),
    );
  },
);

inWorld("prune leaves a run that moves between its list and its delete", async (w) => {
  const run = await ask(w, false, [1]);
  const list = async (query) => {
    const page = await w.store.list(query);
    w.time += 5;
    await desk(w).send(run, "More.");
    return page;
  };
  assert.deepEqual(
    await desk(w, LEADS, { store: { ...w.store, list } }).prune({ updatedBefore: w.time + 1 }),
    [],
  );
});

inWorld("a query that would be misread is refused", async (w) => {
  const agent = desk(w);
  for (const query of [
    undefined,
    { roles: ["lead"] },
    { actor: "a", roles: "lead" },
    { actor: "a", role: "lead" },
    { actor: "a", limit: 0 },
    { actor: "a", cursor: "x" },
  ]) {
    await refused(agent.inbox(query), "invalid_input");
  }
  for (const options of [
    undefined,
    { updatedBefore: "2027" },
    { updatedBefore: 1, statuses: "failed" },
    { updatedBefore: 1, status: ["failed"] },
  ]) {
    await refused(agent.prune(options), "invalid_input");
  }
  for (const query of [{ since: "2027" }, { after: 1 }])
    await refused(all(agent.decisions(query)), "invalid_input");
  await refused(agent.list({ pending: false }), "invalid_input");
});
