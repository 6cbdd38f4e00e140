import { AskanceError } from "../../error.js";
import type { RunSummary } from "../../types/run.js";
import type { Change, Store, StoredRun } from "../../types/store.js";
import {
  indexFor,
  type Keys,
  keysOf,
  type Listing,
  listingOf,
  pageOf,
  rankIn,
} from "../listing.js";
import { lastEntries } from "../segments.js";
import { connect, resultOf, type Tables } from "./connection.js";
import { browserPeers } from "./peers.js";

interface Row extends Keys {
  readonly id: string;
  readonly revision: number;
  readonly head: string;
  /** As JSON. */
  readonly summary: string;
  /** The length of the log. */
  readonly entries: number;
}

/** Keeps runs in the browser, for every tab and worker of the origin. Default name: "askance". */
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
      return pageOf(listing, await transact("readonly", (tables) => find(tables, listing)));
    },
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
  runs.put({ ...row, ...keysOf(summary) } satisfies Row);
  return true;
}

async function find({ runs }: Tables, listing: Listing): Promise<RunSummary[]> {
  const { after, upTo, limit } = listing;
  if (after[0] > upTo) return [];
  const fields = indexFor(listing);
  const prefix = fields.slice(0, -1).map((field) => listing[field as "owner" | "status"]);
  // An array sorts after every id.
  const range = IDBKeyRange.bound([...prefix, ...after], [...prefix, upTo, []], true);
  const request = runs.index(fields.join()).openCursor(range);

  const found: RunSummary[] = [];
  for (let cursor = await resultOf(request); cursor; cursor = await resultOf(request)) {
    const row: Row = cursor.value;
    if (rankIn(listing, row) !== undefined) found.push(JSON.parse(row.summary));
    if (found.length > limit) break;
    cursor.continue();
  }
  return found;
}
