// The release's tables become today's at the first save.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { describe, test } from "node:test";
import { createAgent } from "askance";
import { sqliteStore } from "askance/sqlite";
import { RELEASED_CASES } from "../release/pins.js";
import { fromRelease, skip as withoutRelease } from "../release/released.js";
import { endOf, finish } from "../release/stage.js";
import { change, loadedAt } from "../support/changes.js";
import { databasePath, drivers } from "../support/sqlite.js";
import { A_DAY_AT_THE_DESK, workDesk } from "./desk.js";
import { idsOf, PENDING_IDS, RELEASED_RUNS, releasedDatabase } from "./released.js";

const release = await fromRelease("dist/sqlite.js");

const versionsOf = (db) =>
  db
    .prepare("SELECT version FROM askance_schema")
    .all()
    .map(({ version }) => version);
const pendingIn = async (lister) => idsOf((await lister.list({ pending: true })).runs);

/** Each table, column, index and trigger. A table's own text differs once it has been altered. */
function shapeOf(db) {
  const objects = db.prepare("SELECT type, name, sql FROM sqlite_master ORDER BY name").all();
  return objects.map(({ type, name, sql }) =>
    type === "table"
      ? [name, db.prepare(`PRAGMA table_info(${name})`).all()]
      : [name, sql?.replace(/\s+/g, " ")],
  );
}

for (const { name, open, skip } of drivers) {
  function released(path = ":memory:", runs = RELEASED_RUNS) {
    const db = open(path);
    db.exec("BEGIN");
    for (const [text, ...values] of releasedDatabase(runs)) db.prepare(text).run(...values);
    db.exec("COMMIT");
    return db;
  }

  describe(`a database of schema version 1, over ${name}`, { skip }, () => {
    test("the first save gives it the shape of a new one, and indexes its runs", async () => {
      const [db, fresh] = [released(), open(":memory:")];
      const store = sqliteStore(db);
      const before = await store.list({ limit: 99 });
      await sqliteStore(fresh).list({});
      await store.save(change("new", 1, { summary: { name: "x" } }));

      assert.deepEqual([versionsOf(db), shapeOf(db)], [[2], shapeOf(fresh)]);
      assert.deepEqual(await store.list({ names: [null], limit: 99 }), before);
      assert.ok(PENDING_IDS.length > 5);
      assert.deepEqual(await pendingIn(store), PENDING_IDS);
      for (const [id, { revision, head, log }] of Object.entries(RELEASED_RUNS)) {
        assert.deepEqual(await store.load(id), { revision, head, log });
      }
      assert.deepEqual(await workDesk(store), A_DAY_AT_THE_DESK);
    });

    test("each of its runs finishes, and is then no longer pending", async () => {
      for (const id of RELEASED_CASES) {
        const store = sqliteStore(released(":memory:", [RELEASED_RUNS[id]]));
        assert.deepEqual(await finish(id, store), endOf(id), id);
        assert.deepEqual(await pendingIn(createAgent({ store })), [], id);
      }
    });

    test("a run is pending by its requests, whatever its metadata holds and however long", async () => {
      const run = (id, metadata, pending) => ({
        ...loadedAt(1),
        summary: { metadata, ...change(id, 1, { summary: { pending } }).summary },
      });
      const [long, request] = [{ text: "x".repeat(400_000) }, { id: "request" }];
      const runs = [
        run("waits", { pending: [] }, [request]),
        run("idle", { pending: [request] }, []),
        run("long, waits", long, [request]),
        run("long, idle", long, []),
      ];
      const store = sqliteStore(released(":memory:", runs));
      await store.save(change("new", 1));
      assert.deepEqual(await pendingIn(createAgent({ store })), ["long, waits", "waits"]);
    });

    test("read-only, it is read and refuses saves, and is followed through a migration", async (t) => {
      const path = databasePath(t);
      const [writer, db] = [sqliteStore(released(path)), open(path)];
      db.exec("PRAGMA query_only = ON");
      const store = sqliteStore(db);
      const [agent, named] = [createAgent({ store }), createAgent({ store, name: "refunds" })];
      assert.equal((await agent.get("confirmation")).status, "awaiting_input");
      assert.deepEqual(await pendingIn(agent), PENDING_IDS);
      assert.deepEqual(await named.list(), { runs: [] });
      assert.deepEqual(await named.inbox({ actor: "bo", roles: ["lead"] }), { items: [] });
      await assert.rejects(store.save(change("new", 1)), {
        code: "store_failed",
        message: /readonly/,
      });
      assert.deepEqual(versionsOf(db), [1]);

      await writer.save(change("new", 1, { summary: { name: "refunds" } }));
      assert.deepEqual(idsOf((await named.list()).runs), ["new"]);
    });

    test("a migration that fails leaves version 1 whole, and is tried again", async () => {
      const db = released();
      db.exec(
        "CREATE TRIGGER fault BEFORE UPDATE ON askance_schema BEGIN SELECT RAISE(FAIL, 'broken'); END",
      );
      const [store, before] = [sqliteStore(db), shapeOf(db)];
      await assert.rejects(store.save(change("new", 1)), {
        code: "store_failed",
        message: /broken/,
      });
      assert.deepEqual(shapeOf(db), before);
      db.exec("DROP TRIGGER fault");
      assert.equal(await store.save(change("new", 1)), true);
    });

    test("a read or a save that another's migration overtakes goes on", async (t) => {
      const path = databasePath(t);
      released(path);
      const [first, second, third] = [1, 2, 3].map(() => sqliteStore(open(path)));
      // All three have read the version before the first goes on.
      const results = await Promise.all([
        first.save(change("a", 1)),
        second.save(change("b", 1)),
        pendingIn(third),
      ]);
      assert.deepEqual(results, [true, true, PENDING_IDS]);
    });

    test("8 processes migrate it at once, and lose nothing", async (t) => {
      const path = databasePath(t);
      const db = released(path);
      db.exec("PRAGMA journal_mode = wal");
      const script = new URL("sqlite.writer.js", import.meta.url);
      const writers = [..."01234567"].map((writer) =>
        fork(script, [name, path, writer, "2"], { execArgv: ["--no-warnings"] }),
      );
      const exits = Promise.all(writers.map(async (child) => (await once(child, "exit"))[0]));
      await Promise.race([exits, Promise.all(writers.map((child) => once(child, "message")))]);
      for (const child of writers) child.send("go");
      assert.deepEqual(await exits, Array(8).fill(0));

      const store = sqliteStore(db);
      assert.deepEqual([versionsOf(db), (await store.load("run")).revision], [[2], 16]);
      assert.deepEqual(await pendingIn(store), PENDING_IDS);
    });

    for (const [method, args] of [
      ["save", change("run", 2)],
      ["list", {}],
    ]) {
      test(`the release, still connected, cannot ${method}`, {
        skip: withoutRelease,
      }, async (t) => {
        const path = databasePath(t);
        const [old, store] = [release.sqliteStore(open(path)), sqliteStore(open(path))];
        await old.save(change("run", 1));
        await old.list({});
        await store.save(change("new", 1));

        await assert.rejects(old[method](args), { code: "store_failed" });
        await assert.rejects(old[method](args), { code: "newer_format" });
        await assert.rejects(old.load("run"), { code: "newer_format" });
        assert.deepEqual(await store.load("run"), loadedAt(1));
      });
    }
  });
}
