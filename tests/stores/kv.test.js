// Miniflare's KV neither throttles nor lags. This one does both.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { kvStore } from "askance/cloudflare";
import { storeSuite } from "askance/testing";
import { change, loadedAt } from "../support/changes.js";

/** Reads see nothing that was written until `catchUp()`. */
function slowKv() {
  const written = new Map();
  let visible = new Map();
  const kv = {
    throttled: 0,
    reads: 0,
    catchUp() {
      visible = new Map(written);
    },
    async get(key) {
      kv.reads++;
      return visible.get(key)?.value ?? null;
    },
    async put(key, value, { metadata }) {
      assert.ok(Buffer.byteLength(key) <= 512 && JSON.stringify(metadata).length <= 1024);
      if (Date.now() - written.get(key)?.at < 1000) {
        kv.throttled++;
        throw new Error("KV PUT failed: 429 Too Many Requests");
      }
      written.set(key, { value, metadata, at: Date.now() });
    },
    async list({ prefix, cursor = "0" }) {
      const all = [...visible].filter(([name]) => name.startsWith(prefix));
      const end = Number(cursor) + 7;
      const keys = all
        .slice(Number(cursor), end)
        .map(([name, { metadata }]) => ({ name, metadata }));
      return { keys, list_complete: end >= all.length, cursor: String(end) };
    },
  };
  return kv;
}

const storeOn = (kv) => kvStore(kv, { singleWriter: true });
/** As a new isolate sees the namespace: with no memory of earlier writes. */
const restarted = (kv) => storeOn({ ...kv });

describe("kvStore, on a KV that throttles and lags", { concurrency: true }, () => {
  for (const { name, run } of storeSuite(() => storeOn(slowKv()))) test(name, run);

  test("each request's store reads the others' writes, and none is throttled", async () => {
    const kv = slowKv();
    for (const revision of [1, 2, 3]) {
      assert.equal(await storeOn(kv).save(change("run", revision)), true);
      assert.deepEqual(await storeOn(kv).load("run"), loadedAt(revision));
      if (revision === 1) kv.catchUp();
    }
    assert.equal(kv.throttled, 0);
    assert.deepEqual(await restarted(kv).load("run"), loadedAt(1));
    kv.catchUp();
    assert.deepEqual(await restarted(kv).load("run"), loadedAt(3));
  });

  test("a throttled write is tried again, and any other failure is told", async () => {
    const kv = slowKv();
    const faults = ["KV PUT failed: 429 Too Many Requests", undefined, "KV PUT failed: 500"];
    const store = storeOn({
      ...kv,
      put(...args) {
        const fault = faults.shift();
        return fault ? Promise.reject(new Error(fault)) : kv.put(...args);
      },
    });
    assert.equal(await store.save(change("run", 1)), true);
    await assert.rejects(store.save(change("run", 2)), { code: "store_failed", message: /500/ });
    assert.deepEqual(await store.load("run"), loadedAt(1));
  });

  test("a new isolate pages through the runs, reading only those of the page", async () => {
    const kv = slowKv();
    for (let n = 0; n < 30; n++) {
      const summary = { createdAt: n, owner: n % 2 ? "odd" : "even" };
      await storeOn(kv).save(change(`run${n}`, 1, { summary }));
    }
    kv.catchUp();
    kv.reads = 0;
    const query = { owner: "odd", limit: 2 };
    const first = await restarted(kv).list(query);
    assert.equal(kv.reads, 3);
    const second = await restarted(kv).list({ ...query, cursor: first.cursor });
    const ids = [...first.runs, ...second.runs].map(({ id }) => id);
    assert.deepEqual(ids, ["run29", "run27", "run25", "run23"]);
  });

  test("names and pending are told by the metadata, also where the release wrote it", async () => {
    const kv = slowKv();
    const asReleased = {
      ...kv,
      put: (key, value, { metadata: { name, pending, ...metadata } }) =>
        kv.put(key, value, { metadata }),
    };
    const pending = [{ id: "request" }];
    await storeOn(asReleased).save(change("old", 1));
    await storeOn(asReleased).save(change("old, waits", 1, { summary: { pending } }));
    for (let n = 0; n < 20; n++) {
      const summary = { name: n < 2 ? "rare" : "usual", pending: n === 0 ? pending : [] };
      await storeOn(kv).save(change(`run${n}`, 1, { summary }));
    }
    kv.catchUp();
    for (const [query, ids, reads] of [
      [{ names: ["rare"] }, ["run0", "run1"], 2],
      [{ names: [null] }, ["old", "old, waits"], 2],
      [{ pending: true }, ["old, waits", "run0"], 3],
    ]) {
      kv.reads = 0;
      const { runs } = await restarted(kv).list(query);
      assert.deepEqual([runs.map(({ id }) => id), kv.reads], [ids, reads]);
    }
  });

  test("a write that no longer fits in memory is never read as its older self", async () => {
    const kv = slowKv();
    const store = storeOn(kv);
    await store.save(change("run", 1));
    await store.save(change("large", 1, { head: "x".repeat(9e6) }));
    await assert.rejects(store.load("run"), { code: "store_failed", message: /old revision/ });
    kv.catchUp();
    assert.deepEqual(await store.load("run"), loadedAt(1));
  });

  test("a run over 25 MiB is refused", async () => {
    const store = storeOn(slowKv());
    const head = "語".repeat(9e6);
    await assert.rejects(store.save(change("run", 1, { head })), { code: "limit_exceeded" });
    assert.equal(await store.load("run"), undefined);
  });

  test("it must be told that there is one writer", () => {
    for (const options of [undefined, {}, { singleWriter: "false" }]) {
      assert.throws(() => kvStore(slowKv(), options), {
        code: "invalid_config",
        message: /singleWriter/,
      });
    }
  });
});
