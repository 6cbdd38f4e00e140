import type { Change, Store, StoredSummary, StoreQuery } from "../../types/store.js";
import { expectSame } from "./expect.js";

/** Each is given an empty store, and throws if the store is wrong. */
export type Cases = Record<string, (store: Store) => Promise<void>>;

/** The change that takes a run to `revision` from the one before; 1 creates it. */
export function change(
  id: string,
  revision: number,
  fields: Partial<Omit<Change, "summary">> & { readonly summary?: Partial<StoredSummary> } = {},
): Change {
  return {
    id,
    expected: revision === 1 ? null : revision - 1,
    revision,
    head: JSON.stringify({ revision }),
    append: [],
    ...fields,
    summary: {
      id,
      revision,
      status: "running",
      createdAt: 1,
      updatedAt: 1,
      pending: [],
      ...fields.summary,
    },
  };
}

export const tombstone = (id: string, revision: number): Change => ({
  ...change(id, revision, { replace: true }),
  summary: { id, revision, status: "deleted" },
});

export const entries = (...numbers: number[]) => numbers.map((n) => ({ n }));

export async function saveAll(store: Store, ...changes: Change[]): Promise<void> {
  for (const each of changes) {
    const what = `saving revision ${each.revision} of ${JSON.stringify(each.id)}`;
    expectSame(what, await store.save(each), true);
  }
}

export const create = (store: Store, runs: Record<string, Partial<StoredSummary>>) =>
  saveAll(store, ...Object.entries(runs).map(([id, summary]) => change(id, 1, { summary })));

/** Checks that the run is at `last`, with this log. */
export async function expectRun(store: Store, last: Change, log: unknown): Promise<void> {
  const { id, revision, head } = last;
  const run = await store.load(id);
  const found = run && { revision: run.revision, head: run.head, log: run.log };
  expectSame(`loading ${JSON.stringify(id)}`, found, { revision, head, log });
}

export async function expectIds(store: Store, query: StoreQuery, ids: string[]): Promise<void> {
  const { runs, cursor } = await store.list(query);
  const found = { ids: runs.map(({ id }) => id), cursor };
  expectSame(`list(${JSON.stringify(query)})`, found, { ids });
}

/** Follows the cursors, and gives each page's ids. */
export async function pages(store: Store, query: StoreQuery): Promise<string[][]> {
  const found: string[][] = [];
  let { cursor } = query;
  do {
    const page = await store.list({ ...query, cursor });
    found.push(page.runs.map(({ id }) => id));
    cursor = page.cursor;
    if (found.length > 100) throw new Error("the cursors never end");
  } while (cursor !== undefined);
  return found;
}

/** Names that a careless store would merge, cut, or take for something else. */
export const AWKWARD_NAMES = [
  ...["a", "A", "a ", "a/b", "a:b", "a%", "a_", "../a", "1", "01", "1.0", "null", "__proto__"],
  ...["'; DROP TABLE runs; --", '"', "\\", "\\u0000", "a\nb", "a\0b", "a\0c", "?~>"],
  ...[
    "\u00e9",
    "e\u0301",
    "日本語",
    "😀",
    "\ud83d",
    "\ud83e",
    "\ufffd",
    "\ufeffa",
    "\ufffe\u6100",
    "語".repeat(256),
  ],
];
