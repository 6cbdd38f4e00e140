import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { closureStore, memoryStore } from "askance";
import { sqliteStore } from "askance/sqlite";
import { storeSuite } from "askance/testing";
import { fromRelease, skip as withoutRelease } from "../release/released.js";
import { drivers } from "../support/sqlite.js";
import { A_DAY_AT_THE_DESK, workDesk } from "./desk.js";

const release = await fromRelease("dist/node.js");

function passes(title, makeStore, skip = false) {
  describe(title, { skip }, () => {
    for (const { name, run } of storeSuite(makeStore)) test(name, run);
    test("an agent's inbox, record and pruning work", async () =>
      assert.deepEqual(await workDesk(makeStore()), A_DAY_AT_THE_DESK));
  });
}

passes("memoryStore", memoryStore);

passes("closureStore, over closures that check nothing", () => {
  const texts = new Map();
  return closureStore({
    load: async (id) => texts.get(id) ?? null,
    save: async (id, json) => void texts.set(id, json),
    list: () => texts.keys(),
  });
});

passes("a store with no find, which ignores the newer filters", () => {
  const { load, save, list } = memoryStore();
  return { load, save, list: ({ names, pending, createdBefore, ...query }) => list(query) };
});

passes("the release's own memoryStore", release.memoryStore, withoutRelease);

for (const { name, open, skip } of drivers) {
  passes(`sqliteStore, over ${name}`, () => sqliteStore(open(":memory:")), skip);
}
