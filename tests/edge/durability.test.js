import assert from "node:assert/strict";
import { test as anyTest } from "node:test";
import { approve, respond } from "askance/client";
import { until } from "../http/world.js";
import { KINDS, openShop } from "./shop.js";

function test(name, kind, bindings, body) {
  anyTest(`${kind}: ${name}`, { timeout: 180_000 }, async (t) => {
    const shop = await openShop(kind, bindings);
    t.after(shop.close);
    await body(shop);
  });
}

const inbox = async (shop, status) => (await shop.client.list({ status })).runs.map(({ id }) => id);

for (const kind of [...KINDS, "kv"]) {
  test("a run pauses, the runtime restarts, and the run resumes", kind, {}, async (shop) => {
    const run = await shop.client.run("refund");
    await shop.restart();
    assert.deepEqual(await shop.client.get(run), run);
    assert.deepEqual(await inbox(shop, "awaiting_input"), [run.id]);
    assert.equal((await shop.client.resume(run, approve(run.pending[0]))).text, "Well, ok.");
    assert.equal(shop.world.of("execute", run.id).length, 1);
  });
}

test("a cron trigger expires a request", "d1", {}, async (shop) => {
  const run = await shop.client.run("hurry");
  const worker = await shop.worker.getWorker();
  await until(async () => (await worker.scheduled()) && shop.world.of("reply", run.id)[0]);
  assert.equal((await shop.client.get(run)).text, "Well, expired.");
});

test("an alarm expires a request, with no request to wake it", "durable", {}, async (shop) => {
  const run = await shop.client.run("hurry");
  await shop.world.heard("reply", run.id);
  await until(async () => (await inbox(shop, "completed")).length);
  assert.equal((await shop.client.get(run)).text, "Well, expired.");
  assert.deepEqual(shop.world.of("execute", run.id), []);
});

test("an alarm continues a run that was only answered", "durable", {}, async (shop) => {
  const run = await shop.client.run("refund");
  await shop.client.answer(run, approve(run.pending[0]));
  await shop.world.heard("reply", run.id);
  assert.deepEqual(shop.world.of("execute", run.id)[0].context, { owner: "ann" });
});

const SHORT_LEASE = { OPTIONS: { leaseMs: 3000 } };
test(
  "after a crash in a tool, the alarm asks what happened",
  "durable",
  SHORT_LEASE,
  async (shop) => {
    const run = await shop.client.run("refund");
    shop.world.hold("execute", run.id);
    const headers = { authorization: "Bearer ann", prefer: "respond-async" };
    const body = JSON.stringify({ answers: [approve(run.pending[0])] });
    await fetch(`${shop.url}/v1/runs/${run.id}/resume`, { method: "POST", headers, body });
    await shop.world.heard("execute", run.id);
    await shop.restart();

    // Only the inbox is asked, so nothing but its alarm wakes the run's object.
    const asking = async () =>
      (await shop.client.list()).runs.find(({ pauseReason }) => pauseReason === "unknown_outcome");
    const { pending } = await until(asking);
    const done = await shop.client.resume(run, respond(pending[0], { action: "succeeded" }));
    assert.equal(done.status, "completed");
    assert.equal(shop.world.of("execute", run.id).length, 1);
  },
);

test("an inbox that missed changes is put right after a crash", "durable", {}, async (shop) => {
  const [answered, deleted] = [await shop.client.run("refund"), await shop.client.run("refund")];
  await shop.restart({ INBOX_IS_DOWN: true });
  await shop.client.resume(answered, approve(answered.pending[0]));
  await shop.client.delete(deleted);
  const begun = await shop.client.run("refund");
  assert.deepEqual(await inbox(shop, "awaiting_input"), [deleted.id, answered.id]);

  await shop.restart({});
  const rows = async () => (await shop.client.list()).runs.map(({ id, status }) => [id, status]);
  const expected = `${begun.id},awaiting_input,${answered.id},completed`;
  await until(async () => String(await rows()) === expected);
});

test("an alarm that can do nothing backs off", "durable", { NOTIFIES: true }, async (shop) => {
  const run = await shop.client.run("refund");
  // The run now owes a notice, and this release has nobody to give it to.
  await shop.restart({ TELLS_ALARMS: true });
  await shop.client.resume(run, approve(run.pending[0]));
  await until(() => shop.world.of("alarm").some(({ wait }) => wait > 2000 && wait <= 16_000));
  assert.ok(shop.world.of("alarm").length < 10);

  await shop.restart({ NOTIFIES: true });
  await shop.world.heard("answered", run.id);
});

test("a waiting run has no alarm, and an unknown one no storage", "durable", {}, async (shop) => {
  const { id } = await shop.client.run("refund");
  await until(async () => (await shop.ask("inspect", { id })).alarm === null);
  assert.ok((await shop.ask("inspect", { id })).tables > 0);

  await shop.client.get("none");
  await assert.rejects(shop.client.resume("none"), { code: "unknown_run" });
  assert.deepEqual(await shop.ask("inspect", { id: "none" }), { alarm: null, tables: 0 });
});

test("a client cannot name its own RPC", "durable", {}, async (shop) => {
  const run = await shop.client.run("refund");
  const rpc = JSON.stringify({ task: "snapshot", owner: "ann", runId: run.id });
  const headers = { authorization: "Bearer bob", "askance-errand": encodeURIComponent(rpc) };
  assert.equal((await fetch(`${shop.url}/v1/runs/${run.id}`, { headers })).status, 404);
  assert.deepEqual(await shop.ask("snapshot", { owner: "bob", id: run.id }), {
    code: "unknown_run",
  });
  assert.deepEqual(await shop.ask("restore", { snapshot: "{" }), { code: "invalid_snapshot" });
});

test(
  "a stream whose client has gone does not keep its object awake",
  "durable",
  {},
  async (shop) => {
    const { id } = await shop.client.run("refund");
    const leaving = new AbortController();
    const init = { headers: { authorization: "Bearer ann" }, signal: leaving.signal };
    for (const route of ["events", "watch"])
      await fetch(`${shop.url}/v1/runs/${id}/${route}`, init);
    await until(async () => (await shop.ask("intervals")) >= 2);
    leaving.abort();
    await until(async () => (await shop.ask("intervals")) === 0);
  },
);
