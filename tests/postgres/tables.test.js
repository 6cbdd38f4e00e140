// Making the tables, and what the statements cost.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { postgresSchema, postgresStore } from "askance/postgres";
import { change, loadedAt } from "../support/changes.js";
import { newDatabase, poolOf, REAL } from "./server.js";

const tablesOf = async (pool) => {
  const { rows } = await pool.query(`SELECT schemaname || '.' || tablename AS name FROM pg_tables
    WHERE schemaname NOT IN ('pg_catalog', 'information_schema')`);
  return rows.map(({ name }) => name).sort();
};

const filed = (...keys) => ({ summary: { index: { keys } } });
const idsUnder = async (store, key) =>
  (await store.find({ key, from: [0, ""], limit: 99 })).map(({ run }) => run.id);

test("8 connections race to make the tables, 20 times, and every save lands", REAL, async (t) => {
  const { pool } = await newDatabase(t);
  for (let round = 0; round < 20; round++) {
    const open = () => postgresStore(pool, { prefix: `round_${round}_` });
    const saved = await Promise.all([..."01234567"].map((id) => open().save(change(id, 1))));
    assert.deepEqual(saved, Array(8).fill(true));
    assert.equal((await open().list({})).runs.length, 8);
  }
});

test("a role that may not make tables is told so, and works after a migration", REAL, async (t) => {
  const { pool, url } = await newDatabase(t);
  await pool.query("CREATE ROLE app; REVOKE CREATE ON SCHEMA public FROM PUBLIC");
  const store = postgresStore(poolOf(t, url, { options: "-c role=app" }));
  const message = /permission denied.*postgresSchema\(\)/;
  await assert.rejects(store.load("run"), { code: "store_failed", message });

  await pool.query(postgresSchema());
  await pool.query("GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO app");
  await store.save(change("run", 1));
  await pool.query(postgresSchema());
  assert.deepEqual(await store.load("run"), loadedAt(1));
});

test("a prefix keeps stores apart, and may name a schema", REAL, async (t) => {
  const { pool } = await newDatabase(t);
  await pool.query('CREATE SCHEMA "user"');
  await postgresStore(pool).save(change("run", 1));
  assert.equal(await postgresStore(pool, { prefix: "user.a_" }).load("run"), undefined);
  const names = ["keys", "log", "runs", "schema"];
  assert.deepEqual(
    await tablesOf(pool),
    ["public.askance_", "user.a_"].flatMap((prefix) => names.map((name) => prefix + name)),
  );
});

test("the longest prefix loses no index to a name that is cut", REAL, async (t) => {
  const { pool } = await newDatabase(t);
  const prefix = "p".repeat(40);
  await pool.query(postgresSchema({ prefix }));
  const { rows } = await pool.query("SELECT indexname FROM pg_indexes WHERE schemaname = 'public'");
  const wanted = [...postgresSchema({ prefix }).matchAll(/INDEX IF NOT EXISTS (\w+)/g)];
  assert.equal(wanted.length, 9);
  for (const [, name] of wanted) assert.ok(rows.some(({ indexname }) => indexname === name));
});

test("a store goes on after a test's clean-up has emptied every table", REAL, async (t) => {
  const { pool } = await newDatabase(t);
  const store = postgresStore(pool);
  await store.save(change("run", 1));
  await pool.query(`TRUNCATE ${await tablesOf(pool)}`);
  assert.equal(await store.save(change("run", 1)), true);
  assert.deepEqual(await store.load("run"), loadedAt(1));
});

test("an owner, name or key too long for an index entry is still found", REAL, async (t) => {
  const store = postgresStore((await newDatabase(t)).pool);
  const long = randomBytes(20_000).toString("hex");
  for (const id of ["a", "b"]) {
    const text = long + id;
    const summary = { owner: text, name: text, index: { keys: [[text, 1]] } };
    await store.save(change(id, 1, { summary }));
  }
  for (const query of [{ owner: `${long}b` }, { names: [`${long}b`] }]) {
    assert.deepEqual(
      (await store.list(query)).runs.map(({ id }) => id),
      ["b"],
    );
  }
  assert.deepEqual(await idsUnder(store, `${long}b`), ["b"]);
});

test("ids sort as in JavaScript, which merges what several keys find", REAL, async (t) => {
  const store = postgresStore((await newDatabase(t)).pool);
  const ids = ["a", "B", '"', "#", "\0", "\x01", "\x010", "\x02", "é", "😀", "\ud83d", "\uff21"];
  for (const id of ids) await store.save(change(id, 1, filed(["key", 1])));
  assert.deepEqual(await idsUnder(store, "key"), ids.sort());
});

test("each operation is one statement, and a deleted run leaves one row", REAL, async (t) => {
  const { pool } = await newDatabase(t);
  await pool.query(postgresSchema());
  let statements = 0;
  const store = postgresStore((text, params) => ++statements && pool.query(text, params));
  await store.save(change("run", 1, filed(["old", 1])));
  await store.save(change("run", 2, filed(["new", 1], ["new", 1], ["new", 2])));
  assert.deepEqual(await store.load("run"), loadedAt(2));
  assert.equal((await store.list({})).runs.length, 1);
  assert.deepEqual(await idsUnder(store, "old"), []);
  assert.deepEqual(await idsUnder(store, "new"), ["run", "run"]);
  const summary = { status: "deleted" };
  await store.save(change("run", 3, { replace: true, append: [], summary }));
  assert.equal(statements, 7);
  const left = await pool.query("SELECT run FROM askance_log UNION SELECT run FROM askance_keys");
  assert.deepEqual(left.rows, []);
});

test("among 20,000 runs, no operation reads more than a few pages of rows", REAL, async (t) => {
  const { pool } = await newDatabase(t);
  await pool.query(postgresSchema());
  // Each filter below picks old runs, which an index on the order alone would come to last.
  await pool.query(`
    INSERT INTO askance_runs SELECT n, 1, 1,
      sha256((CASE WHEN n % 10 = 0 AND n <= 4000 THEN '"rare"' ELSE '"usual"' END)::bytea),
      sha256(('"' || n % 7 || '"')::bytea), CASE WHEN n <= 4000 THEN 'failed' ELSE 'completed' END,
      n <= 4000, -n, CASE WHEN n <= 4000 THEN n END, '{"id":"' || n || '"}', repeat('.', 300)
      FROM generate_series(1, 20000) AS n;
    INSERT INTO askance_log SELECT id, 1, '[{}]' FROM askance_runs;
    INSERT INTO askance_keys SELECT owner_hash, -recency, id FROM askance_runs;
    ANALYZE`);

  const rowsRead = ({ Plans = [], ...step }) => {
    const each = step["Actual Rows"] + (step["Rows Removed by Filter"] ?? 0);
    const own = step["Relation Name"] ? each * step["Actual Loops"] : 0;
    return Plans.reduce((sum, plan) => sum + rowsRead(plan), own);
  };
  let read;
  const store = postgresStore(async (text, params) => {
    const { rows } = await pool.query(`EXPLAIN (ANALYZE, FORMAT JSON) ${text}`, params);
    read = rowsRead(rows[0]["QUERY PLAN"][0].Plan);
    return pool.query(text, params);
  });
  const assertCheap = (what) => assert.ok(read < 50, `${JSON.stringify(what)} read ${read} rows`);

  const filters = [{ status: "failed" }, { pending: true }, { createdBefore: 2000 }];
  for (const names of [undefined, ["rare"], ["usual", "rare", null]]) {
    for (const owner of [undefined, "3"]) {
      for (const filter of [{}, ...filters, { dueBefore: 3000 }]) {
        const query = { names, owner, ...filter, limit: 5 };
        assert.equal((await store.list(query)).runs.length, 5);
        assertCheap(query);
      }
    }
  }
  assert.equal((await store.find({ key: "3", from: [9000, ""], limit: 5 })).length, 5);
  assertCheap("find");
  await store.load("7");
  assertCheap("load");
  await store.save(change("7", 2, { replace: true, ...filed(["key", 1]) }));
  assertCheap("save");
});
