// The filters that a store may ignore. Each is checked in full only if the store shows that it has it.
import type { InputRequest } from "../../types/request.js";
import type { Store, StoreQuery } from "../../types/store.js";
import { expectSame } from "./expect.js";
import { AWKWARD_NAMES, type Cases, change, create, pages, saveAll } from "./fixtures.js";

const pending = [{ id: "request" } as InputRequest];

type Filter = Pick<StoreQuery, "names" | "pending" | "createdBefore">;

/** The pages hold `ids`, or else just what they hold without the filter. */
async function expectFiltered(store: Store, filter: Filter, ids: string[], query: StoreQuery = {}) {
  const found = (await pages(store, { limit: 2, ...query, ...filter })).flat();
  const unfiltered = (await pages(store, query)).flat();
  const isIgnored = JSON.stringify(found) === JSON.stringify(unfiltered);
  if (!isIgnored) expectSame(`list(${JSON.stringify({ ...query, ...filter })})`, found, ids);
}

export const filters: Cases = {
  async "list filters by names, or ignores them"(store) {
    await create(store, {
      a: { name: "x", createdAt: 6, owner: "o", wakeAt: 2 },
      b: { createdAt: 5, owner: "o" },
      c: { name: "y", createdAt: 4, status: "failed", wakeAt: 1 },
      d: { name: "x", createdAt: 3, status: "failed" },
      e: { createdAt: 3 },
      f: { name: "x", createdAt: 2 },
    });
    await expectFiltered(store, { names: ["x"] }, ["a", "d", "f"]);
    await expectFiltered(store, { names: [null] }, ["b", "e"]);
    await expectFiltered(store, { names: ["x", null, "x"] }, ["a", "b", "d", "e", "f"]);
    await expectFiltered(store, { names: ["null"] }, []);
    await expectFiltered(store, { names: [] }, []);
    await expectFiltered(store, { names: ["x", "z"] }, ["d"], { status: "failed" });
    await expectFiltered(store, { names: [null] }, ["b"], { owner: "o" });
    await expectFiltered(store, { names: ["x"] }, ["a"], { dueBefore: 9 });

    await saveAll(store, change("b", 2, { summary: { name: "y", createdAt: 5 } }));
    await expectFiltered(store, { names: ["y"] }, ["b", "c"]);
    await expectFiltered(store, { names: [null] }, ["e"]);
  },

  async "names are any text, if they are filtered by"(store) {
    await create(store, Object.fromEntries(AWKWARD_NAMES.map((name, n) => [`run${n}`, { name }])));
    const all = (await store.list({})).runs;
    for (const [n, name] of AWKWARD_NAMES.entries()) {
      const { runs } = await store.list({ names: [name, "other"].slice(0, 1 + (n % 2)) });
      const expected = runs.length === all.length ? all : all.filter((run) => run.name === name);
      expectSame(`the runs named ${JSON.stringify(name)}`, runs, expected);
    }
  },

  async "list filters by pending, or ignores it"(store) {
    await create(store, {
      a: { pending, status: "awaiting_input", owner: "o" },
      b: { owner: "o", wakeAt: 1 },
      c: { pending, status: "failed", wakeAt: 1 },
      d: { pending },
    });
    await expectFiltered(store, { pending: true }, ["a", "c", "d"]);
    await expectFiltered(store, { pending: true }, ["a"], { owner: "o" });
    await expectFiltered(store, { pending: true }, ["d"], { status: "running" });
    await expectFiltered(store, { pending: true }, ["c"], { dueBefore: 9 });

    await saveAll(store, change("a", 2), change("b", 2, { summary: { pending } }));
    await expectFiltered(store, { pending: true }, ["b", "c", "d"]);
  },

  async "list filters by createdBefore, or ignores it"(store) {
    await create(store, {
      a: { createdAt: 9, wakeAt: 1 },
      b: { createdAt: 5 },
      c: { createdAt: 4, wakeAt: 2 },
      d: { createdAt: 4 },
      e: { createdAt: 0 },
    });
    await expectFiltered(store, { createdBefore: 5 }, ["c", "d", "e"]);
    await expectFiltered(store, { createdBefore: 0 }, []);
    await expectFiltered(store, { createdBefore: 9 }, ["c"], { dueBefore: 9 });
  },
};
