import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { describe, test } from "node:test";
import { sqliteStore } from "askance/sqlite";
import { change, loadedAt } from "../support/changes.js";
import { databasePath, drivers } from "../support/sqlite.js";

for (const { name, open, skip } of drivers) {
  describe(`sqliteStore, over ${name}`, { skip }, () => {
    for (const journal of ["delete", "wal"]) {
      test(`8 processes share a new file and lose nothing, with journal_mode ${journal}`, async (t) => {
        const path = databasePath(t);
        const db = open(path);
        db.exec(`PRAGMA journal_mode = ${journal}`);
        const script = new URL("sqlite.writer.js", import.meta.url);
        const writers = [..."01234567"].map((writer) =>
          fork(script, [name, path, writer, "10"], { execArgv: ["--no-warnings"] }),
        );
        const exits = Promise.all(writers.map(async (child) => (await once(child, "exit"))[0]));
        await Promise.race([exits, Promise.all(writers.map((child) => once(child, "message")))]);
        for (const child of writers) child.send("go");
        assert.deepEqual(await exits, Array(8).fill(0));

        const { revision, log } = await sqliteStore(db).load("run");
        assert.deepEqual(
          [revision, new Set(log.map((entry) => JSON.stringify(entry))).size],
          [80, 80],
        );
      });
    }

    test("a save waits for a lock that this same thread will release", async (t) => {
      const path = databasePath(t);
      const [holder, db] = [open(path), open(path)];
      db.exec("PRAGMA busy_timeout = 1");
      holder.exec("BEGIN EXCLUSIVE");
      const saved = sqliteStore(db).save(change("run", 1));
      setImmediate(() => holder.exec("COMMIT"));
      assert.equal(await saved, true);
      assert.equal(db.prepare("PRAGMA busy_timeout").get().timeout, 1);
    });

    test("a save late in a long run writes no more than an early one", async (t) => {
      const path = databasePath(t);
      const db = open(path);
      db.exec("PRAGMA journal_mode = wal; PRAGMA synchronous = off; PRAGMA wal_autocheckpoint = 0");
      const store = sqliteStore(db);
      let revision = 0;
      async function bytesOfSaves(count) {
        db.exec("PRAGMA wal_checkpoint(truncate)");
        const append = [{ text: "x".repeat(200) }];
        for (let n = 0; n < count; n++) await store.save(change("run", ++revision, { append }));
        return statSync(`${path}-wal`).size;
      }
      await bytesOfSaves(100);
      const early = await bytesOfSaves(100);
      await bytesOfSaves(2000);
      assert.ok((await bytesOfSaves(100)) < early * 1.2);
    });

    test("no query scans a table or sorts", async () => {
      const db = open(":memory:");
      const plans = [];
      await sqliteStore(db).save(change("run", 1));
      const explained = (text) => {
        const statement = db.prepare(text);
        const call =
          (method) =>
          (...values) => {
            if (/askance_(runs|parts|filings)/.test(text)) {
              plans.push(...db.prepare(`EXPLAIN QUERY PLAN ${text}`).all(...values));
            }
            return statement[method](...values);
          };
        return { reader: statement.reader, all: call("all"), run: call("run") };
      };
      const store = sqliteStore({ exec: (text) => db.exec(text), prepare: explained });
      await store.save(change("run", 2));
      await store.load("run", { from: 1 });
      await store.find({ key: "k", from: [0, ""], limit: 1 });
      for (const owner of [undefined, "x"]) {
        for (const status of [undefined, "running"]) {
          for (const more of [{}, { names: ["x"] }, { names: [null], pending: true }]) {
            for (const time of [{}, { dueBefore: 1 }, { createdBefore: 1 }]) {
              await store.list({ owner, status, ...more, ...time });
            }
          }
        }
      }
      const steps = plans.map(({ detail }) => detail);
      assert.ok(steps.some((step) => step.includes("askance_by_owner_status_recency")));
      assert.deepEqual(
        steps.filter((step) => /SCAN askance|TEMP B-TREE/.test(step)),
        [],
      );
    });

    test("a save that fails halfway leaves nothing", async () => {
      const db = open(":memory:");
      const store = sqliteStore(db);
      await store.save(change("run", 1));
      db.exec(
        "CREATE TRIGGER fault BEFORE UPDATE ON askance_runs BEGIN SELECT RAISE(FAIL, 'broken'); END",
      );
      const error = { code: "store_failed", message: /broken/ };
      await assert.rejects(store.save(change("run", 2, { replace: true })), error);
      assert.deepEqual(await store.load("run"), loadedAt(1));
    });

    test("the owner's user_version and open transaction are left alone", async () => {
      const db = open(":memory:");
      db.exec("PRAGMA user_version = 41; CREATE TABLE runs (id)");
      const store = sqliteStore(db);
      await store.save(change("run", 1));
      db.exec("BEGIN; INSERT INTO runs VALUES (1)");
      await assert.rejects(store.load("run"), { code: "store_failed", message: /transaction/ });
      db.exec("COMMIT");
      assert.equal(db.prepare("SELECT * FROM runs").all().length, 1);
      assert.equal(db.prepare("PRAGMA user_version").get().user_version, 41);
    });

    test("a newer schema is refused, and a closed database is store_failed", async (t) => {
      const path = databasePath(t);
      const db = open(path);
      const store = sqliteStore(db);
      await store.save(change("run", 1));
      db.exec("UPDATE askance_schema SET version = 3");
      await assert.rejects(sqliteStore(open(path)).load("run"), { code: "newer_format" });
      db.close();
      await assert.rejects(store.load("run"), { code: "store_failed" });
    });
  });
}

test("integers as bigints make no difference", async () => {
  const store = sqliteStore(drivers[0].open(":memory:").defaultSafeIntegers());
  await store.save(change("run", 1));
  assert.deepEqual(await store.load("run"), loadedAt(1));
});

test("a path in place of a database is invalid_config", () => {
  assert.throws(() => sqliteStore("runs.db"), { code: "invalid_config", message: /open database/ });
});

test("a database of schema version 1 opens, lists and continues", async () => {
  const db = drivers[0].open(":memory:");
  db.exec(readFileSync(new URL("../fixtures/stores/sqlite-1.sql", import.meta.url), "utf8"));
  const store = sqliteStore(db);
  const id = 'run "1"';
  assert.equal((await store.list({ owner: "owner", dueBefore: 5 })).runs[0].id, id);
  assert.equal(await store.save(change(id, 3)), true);
  assert.deepEqual(await store.load(id), loadedAt(3));
});
