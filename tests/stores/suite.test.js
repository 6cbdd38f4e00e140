import { describe, test } from "node:test";
import { closureStore, memoryStore } from "askance";
import { sqliteStore } from "askance/sqlite";
import { storeSuite } from "askance/testing";
import { drivers } from "../support/sqlite.js";

function passes(title, makeStore, skip = false) {
  describe(title, { skip }, () => {
    for (const { name, run } of storeSuite(makeStore)) test(name, run);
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

for (const { name, open, skip } of drivers) {
  passes(`sqliteStore, over ${name}`, () => sqliteStore(open(":memory:")), skip);
}
