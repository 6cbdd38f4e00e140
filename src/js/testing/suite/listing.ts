import { expectCode, expectSame } from "./expect.js";
import {
  AWKWARD_NAMES,
  type Cases,
  change,
  create,
  expectIds,
  pages,
  saveAll,
} from "./fixtures.js";

export const listing: Cases = {
  async "an empty store lists nothing"(store) {
    await expectIds(store, {}, []);
  },

  async "list gives each run's latest summary"(store) {
    const summary = { status: "failed", owner: "x", updatedAt: 5, metadata: { a: [1] } } as const;
    const last = change("run", 2, { summary });
    await saveAll(store, change("run", 1, { summary: { owner: "x", wakeAt: 3 } }), last);
    expectSame("the summaries", (await store.list({})).runs, [last.summary]);
    await expectIds(store, { status: "failed" }, ["run"]);
    await expectIds(store, { status: "running" }, []);
    await expectIds(store, { dueBefore: 9 }, []);
  },

  async "list is newest first, with ties by id"(store) {
    await create(store, {
      c: { createdAt: 9, updatedAt: 2e12 },
      e: { createdAt: 0 },
      a: { createdAt: 1.8e12 },
      d: { createdAt: 9 },
      b: { createdAt: 9 },
      f: { createdAt: 10.5 },
    });
    await expectIds(store, {}, ["a", "f", "b", "c", "d", "e"]);
  },

  async "list filters by owner and status"(store) {
    await create(store, {
      a: { owner: "x", status: "awaiting_input" },
      b: { owner: "x" },
      c: { owner: "y", status: "awaiting_input" },
      d: {},
    });
    await expectIds(store, {}, ["a", "b", "c", "d"]);
    await expectIds(store, { owner: "x" }, ["a", "b"]);
    await expectIds(store, { status: "awaiting_input" }, ["a", "c"]);
    await expectIds(store, { owner: "x", status: "awaiting_input" }, ["a"]);
    await expectIds(store, { owner: "z" }, []);
    await expectIds(store, { owner: "" }, []);
  },

  async "owners are any text"(store) {
    const owners = ["", ...AWKWARD_NAMES];
    await create(store, Object.fromEntries(owners.map((owner, n) => [`run${n}`, { owner }])));
    for (const [n, owner] of owners.entries()) await expectIds(store, { owner }, [`run${n}`]);
  },

  async "dueBefore gives the runs due by then, earliest first"(store) {
    await create(store, {
      a: { wakeAt: 30, owner: "x" },
      c: { wakeAt: 9, owner: "x", status: "awaiting_input" },
      b: { wakeAt: 9 },
      d: { wakeAt: 0 },
      e: { wakeAt: 31 },
      f: { owner: "x" },
    });
    await expectIds(store, { dueBefore: 30 }, ["d", "b", "c", "a"]);
    await expectIds(store, { dueBefore: 0 }, ["d"]);
    await expectIds(store, { dueBefore: 99, owner: "x" }, ["c", "a"]);
    await expectIds(store, { dueBefore: 99, owner: "x", status: "running" }, ["a"]);
    await expectIds(store, { dueBefore: 99, status: "awaiting_input", limit: 1 }, ["c"]);
    const found = await pages(store, { dueBefore: 99, limit: 2 });
    expectSame("the pages", found, [["d", "b"], ["c", "a"], ["e"]]);
  },

  async "a page holds 50 runs unless told, and the last has no cursor"(store) {
    const ids = Array.from({ length: 52 }, (_, n) => `run${n + 10}`);
    await create(store, Object.fromEntries(ids.map((id, n) => [id, { createdAt: 99 - (n >> 2) }])));
    expectSame("the pages", await pages(store, {}), [ids.slice(0, 50), ids.slice(50)]);
    expectSame("even pages", await pages(store, { limit: 26 }), [ids.slice(0, 26), ids.slice(26)]);
  },

  async "paging misses and repeats nothing while runs change"(store) {
    await create(store, { a: { createdAt: 4 }, b: { createdAt: 3 }, c: { createdAt: 2 }, d: {} });
    const query = { status: "running", limit: 2 } as const;
    const { cursor } = await store.list(query);
    await saveAll(store, change("b", 2, { summary: { createdAt: 3, status: "completed" } }));
    await expectIds(store, { ...query, cursor }, ["c", "d"]);
    await create(store, { e: { createdAt: 5 }, f: { createdAt: 6 } });
    await expectIds(store, { ...query, cursor }, ["c", "d"]);
  },

  async "a cursor can rest on any id"(store) {
    await saveAll(store, ...AWKWARD_NAMES.map((id) => change(id, 1)));
    const found = (await pages(store, { limit: 1 })).flat();
    expectSame("the ids", found.sort(), [...AWKWARD_NAMES].sort());
  },

  async "a bad cursor is invalid_input"(store) {
    await create(store, { a: {} });
    for (const cursor of ["not a cursor", "' OR 1=1 --", "bnVsbA", "W10", "\0"]) {
      await expectCode(JSON.stringify(cursor), () => store.list({ cursor }), "invalid_input");
    }
  },
};
