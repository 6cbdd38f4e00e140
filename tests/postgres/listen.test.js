// Changes and streamed text between stores that share nothing but the database.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { createAgent } from "askance";
import { postgresStore } from "askance/postgres";
import pg from "pg";
import { newDatabase, postgresJsOf, REAL, server } from "./server.js";

/** So long that only a notification can explain what is seen. */
const NO_POLLING = { pollMs: 1_000_000, leaseMs: 3_600_000 };

const DRIVERS = {
  pg: (t, { url, pool }, options) =>
    postgresStore(pool, {
      ...options,
      async listen({ channel, onPayload, onError }) {
        const client = new pg.Client(url).on("error", onError);
        t.after(() => client.end());
        client.on("notification", ({ payload }) => onPayload(payload));
        await client.connect();
        await client.query(`LISTEN ${channel}`);
      },
    }),
  "postgres.js"(t, { url }, options) {
    const sql = postgresJsOf(t, url, { backoff: () => 0.05 });
    return postgresStore((text, params) => sql.unsafe(text, params), {
      ...options,
      listen: ({ channel, onPayload }) => sql.listen(channel, onPayload),
    });
  },
};

async function until(t, isSo) {
  while (!isSo()) await sleep(10, undefined, { signal: t.signal });
}

/** What the store hears. Pings are kept apart. */
function heardBy(t, store) {
  const heard = { messages: [], pings: new Set() };
  t.after(store.peers.listen((m) => (m.ping ? heard.pings.add(m.ping) : heard.messages.push(m))));
  return heard;
}

/** Waits until what `sender` posts is heard. */
function connected(t, sender, heard) {
  const ping = crypto.randomUUID();
  return until(t, () => heard.pings.has(ping) || sender.peers.post({ ping }));
}

for (const [driver, open] of Object.entries(DRIVERS)) {
  test(`${driver}: another process sees text as it streams, and can stop it`, REAL, async (t) => {
    const database = await newDatabase(t);
    const [here, there] = [1, 2].map(() => open(t, database, { prefix: "public.chat_" }));
    await connected(t, here, heardBy(t, there));
    await connected(t, there, heardBy(t, here));

    const text = "Ten notifications' worth: 😀\0'\\".repeat(600);
    const model = (_, { emit }) => new Promise(() => emit(text));
    const running = createAgent({ store: here, model, ...NO_POLLING }).run("Hi.", { id: "run" });
    const watcher = createAgent({ store: there, ...NO_POLLING });
    let view;
    t.after(watcher.watch("run", (latest) => (view = latest)));
    await until(t, () => view?.draft?.text === text);
    await watcher.stop("run");
    assert.equal((await running).stopped, true);
    await until(t, () => view.run.stopped && !view.draft);
  });

  test(`${driver}: messages come whole, in order, and only to the others`, REAL, async (t) => {
    const database = await newDatabase(t);
    const stores = [{}, {}, {}, { prefix: "other_" }].map((each) => open(t, database, each));
    const [a, b, c, stranger] = stores.map((store) => ({ store, heard: heardBy(t, store) }));
    for (const { heard } of [a, c]) await connected(t, b.store, heard);
    await connected(t, open(t, database, { prefix: "other_" }), stranger.heard);

    const sent = (from) =>
      Array.from({ length: 30 }, (_, n) => ({ from, n, text: "😀".repeat(n * 300) }));
    await database.pool.query("NOTIFY askance_changes, 'x 1/1 {'; NOTIFY askance_changes");
    for (const [n, message] of sent("a").entries()) {
      a.store.peers.post(message);
      b.store.peers.post(sent("b")[n]);
      await sleep(0);
    }
    await until(t, () => c.heard.messages.length >= 60 && a.heard.messages.length >= 30);
    for (const name of ["a", "b"]) {
      assert.deepEqual(
        c.heard.messages.filter(({ from }) => from === name),
        sent(name),
      );
    }
    assert.deepEqual([a.heard.messages, stranger.heard.messages], [sent("b"), []]);
  });

  test(`${driver}: listening outlives an outage, at first use or later`, REAL, async (t) => {
    const report = t.mock.method(console, "error", () => {});
    const database = await newDatabase(t);
    const [sender, receiver] = [open(t, database), open(t, database)];
    await server.stop();
    const heard = heardBy(t, receiver);
    await until(t, () => report.mock.callCount() > 0);
    await server.start();
    await connected(t, sender, heard);
    assert.equal(report.mock.callCount(), 1);
    assert.match(report.mock.calls[0].arguments[0], /cannot listen.*ECONNREFUSED/);

    await server.stop("SIGQUIT");
    await server.start();
    await connected(t, sender, heard);
    sender.peers.post({ n: 1 });
    await connected(t, sender, heard);
    assert.deepEqual(heard.messages, [{ n: 1 }]);
  });
}

test("while the database hangs, one statement waits and the backlog is bounded", async () => {
  const statements = [];
  const db = (_, params) => new Promise((resolve) => statements.push({ params, resolve }));
  const { peers } = postgresStore(db, { listen() {} });
  for (let n = 0; n < 1000; n++) peers.post({ text: "x".repeat(10_000) });
  assert.equal(statements.length, 1);
  statements[0].resolve([]);
  await sleep(0);
  assert.equal(statements.length, 2);
  assert.ok(statements[1].params.join().length < 1_100_000);
});
