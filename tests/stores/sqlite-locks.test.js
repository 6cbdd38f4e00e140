// A database that another connection has locked. The clock is a mock, so nothing here is timed.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createAgent, tool } from "askance";
import { sqliteStore } from "askance/sqlite";
import { scriptedModel } from "askance/testing";
import { change, loadedAt } from "../support/changes.js";
import { databasePath, drivers } from "../support/sqlite.js";

const TICK_MS = 25;
const busyTimeoutOf = (db) => db.prepare("PRAGMA busy_timeout").get().timeout;

/** Moves the mock clock on, and lets what that wakes run. */
async function pass(t, ms) {
  for (let passed = 0; passed < ms; passed += TICK_MS) {
    await new Promise(setImmediate);
    t.mock.timers.tick(TICK_MS);
  }
  await new Promise(setImmediate);
}

/** Gives an object whose `outcome` becomes the run's status, or the error's code. */
function track(call) {
  const tracked = { outcome: "waiting" };
  call.then(
    ({ status }) => Object.assign(tracked, { outcome: status }),
    ({ code }) => Object.assign(tracked, { outcome: code }),
  );
  return tracked;
}
const outcomesOf = (tracked) => [...new Set(tracked.map(({ outcome }) => outcome))];

for (const { name, open, skip } of drivers) {
  /** `begins` has the connection's `busy_timeout` at each transaction that the store began. */
  async function setUp(t, journal = "wal") {
    const path = databasePath(t);
    const [db, holder, begins] = [open(path), open(path), []];
    db.exec(`PRAGMA journal_mode = ${journal}; PRAGMA synchronous = off`);
    db.exec("PRAGMA busy_timeout = 5000");
    function prepare(text) {
      const statement = db.prepare(text);
      const spy =
        (method) =>
        (...values) => {
          if (text.startsWith("BEGIN")) begins.push(busyTimeoutOf(db));
          return statement[method](...values);
        };
      return { reader: statement.reader, all: spy("all"), run: spy("run") };
    }
    const store = sqliteStore({ exec: (text) => db.exec(text), prepare });
    await store.save(change("run", 1));
    t.mock.timers.enable({ apis: ["setTimeout", "Date"] });
    const agent = createAgent({ store, model: () => ({ text: "Done." }) });
    return { db, holder, store, agent, begins };
  }

  describe(`a locked database, over ${name}`, { skip }, () => {
    test("200 writers wait without blocking, one of them polls, and all finish", async (t) => {
      const { db, holder, store, agent, begins } = await setUp(t);
      holder.exec("BEGIN IMMEDIATE");
      const runs = Array.from({ length: 200 }, () => track(agent.run("Go.")));
      await pass(t, TICK_MS);
      const tries = begins.length;
      await pass(t, 10 * TICK_MS);
      assert.ok(begins.length - tries <= 10);
      assert.deepEqual([outcomesOf(runs), busyTimeoutOf(db)], [["waiting"], 5000]);
      assert.deepEqual(await store.load("run"), loadedAt(1));

      holder.exec("COMMIT");
      await pass(t, 250 * TICK_MS);
      assert.deepEqual([outcomesOf(runs), [...new Set(begins)]], [["completed"], [0]]);
    });

    test("the owner's busy_timeout is put back, whenever it was set", async () => {
      const db = open(":memory:");
      db.exec("PRAGMA busy_timeout = 0");
      const store = sqliteStore(db);
      await store.load("run");
      assert.equal(busyTimeoutOf(db), 250);
      for (const ms of [7000, 0, 40]) {
        db.exec(`PRAGMA busy_timeout = ${ms}`);
        await store.load("run");
        assert.equal(busyTimeoutOf(db), ms);
      }
    });

    for (const journal of ["wal", "delete"]) {
      test(`each caller gives up after its own 30 seconds, with journal_mode ${journal}`, async (t) => {
        const { holder, agent } = await setUp(t, journal);
        holder.exec("BEGIN EXCLUSIVE");
        const early = Array.from({ length: 20 }, () => track(agent.run("Go.")));
        await pass(t, 10_000);
        const late = track(agent.run("Go."));
        await pass(t, 19_900);
        assert.deepEqual(outcomesOf(early), ["waiting"]);
        await pass(t, 1600);
        assert.deepEqual([outcomesOf(early), late.outcome], [["store_failed"], "waiting"]);
        await pass(t, 9500);
        assert.equal(late.outcome, "store_failed");
      });
    }

    test("a tool's result gives up too, and is saved by the next call", async (t) => {
      const { holder, store } = await setUp(t);
      let runs = 0;
      const execute = () => {
        holder.exec("BEGIN IMMEDIATE");
        return ++runs;
      };
      const model = scriptedModel([{ toolCalls: [{ name: "pay" }] }, "Done."]);
      const agent = createAgent({ store, model, tools: [tool({ name: "pay", execute })] });
      const run = track(agent.run("Go.", { id: "paying" }));
      await pass(t, 33_000);
      assert.equal(run.outcome, "store_failed");
      holder.exec("COMMIT");
      const resumed = track(agent.resume("paying"));
      await pass(t, 1000);
      assert.deepEqual([resumed.outcome, runs], ["completed", 1]);
    });

    for (const [when, recover] of [
      ["a write has succeeded", (_, agent) => agent.run("Go.")],
      ["5 seconds have passed", (t) => pass(t, 5000)],
    ]) {
      test(`after giving up, calls fail at once until ${when}`, async (t) => {
        const { holder, store, agent } = await setUp(t);
        holder.exec("BEGIN IMMEDIATE");
        track(agent.run("Go."));
        await pass(t, 31_000);
        await assert.rejects(store.save(change("run", 2)), { code: "store_failed" });
        holder.exec("COMMIT");
        await recover(t, agent);

        holder.exec("BEGIN IMMEDIATE");
        const run = track(agent.run("Go."));
        await pass(t, 10_000);
        holder.exec("COMMIT");
        await pass(t, 100);
        assert.equal(run.outcome, "completed");
      });
    }

    test("without WAL, a save that a reader holds up is made once", async (t) => {
      const { db, holder, store } = await setUp(t, "delete");
      holder.exec("BEGIN; SELECT * FROM askance_runs");
      const saved = store.save(change("run", 2));
      await pass(t, 100);
      holder.exec("COMMIT");
      await pass(t, 100);
      assert.deepEqual([await saved, await store.load("run")], [true, loadedAt(2)]);
      assert.equal(busyTimeoutOf(db), 5000);
    });
  });
}
