import { AskanceError } from "../../error.js";
import type { RunSummary } from "../../types/run.js";
import type { Change, FindQuery, Found, Store, StoredRun } from "../../types/store.js";
import { indexFor, type Listing, listingOf, rankIn, scan } from "../listing.js";
import { lastEntries } from "../segments.js";
import { connect, resultOf, type Tables } from "./connection.js";
import { browserPeers } from "./peers.js";
import { FILINGS, indexedFields, type Row } from "./schema.js";

/**
 * Creates a store that keeps runs in the browser's IndexedDB. Every tab and worker of the origin
 * shares the runs. `name` is the database's name, `"askance"` by default.
 *
 * @example
 * const agent = createAgent({ model, tools, store: indexedDbStore({ name: "my-app" }) });
 * @throws {AskanceError} `invalid_config` if `name` is not a string.
 */
export function indexedDbStore(options: { readonly name?: string | undefined } = {}): Store {
  const name = typeof options === "object" ? (options?.name ?? "askance") : undefined;
  if (typeof name !== "string") {
    throw new AskanceError("invalid_config", "indexedDbStore takes { name }, a string.");
  }
  const transact = connect(name);
  const hasPeers = "indexedDB" in globalThis && "BroadcastChannel" in globalThis;
  return {
    load: (id, { from = 0 } = {}) => transact("readonly", (tables) => load(tables, id, from)),
    save: (change) => transact("readwrite", (tables) => save(tables, change)),
    async list(query) {
      const listing = listingOf(query);
      return scan(listing, await transact("readonly", (tables) => list(tables, listing)));
    },
    find: (query) => transact("readonly", (tables) => find(tables, query)),
    ...(hasPeers && { peers: browserPeers(name) }),
  };
}

const segmentsAfter = (id: string, index: number) =>
  IDBKeyRange.bound([id, index], [id, Infinity], true);

async function load(
  { runs, log }: Tables,
  id: string,
  from: number,
): Promise<StoredRun | undefined> {
  const [row, segments] = await Promise.all([
    resultOf<Row | undefined>(runs.get(id)),
    resultOf<string[]>(log.getAll(segmentsAfter(id, from))),
  ]);
  if (!row) return undefined;
  return { revision: row.revision, head: row.head, log: lastEntries(segments, row.entries - from) };
}

async function save({ runs, log }: Tables, change: Change): Promise<boolean> {
  const { id, expected, revision, head, append, replace, summary } = change;
  const stored = await resultOf<Row | undefined>(runs.get(id));
  if ((stored?.revision ?? null) !== expected) return false;

  if (replace) log.delete(segmentsAfter(id, 0));
  const entries = (stored && !replace ? stored.entries : 0) + append.length;
  if (append.length > 0) log.put(JSON.stringify(append), [id, entries]);
  const row = { id, revision, head, entries, summary: JSON.stringify(summary) };
  runs.put({ ...row, ...indexedFields(summary) } satisfies Row);
  return true;
}

/** One run more than the page holds, for each name that is searched apart. */
async function list({ runs }: Tables, listing: Listing): Promise<RunSummary[]> {
  const { names = [], after, upTo, limit } = listing;
  if (after[0] > upTo) return [];
  const fields = indexFor(listing);

  async function search(name?: string) {
    const wanted = { ...listing, name };
    const prefix = fields.slice(0, -1).map((field) => wanted[field as keyof typeof wanted]);
    // An array sorts after every id.
    const range = IDBKeyRange.bound([...prefix, ...after], [...prefix, upTo, []], true);
    const found: RunSummary[] = [];
    await walk(runs.index(fields.join()), range, ({ value: row }) => {
      if (rankIn(listing, row) !== undefined) found.push(JSON.parse(row.summary));
      return found.length <= limit;
    });
    return found;
  }
  return fields.includes("name") ? (await Promise.all(names.map(search))).flat() : search();
}

async function find({ runs }: Tables, { key, from, limit }: FindQuery): Promise<Found[]> {
  const found: Found[] = [];
  await walk(runs.index(FILINGS), IDBKeyRange.bound([key, ...from], [key, []]), (cursor) => {
    const [, rank] = cursor.key as [key: string, rank: number, id: string];
    return found.push({ rank, run: JSON.parse(cursor.value.summary) }) < limit;
  });
  return found;
}

/** Visits the rows in the range, for as long as `visit` returns true. */
async function walk(
  index: IDBIndex,
  range: IDBKeyRange,
  visit: (cursor: IDBCursorWithValue) => boolean,
): Promise<void> {
  const request = index.openCursor(range);
  let cursor = await resultOf(request);
  while (cursor && visit(cursor)) {
    cursor.continue();
    cursor = await resultOf(request);
  }
}
