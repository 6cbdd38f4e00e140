// Format 2 can grow: what a later release adds is kept, unless the run says that it is required.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { approve, memoryStore } from "askance";
import { agentWith } from "./agent.js";
import { model, WRITTEN_AT } from "./cases.js";

const fixture = (path) =>
  JSON.parse(readFileSync(new URL(`../fixtures/${path}.json`, import.meta.url), "utf8"));

const agentOn = (store = memoryStore()) => agentWith({ model, store, now: () => WRITTEN_AT });
const LATER = { digits: 1.5, list: [null] };

test("unknown members and records outlive a restore, a save and the run's end", async () => {
  const snapshot = fixture("format-2/snapshots/confirmation");
  const { head, log } = snapshot;
  const [call] = head.thread.calls;
  for (const holder of [head, head.thread, call, call.stage.waiting.request, log[1]]) {
    holder.later = LATER;
  }
  log[1].records.unshift({ later: LATER });

  const agent = agentOn();
  const run = await agent.restore(JSON.stringify(snapshot));
  await agent.send(run, "And a receipt.", { whenPaused: "queue" });
  const saved = JSON.parse(await agent.snapshot(run));
  assert.ok(saved.head.revision > head.revision);
  assert.deepEqual(saved.head.thread, head.thread);

  const done = await agent.resume(run, approve(run.pending[0]));
  const ended = JSON.parse(await agent.snapshot(run));
  assert.equal(done.status, "completed");
  assert.deepEqual(
    [ended.head.later, ended.head.thread.later, done.settled[0].later],
    [LATER, LATER, LATER],
  );
  assert.deepEqual(ended.log.slice(0, log.length), log);
});

test("an unknown record is no event, and the others keep their ids", async () => {
  const snapshot = fixture("format-2/snapshots/cancelled");
  snapshot.log[0].records.unshift({ later: LATER });
  const agent = agentOn();
  const events = [];
  for await (const event of agent.events(await agent.restore(JSON.stringify(snapshot)))) {
    events.push(`${event.id} ${event.type}`);
  }
  assert.deepEqual(events.slice(0, 2), ["0-1 message", "0-2 status"]);
});

test("a run that requires an unknown feature is newer_format, and is left as it is", async () => {
  const { revision, head, log, summary } = fixture("format-2/stored/confirmation");
  const demanding = JSON.stringify({ ...JSON.parse(head), requires: ["two_keys"] });
  const store = memoryStore();
  const id = "confirmation";
  await store.save({ id, expected: null, revision, head: demanding, append: log, summary });
  const agent = agentOn(store);
  const refusal = { code: "newer_format", message: /two_keys/ };
  for (const method of ["get", "resume", "stop", "cancel", "delete", "snapshot"]) {
    await assert.rejects(agent[method](id), refusal, method);
  }
  await assert.rejects(agent.answer(id, approve(summary.pending[0])), refusal);
  await assert.rejects(
    agentOn().restore(JSON.stringify({ askance: 2, head: JSON.parse(demanding), log })),
    refusal,
  );
  assert.equal((await store.load(id)).head, demanding);
});

test("what a run requires is worked out at each save", async () => {
  const agent = agentOn();
  const run = await agent.restore(JSON.stringify(fixture("format-2/snapshots/parked")));
  const required = async () => JSON.parse(await agent.snapshot(run)).head.requires;
  assert.deepEqual(await required(), ["parked_calls"]);
  await agent.resume(run, approve(run.pending[0]));
  assert.equal(await required(), undefined);
});

test("a snapshot whose parked calls are lost, damaged or circular is refused", async () => {
  const circular = (call) =>
    JSON.stringify({ ...JSON.parse(call), stage: { delegated: { calls: [0] } } });
  for (const spoil of [
    () => [],
    () => [7],
    (parked) => parked.map(() => "{"),
    (parked) => parked.map(circular),
  ]) {
    const snapshot = fixture("format-2/snapshots/parked");
    for (const entry of snapshot.log) entry.parked &&= spoil(entry.parked);
    await assert.rejects(agentOn().restore(JSON.stringify(snapshot)), { code: "invalid_snapshot" });
  }
});

test("format 1 never had room to grow, so an unknown member there is damage", async () => {
  for (const spoil of [
    ({ head }) => Object.assign(head, { later: 1 }),
    ({ log }) => log[1].records.push({ later: 1 }),
  ]) {
    const snapshot = fixture("format-1/snapshots/confirmation");
    spoil(snapshot);
    await assert.rejects(agentOn().restore(JSON.stringify(snapshot)), { code: "invalid_snapshot" });
  }
});

test("a run of format 1 is not written by being read, and is of format 2 once it changes", async () => {
  const { revision, head, log, summary } = fixture("format-1/stored/confirmation");
  const store = memoryStore();
  await store.save({ id: summary.id, expected: null, revision, head, append: log, summary });
  const run = await agentOn(store).resume(summary.id);
  assert.equal((await store.load(run.id)).head, head);

  await agentOn(store).answer(run, approve(run.pending[0]));
  const stored = await store.load(run.id);
  assert.deepEqual([JSON.parse(stored.head).v, stored.log.slice(0, log.length)], [2, log]);
});
