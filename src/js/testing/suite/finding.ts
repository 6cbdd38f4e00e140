// `find`, for the stores that have it.
import type { FindQuery, Store, StoredSummary } from "../../types/store.js";
import { expectSame } from "./expect.js";
import { AWKWARD_NAMES, type Cases, change, saveAll, tombstone } from "./fixtures.js";

type Keys = NonNullable<StoredSummary["index"]>["keys"];

const filed = (id: string, revision: number, ...keys: Keys) =>
  change(id, revision, { summary: { index: { keys } } });

/** `expected` has each rank and id, as in `"5 a"`. */
async function expectFound(store: Store, asked: Partial<FindQuery>, expected: string[]) {
  const query = { key: "k", from: [Number.MIN_SAFE_INTEGER, ""], limit: 50, ...asked } as const;
  const found = (await store.find?.(query))?.map(({ rank, run }) => `${rank} ${run.id}`);
  expectSame(`find(${JSON.stringify(query)})`, found, expected);
}

const cases: Cases = {
  async "gives a key's runs by rank and then id, from any of them"(store) {
    await expectFound(store, {}, []);
    await saveAll(store, filed("c", 1, ["k", 9], ["k", 1.8e12]), filed("b", 1, ["k", 9], ["l", 1]));
    await saveAll(store, filed("a", 1, ["k", 10]), filed("d", 1, ["k", 0]), change("e", 1));
    await expectFound(store, {}, ["0 d", "9 b", "9 c", "10 a", "1800000000000 c"]);
    await expectFound(store, { limit: 2 }, ["0 d", "9 b"]);
    await expectFound(store, { from: [9, "c"], limit: 2 }, ["9 c", "10 a"]);
    await expectFound(store, { from: [11, ""] }, ["1800000000000 c"]);
    await expectFound(store, { key: "l" }, ["1 b"]);
  },

  async "follows each save that lands, and no other"(store) {
    const same = filed("a", 2, ["k", 1], ["l", 1]);
    await saveAll(store, filed("a", 1, ["k", 1], ["l", 1]), same, filed("b", 1, ["k", 1]));
    const found = await store.find?.({ key: "l", from: [0, ""], limit: 1 });
    expectSame("the latest summary", found, [{ rank: 1, run: same.summary }]);

    expectSame("a stale save", await store.save(filed("a", 2, ["k", 7])), false);
    await expectFound(store, {}, ["1 a", "1 b"]);
    await saveAll(store, filed("a", 3, ["k", 2]));
    await expectFound(store, {}, ["1 b", "2 a"]);
    await expectFound(store, { key: "l" }, []);
    await saveAll(store, change("a", 4), tombstone("b", 2));
    await expectFound(store, {}, []);
  },

  async "takes any text as a key or an id"(store) {
    await saveAll(store, ...AWKWARD_NAMES.map((name) => filed(name, 1, [name, 1])));
    for (const key of AWKWARD_NAMES)
      await expectFound(store, { key, from: [1, key] }, [`1 ${key}`]);
  },

  async "takes thousands of keys for one run, over 2 MB in all"(store) {
    const keyOf = (n: number) => `${n} ${"語".repeat(250)}`;
    const keys: Keys = Array.from({ length: 3000 }, (_, n) => [keyOf(n), 1]);
    const big = filed("a", 1, ...keys);
    await saveAll(store, big);
    const found = await store.find?.({ key: keyOf(2999), from: [0, ""], limit: 9 });
    expectSame("the large summary", found, [{ rank: 1, run: big.summary }]);

    await saveAll(store, filed("a", 2, ...keys.slice(0, -1), ["k", 2]));
    await expectFound(store, { key: keyOf(2999) }, []);
    await expectFound(store, { key: keyOf(1500) }, ["1 a"]);
    await expectFound(store, {}, ["2 a"]);
    await saveAll(store, filed("a", 3, ["k", 2]));
    await expectFound(store, { key: keyOf(1500) }, []);
    await expectFound(store, {}, ["2 a"]);
  },
};

export const finding: Cases = Object.fromEntries(
  Object.entries(cases).map(([name, check]) => [
    `find, if there is one, ${name}`,
    async (store) => store.find && check(store),
  ]),
);
