// To an agent, runs of another name do not exist.
import assert from "node:assert/strict";
import { approve, createAgent } from "askance";
import { GATED, has, inWorld, outcomes, refused, until } from "../support/engine.js";
import { CUSTOMER, desk, person, yes } from "../support/teams.js";

const idsOf = ({ runs }) => runs.map(({ id }) => id);

for (const name of ["other", undefined]) {
  inWorld(`an agent named ${name} can do nothing with them`, async (w) => {
    const own = desk(w);
    const run = await own.run("Go.", CUSTOMER);
    const due = await own.run("Go.", CUSTOMER);
    await own.answer(due, yes(due, "lead-1"));
    const other = desk(w, false, { name });
    for (const call of [
      () => other.resume(run, yes(run, "lead-1")),
      () => other.send(run, "Hi."),
      () => other.stop(run),
      () => other.cancel(run),
      () => other.snapshot(run),
    ]) {
      await refused(call(), "unknown_run");
    }
    await other.delete(run);
    await refused(other.restore(await own.snapshot(run)), "forbidden");
    await refused(other.run("Go.", { id: run.id }), "run_exists");
    const prunes = { updatedBefore: Infinity, statuses: ["awaiting_input", "running"] };
    assert.deepEqual(
      [
        await other.get(run),
        idsOf(await other.list()),
        await other.sweep(),
        await other.sweep({ run: due }),
        await other.prune(prunes),
        await other.inbox(person("lead-1")),
      ],
      [undefined, [], [], [], [], { items: [] }],
    );
    const views = [own, other].map((agent) => {
      const view = {};
      view.stop = agent.watch(run, (seen) => Object.assign(view, seen));
      return view;
    });
    await until(() => views.every((view) => "run" in view));
    for (const { stop } of views) stop();
    assert.deepEqual([views.map((view) => view.run), w.ran], [[run, undefined], []]);
  });
}

inWorld("the head decides, whatever a store lists", async (w) => {
  const own = desk(w);
  const run = await own.run("Go.", CUSTOMER);
  await own.answer(run, yes(run, "lead-1"));
  const list = async () => ({
    runs: (await w.store.list({})).runs.map(({ name: _, ...rest }) => rest),
  });
  const other = desk(w, false, { name: undefined, store: { ...w.store, list } });
  const pruned = await other.prune({ updatedBefore: Infinity, statuses: ["running"] });
  assert.deepEqual([await other.sweep(), pruned, w.ran], [[], [], []]);
});

for (const former of ["old", null]) {
  inWorld(`formerNames adopts the runs of ${former} at their next save`, async (w) => {
    const old = desk(w, false, { name: former ?? undefined, tool: GATED });
    const run = await old.run("Go.");
    const snapshot = await old.snapshot(run);
    assert.equal(await desk(w, false).get(run), undefined);
    const heir = desk(w, false, { formerNames: [former] });
    assert.deepEqual([idsOf(await heir.list()), await heir.get(run)], [[run.id], run]);
    const done = await heir.resume(run, approve(run.pending[0]));
    assert.deepEqual(
      [done.name, outcomes(done), await old.get(run)],
      ["refunds", ["ok"], undefined],
    );
    await refused(old.restore(snapshot), "conflict");
    has(await createAgent({ name: "refunds", formerNames: [former] }).restore(snapshot), {
      name: "refunds",
    });
  });
}

inWorld("a name must be one", async (w) => {
  for (const options of [
    { name: "" },
    { name: null },
    { name: 7 },
    { name: "a\nb" },
    { formerNames: ["old"] },
    { name: "a", formerNames: "old" },
  ]) {
    await refused(w.agent(options).list(), "invalid_config", /name/i);
  }
});
