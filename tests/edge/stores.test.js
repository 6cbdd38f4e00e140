import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { d1Store, durableObjectStore } from "askance/cloudflare";
import { storeSuite } from "askance/testing";
import { A_DAY_AT_THE_DESK } from "../stores/desk.js";
import { idsOf, PENDING_IDS, RELEASED_RUNS, releasedDatabase } from "../stores/released.js";
import { change, loadedAt } from "../support/changes.js";
import { startWorker } from "../support/workerd.js";

const names = storeSuite().map(({ name }) => name);
const OTHER_PLACES = "race desk released count keys large long newer".split(" ");
const places = (kind) => [...names.keys(), ...OTHER_PLACES].map((n) => `${kind}_${n}`);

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
  describe(`${kind}, in workerd`, { concurrency: kind === "kv" ? 8 : 1 }, () => {
    for (const [place, name] of names.entries()) {
      test(name, async () =>
        assert.deepEqual(await ask(kind, place, { name }), { value: "passed" }),
      );
    }

    test("an agent's inbox, record and pruning work", async () =>
      assert.deepEqual(await ask(kind, "desk", { desk: true }), { value: A_DAY_AT_THE_DESK }));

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

for (const kind of ["d1", "durable"]) {
  test(`${kind}: the release's tables are read as they are, and racing saves migrate them`, async () => {
    const call = async (method, ...args) => {
      const { value, error } = await ask(kind, "released", { method, args });
      assert.equal(error, undefined);
      return value;
    };
    const find = () => call("find", { key: "k", from: [0, ""], limit: 9 });
    await ask(kind, "released", { sql: releasedDatabase(), method: "list", args: [] });
    const before = await call("list", { limit: 99 });
    const loaded = await call("load", "confirmation");
    assert.equal(loaded.head, RELEASED_RUNS.confirmation.head);
    assert.deepEqual(await find(), []);

    const summary = { name: "x", index: { keys: [["k", 1]] } };
    await Promise.all([..."abcdef"].map((id) => call("save", change(id, 1, { summary }))));
    assert.deepEqual(await call("list", { names: [null], limit: 99 }), before);
    assert.deepEqual(await call("load", "confirmation"), loaded);
    assert.deepEqual(idsOf((await call("list", { pending: true })).runs), PENDING_IDS);
    assert.equal((await find()).length, 6);
  });
}

async function costOnD1(place, method, ...args) {
  const { trips, error } = await ask("d1", place, { meters: true, method, args });
  assert.equal(error, undefined);
  return trips;
}

test("on D1 an operation is one round trip, and its rows do not grow with history", async () => {
  const costOfStep = async (revision) => [
    ...(await costOnD1("count", "save", change("run", revision))),
    ...(await costOnD1("count", "load", "run", { from: revision - 1 })),
    ...(await costOnD1("count", "list", { limit: 1 })),
  ];
  const costs = [];
  for (let revision = 1; revision <= 12; revision++) costs.push(await costOfStep(revision));
  assert.deepEqual(
    costs[2].map(({ queries }) => queries),
    [3, 1, 2],
  );
  assert.deepEqual(costs.at(-1), costs[2]);
});

test("on D1 a save with a thousand keys is three statements, and pays for those that changed", async () => {
  const save = async (id, revision, keys) =>
    (await costOnD1("keys", "save", change(id, revision, { summary: { index: { keys } } }))).at(-1);
  const keys = Array.from({ length: 1000 }, (_, n) => [`person ${n}`, 1]);
  await save("plain", 1, []);
  assert.equal((await save("filed", 1, keys)).queries, 3);
  const plain = await save("plain", 2, []);
  const same = await save("filed", 2, keys);
  assert.deepEqual([same.queries, same.written], [3, plain.written]);
  assert.ok(same.read <= plain.read + 1, `${same.read} rows were read`);
  const changed = await save("filed", 3, [...keys.slice(1), ["another", 2]]);
  assert.ok(changed.written <= plain.written + 4, `${changed.written} rows were written`);
});

test("on D1 a filtered page reads a few rows of 5,000", async () => {
  await costOnD1("large", "list");
  const fill = `WITH RECURSIVE runs (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM runs WHERE n < 5000)
    INSERT INTO askance_runs (id, revision, entries, status, name, pending, recency, filings, summary_2, head)
    SELECT n, 1, 0, 'completed', CASE WHEN n < 9 THEN 'rare' WHEN n % 2 THEN 'odd' ELSE '' END,
      CASE WHEN n < 9 THEN 1 END, -n, json_array(json_array('k', n)),
      json_object('id', '' || n, 'createdAt', n), '{}' FROM runs`;
  await ask("d1", "large", { sql: [[fill]], method: "list", args: [] });
  for (const [method, query] of [
    ["list", { names: ["rare"] }],
    ["list", { names: ["rare"], status: "completed" }],
    ["list", { names: ["rare", "odd", null] }],
    ["list", { names: ["rare", "odd", null], status: "completed" }],
    ["list", { names: ["rare", null], pending: true }],
    ["list", { names: ["odd"], createdBefore: 100 }],
    ["find", { key: "k", from: [4000, ""] }],
  ]) {
    const args = [{ ...query, limit: 5 }];
    const { value, trips } = await ask("d1", "large", { meters: true, method, args });
    assert.equal((value.runs ?? value).length, 5);
    assert.ok(trips[0].read < 120, `${JSON.stringify(query)} read ${trips[0].read} rows`);
  }
});

test("on D1 a long log comes whole, in several round trips", async () => {
  const photo = (n) => ({ n, data: "x".repeat(3e6) });
  for (const revision of [1, 2, 3, 4]) {
    await costOnD1("long", "save", change("run", revision, { append: [photo(revision)] }));
  }
  const { value, trips } = await ask("d1", "long", { meters: true, method: "load", args: ["run"] });
  assert.equal(trips.length, 2);
  assert.ok(isDeepStrictEqual(value.log, [1, 2, 3, 4].map(photo)));
});

test("a D1 database of a newer release is refused", async () => {
  const sql = [
    ["CREATE TABLE askance_schema (version)"],
    ["INSERT INTO askance_schema VALUES (3)"],
  ];
  const { error } = await ask("d1", "newer", { sql, method: "save", args: [change("run", 1)] });
  assert.match(error, /^newer_format: /);
});

test("a missing binding is named", () => {
  assert.throws(() => d1Store(undefined), { code: "invalid_config", message: /D1 binding/ });
  assert.throws(() => durableObjectStore({}), { code: "invalid_config", message: /ctx\.storage/ });
});
