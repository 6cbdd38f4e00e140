// Bad settings, and a database that is down, read-only, full or newer.
import assert from "node:assert/strict";
import { test } from "node:test";
import { approve, createAgent, tool } from "askance";
import { postgresSchema, postgresStore } from "askance/postgres";
import postgres from "postgres";
import { change, loadedAt } from "../support/changes.js";
import { newDatabase, REAL, server } from "./server.js";

const refused = (message) => ({ code: "invalid_config", message });

test("what is not a database is invalid_config", async () => {
  for (const db of [undefined, null, "postgres://", {}, { query: 1 }]) {
    assert.throws(() => postgresStore(db), refused(/query\(text, params\)/));
  }
  assert.throws(() => postgresStore(postgres()), refused(/sql\.unsafe/));
  await assert.rejects(postgresStore(async () => {}).load("run"), refused(/must give rows/));
  await assert.rejects(postgresStore(async () => [[1]]).load("run"), refused(/as objects/));
});

test("a bad option is invalid_config", () => {
  const db = async () => [];
  for (const prefix of ["", "Runs", "1a", "a-b", "a;", "a.b.c", "a.", "a\n", "a".repeat(41), 7]) {
    assert.throws(() => postgresStore(db, { prefix }), refused(/prefix must be/));
    assert.throws(() => postgresSchema({ prefix }), refused(/prefix must be/));
  }
  assert.throws(() => postgresStore(db, { schema: "a" }), refused(/prefix and listen, not schema/));
  assert.throws(() => postgresStore(db, { listen: true }), refused(/listen must be a function/));
  assert.throws(() => postgresSchema("a_"), refused(/plain object/));
});

test("a host that refuses on each of its addresses is named", async () => {
  const refusal = new AggregateError([new Error("connect ECONNREFUSED ::1:5432")]);
  const store = postgresStore(() => Promise.reject(refusal));
  await assert.rejects(store.load("run"), { code: "store_failed", message: /ECONNREFUSED/ });
});

/** Each breaks the database, and gives a function that mends it. */
const FAULTS = {
  down: {
    error: { code: "store_failed", message: /^Postgres failed: .*ECONNREFUSED/ },
    begin: () => server.stop().then(() => server.start),
  },
  "read-only": {
    error: { code: "store_failed", message: /^Postgres failed: .*read-only/ },
    async begin({ pool }) {
      const setReadOnly = async (value) => {
        await pool.query(`ALTER SYSTEM SET default_transaction_read_only = ${value}`);
        await server.stop().then(server.start);
      };
      await setReadOnly("on");
      return () => setReadOnly("off");
    },
  },
  // The run's row has been written by the time that its log fails.
  full: {
    error: { code: "store_failed", message: /^Postgres failed: No space left/ },
    async begin({ pool }) {
      await pool.query(`CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql
          AS $$ BEGIN RAISE disk_full USING MESSAGE = 'No space left on device'; END $$;
        CREATE TRIGGER fault BEFORE INSERT ON askance_log FOR EACH ROW EXECUTE FUNCTION fail()`);
      return () => pool.query("DROP TRIGGER fault ON askance_log");
    },
  },
  "of a newer schema": {
    error: { code: "newer_format", message: /newer release of askance/ },
    async begin({ pool }) {
      await pool.query("UPDATE askance_schema SET version = 2");
      return () => pool.query("UPDATE askance_schema SET version = 1");
    },
  },
};

for (const [fault, { error, begin }] of Object.entries(FAULTS)) {
  test(`a database that is ${fault} says so, and nothing is lost`, REAL, async (t) => {
    const { pool } = await newDatabase(t);
    let payments = 0;
    const agent = createAgent({
      store: postgresStore(pool),
      model: ({ messages }) =>
        messages.length === 1 ? { toolCalls: [{ id: "call", name: "pay" }] } : { text: "Paid." },
      tools: [tool({ name: "pay", requiresConfirmation: true, execute: () => ++payments })],
    });
    const paused = await agent.run("Pay.");
    const answer = () => agent.resume(paused.id, approve(paused.pending[0]));

    const mend = await begin({ pool });
    const attempts = [answer(), agent.run("Pay again.")];
    await Promise.all(attempts.map((each) => assert.rejects(each, error))).finally(mend);
    assert.equal(payments, 0);
    assert.deepEqual(await agent.get(paused.id), paused);
    assert.equal((await agent.list()).runs.length, 1);
    assert.equal((await answer()).text, "Paid.");
    assert.equal(payments, 1);
  });
}

test("a newer schema is left alone, even if it lacks today's tables", REAL, async (t) => {
  const { pool } = await newDatabase(t);
  const store = postgresStore(pool);
  await store.save(change("run", 1));
  await pool.query(`UPDATE askance_schema SET version = 2; ALTER TABLE askance_log RENAME TO moved;
    ALTER TABLE askance_runs RENAME wake TO due`);
  const newer = { code: "newer_format" };
  await assert.rejects(store.save(change("run", 2)), newer);
  await assert.rejects(store.load("run"), newer);
  await assert.rejects(store.list({ dueBefore: 1 }), newer);
  await assert.rejects(store.find({ key: "key", from: [0, ""], limit: 1 }), newer);

  await pool.query(
    "UPDATE askance_schema SET version = 1; ALTER TABLE moved RENAME TO askance_log",
  );
  assert.deepEqual(await store.load("run"), loadedAt(1));
});
