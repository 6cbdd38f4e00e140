// Miniflare's D1 has no limit on a result and no clock to move. This one, over SQLite, has both.
import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { createAgent } from "askance";
import { d1Store } from "askance/cloudflare";
import { change } from "../support/changes.js";
import { drivers } from "../support/sqlite.js";
import { within } from "../support/time.js";

const RESULT_BYTES = 50e6;
const FREE_PLAN_QUERIES = 50;

/** `afterBatch` is awaited once, when the next batch has run. */
function limitedD1() {
  const db = drivers[0].open(":memory:");
  const run = db.transaction((statements) =>
    statements.map(({ text, values }) => {
      const statement = db.prepare(text);
      return { results: statement[statement.reader ? "all" : "run"](...values) };
    }),
  );
  const d1 = {
    queries: 0,
    prepare: (text) => ({ bind: (...values) => ({ text, values }) }),
    async batch(statements) {
      d1.queries += statements.length;
      const results = run(statements);
      if (Buffer.byteLength(JSON.stringify(results)) > RESULT_BYTES) throw new Error("too big");
      const { afterBatch } = d1;
      d1.afterBatch = undefined;
      await afterBatch?.();
      return results;
    },
  };
  return d1;
}

const photos = (count, fill = "x") =>
  Array.from({ length: count }, (_, n) => ({ n, data: fill.repeat(4.4e6) }));

async function withPhotos(count) {
  const d1 = limitedD1();
  const store = d1Store(d1);
  const log = photos(count);
  for (const entry of log) await store.save(change("run", entry.n + 1, { append: [entry] }));
  return { d1, store, log };
}

/** Without the diff of megabytes that `assert` would print. */
const assertRun = (run, revision, log) =>
  assert.ok(isDeepStrictEqual(run, { revision, head: change("run", revision).head, log }));

test("a log of 53 MB loads in seven queries, and from any index", async () => {
  const { d1, store, log } = await withPhotos(12);
  d1.queries = 0;
  assertRun(await store.load("run"), 12, log);
  assert.equal(d1.queries, 7);
  assertRun(await store.load("run", { from: 9 }), 12, log.slice(9));
});

test("a save between two pages leaves the load at one revision", async () => {
  const { d1, store, log } = await withPhotos(3);
  d1.afterBatch = () => store.save(change("run", 4));
  assertRun(await store.load("run"), 3, log);
});

test("a log that is replaced between two pages is loaded afresh", async () => {
  const { d1, store } = await withPhotos(3);
  const append = photos(3, "y");
  d1.afterBatch = () => store.save(change("run", 4, { replace: true, append }));
  assertRun(await store.load("run"), 4, append);
});

for (const seconds of [26, 90]) {
  test(`a run with a model call of ${seconds} s fits the free plan's queries`, async (t) => {
    const d1 = limitedD1();
    const model = () =>
      new Promise((resolve) => setTimeout(resolve, seconds * 1000, { text: "Done." }));
    const agent = createAgent({ store: d1Store(d1), model, now: () => Date.now() });
    await agent.list();
    t.after(() => mock.timers.reset());
    mock.timers.enable({ apis: ["setTimeout", "Date"], now: Date.now() });
    d1.queries = 0;
    assert.equal((await within(seconds * 1100, agent.run("Go."))).text, "Done.");
    t.diagnostic(`${d1.queries} queries`);
    assert.ok(d1.queries <= FREE_PLAN_QUERIES, `${d1.queries} queries`);
  });
}
