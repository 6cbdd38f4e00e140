import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { d1Store, durableObjectStore } from "askance/cloudflare";
import { storeSuite } from "askance/testing";
import { change, loadedAt } from "../support/changes.js";
import { startWorker } from "../support/workerd.js";

const names = storeSuite().map(({ name }) => name);
const places = (kind) => [...names.keys(), "race", "count", "newer"].map((n) => `${kind}_${n}`);

let worker;
before(async () => {
  worker = await startWorker("tests/edge/stores.worker.js", {
    d1Databases: places("d1"),
    kvNamespaces: places("kv"),
    durableObjects: { RUNS: { className: "Runs", useSQLite: true } },
  });
});
after(() => worker?.dispose());

async function ask(kind, place, task) {
  const body = JSON.stringify({ kind, place: `${kind}_${place}`, ...task });
  return (await worker.dispatchFetch("http://localhost/", { method: "POST", body })).json();
}

for (const kind of ["d1", "durable", "kv"]) {
  // KV's cases mostly wait for their next second.
  describe(`${kind}, in workerd`, { concurrency: kind === "kv" }, () => {
    for (const [place, name] of names.entries()) {
      test(name, async () =>
        assert.deepEqual(await ask(kind, place, { name }), { value: "passed" }),
      );
    }

    test("of separate requests that race on a new database, one wins", async () => {
      const save = () => ask(kind, "race", { method: "save", args: [change("run", 1)] });
      const results = await Promise.all(Array.from({ length: 12 }, save));
      assert.deepEqual(results.map(({ value }) => value).sort(), [...Array(11).fill(false), true]);
      const { value } = await ask(kind, "race", { method: "load", args: ["run"] });
      assert.deepEqual(value, loadedAt(1));
    });
  });
}

test("a Durable Object's store works on after deleteAll", async () => {
  const save = { method: "save", args: [change("run", 1)] };
  assert.deepEqual(await ask("durable", "wiped", save), { value: true });
  assert.deepEqual(await ask("durable", "wiped", { ...save, wipe: true }), { value: true });
});

test("on D1 an operation is one round trip, and its rows do not grow with history", async () => {
  const db = await worker.getD1Database("d1_count");
  let trips = [];
  const counting = {
    prepare: (sql) => db.prepare(sql),
    async batch(statements) {
      const results = await db.batch(statements);
      const sum = (field) => results.reduce((rows, { meta }) => rows + meta[field], 0);
      trips.push({ queries: results.length, read: sum("rows_read"), written: sum("rows_written") });
      return results;
    },
  };
  async function costOfStep(revision) {
    trips = [];
    await d1Store(counting).save(change("run", revision));
    await d1Store(counting).load("run", { from: revision - 1 });
    await d1Store(counting).list({ limit: 1 });
    return trips;
  }

  const costs = [];
  for (let revision = 1; revision <= 12; revision++) costs.push(await costOfStep(revision));
  assert.deepEqual(
    costs[2].map(({ queries }) => queries),
    [3, 1, 2],
  );
  assert.deepEqual(costs.at(-1), costs[2]);
});

test("a D1 database of a newer release is refused", async () => {
  const db = await worker.getD1Database("d1_newer");
  await db.exec("CREATE TABLE askance_schema (version); INSERT INTO askance_schema VALUES (3)");
  const { error } = await ask("d1", "newer", { method: "save", args: [change("run", 1)] });
  assert.match(error, /^newer_format: /);
});

test("a missing binding is named", () => {
  assert.throws(() => d1Store(undefined), { code: "invalid_config", message: /D1 binding/ });
  assert.throws(() => durableObjectStore({}), { code: "invalid_config", message: /ctx\.storage/ });
});
