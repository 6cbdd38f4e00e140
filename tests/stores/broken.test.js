// The suite is worth what it catches.
import assert from "node:assert/strict";
import { test } from "node:test";
import { memoryStore } from "askance";
import { storeSuite } from "askance/testing";

const revisionOf = async (store, id) => (await store.load(id))?.revision ?? null;

const saving = (alter) => (store) => ({
  save: (change) => store.save({ ...change, ...alter(change) }),
});
const listing = (alter) => (store) => ({
  list: (query) => store.list({ ...query, ...alter(query) }),
});
const renaming = (rename) => (store) => ({
  load: (id, options) => store.load(rename(id), options),
  save: (change) => store.save({ ...change, id: rename(change.id) }),
});

/** For each fault: the case that must catch it, and the methods that have it. */
const FAULTS = {
  "lets the last write win": [
    /expects another revision/,
    (store) => ({
      save: async (change) =>
        store.save({ ...change, expected: await revisionOf(store, change.id) }),
    }),
  ],
  "compares, and only later writes": [
    /race/,
    (store) => ({
      async save(change) {
        if ((await revisionOf(store, change.id)) !== change.expected) return false;
        await store.save({ ...change, expected: await revisionOf(store, change.id) });
        return true;
      },
    }),
  ],
  "appends even on a conflict": [
    /expects another revision/,
    (store) => ({
      async save(change) {
        if (await store.save(change)) return true;
        const { revision, head } = (await store.load(change.id)) ?? {};
        await store.save({ ...change, expected: revision, revision, head });
        return false;
      },
    }),
  ],
  "reads the head and the log apart": [
    /sees one revision/,
    (store) => ({
      async load(id, options) {
        const run = await store.load(id, options);
        return run && { ...run, log: (await store.load(id, options)).log };
      },
    }),
  ],
  "takes revision 0 for none": [
    /start anywhere/,
    saving(({ expected }) => ({ expected: expected || null })),
  ],
  "counts revisions itself": [
    /start anywhere/,
    saving(({ expected }) => ({ revision: expected + 1 })),
  ],
  "ignores replace": [/replace drops/, saving(() => ({ replace: undefined }))],
  "ignores from": [/any index/, (store) => ({ load: (id) => store.load(id) })],
  "cuts long heads": [
    /2 MB/,
    saving(({ head }) => ({ head: Buffer.from(head).toString("utf8", 0, 2e6) })),
  ],
  "rewrites the head": [
    /as they were/,
    saving(({ head }) => ({ head: JSON.stringify(JSON.parse(head)) })),
  ],
  "lists tombstones": [
    /tombstone/,
    saving(
      ({ summary }) =>
        summary.status === "deleted" && { summary: { ...summary, status: "gone", createdAt: 1 } },
    ),
  ],
  "folds the case of ids": [/ids are any text/, renaming((id) => id.toLowerCase())],
  "cuts ids at a NUL": [/ids are any text/, renaming((id) => id.split("\0")[0])],
  "merges lone surrogates": [/ids are any text/, renaming((id) => id.toWellFormed())],
  "ignores the owner": [/by owner/, listing(() => ({ owner: undefined }))],
  "takes an empty owner for none": [
    /by owner/,
    listing(({ owner }) => ({ owner: owner || undefined })),
  ],
  "leaves out what is due just now": [
    /dueBefore/,
    listing(({ dueBefore }) => dueBefore && { dueBefore: dueBefore - 1 }),
  ],
  "ignores the cursor": [/a page holds/, listing(() => ({ cursor: undefined }))],
  "lists oldest first": [
    /newest first/,
    (store) => ({ list: async (query) => ({ runs: (await store.list(query)).runs.toReversed() }) }),
  ],
  "starts again on a bad cursor": [
    /bad cursor/,
    (store) => ({ list: (query) => store.list(query).catch(() => store.list({})) }),
  ],
};

for (const [fault, [catcher, methodsOf]] of Object.entries(FAULTS)) {
  test(`the suite fails a store that ${fault}`, async () => {
    const suite = storeSuite(() => {
      const store = memoryStore();
      return { ...store, ...methodsOf(store) };
    });
    const { run } = suite.find(({ name }) => catcher.test(name));
    await assert.rejects(run, { message: /: expected |never end/ });
  });
}
