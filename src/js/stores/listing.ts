// What `list` means, for every store: the filters, the two orders and the cursor.
import { AskanceError } from "../error.js";
import type { RunSummary } from "../types/run.js";
import type { Change, Page, StoreQuery } from "../types/store.js";
import { fromToken, toToken } from "../util/token.js";

export const PAGE_SIZE = 50;

export type Filters = Pick<StoreQuery, "owner" | "names" | "pending" | "createdBefore">;

export const passes = ({ owner, names, pending, createdBefore }: Filters, run: RunSummary) =>
  (owner === undefined || run.owner === owner) &&
  (names === undefined || names.includes(run.name ?? null)) &&
  (!pending || run.pending.length > 0) &&
  (createdBefore === undefined || run.createdAt < createdBefore);

/** What a run is found by. A tombstone has none of it, and so is in no index. */
export interface Keys {
  readonly owner?: string | undefined;
  readonly status?: string | undefined;
  /** Minus `createdAt`, so that both orders ascend. */
  readonly recency?: number | undefined;
  readonly wake?: number | undefined;
}

export function keysOf(summary: Change["summary"]): Keys {
  if (summary.status === "deleted") return {};
  const { owner, status, createdAt, wakeAt } = summary;
  return { owner, status, recency: 0 - createdAt, wake: wakeAt };
}

/** The fields of each index, before the id that breaks ties. Stored: add, but never change. */
export const INDEXES: readonly (readonly (keyof Keys)[])[] = [
  ["recency"],
  ["status", "recency"],
  ["owner", "recency"],
  ["owner", "status", "recency"],
  ["wake"],
  ["owner", "wake"],
];

export type Position = readonly [rank: number, id: string];

export const FIRST: Position = [Number.MIN_SAFE_INTEGER, ""];

/** A query, checked: the runs past `after` whose rank in `order` is at most `upTo`. */
export interface Listing {
  readonly owner: string | undefined;
  readonly status: string | undefined;
  readonly order: "recency" | "wake";
  readonly after: Position;
  readonly upTo: number;
  readonly limit: number;
}

export function listingOf(query: StoreQuery = {}): Listing {
  const { owner, status, dueBefore, limit = PAGE_SIZE, cursor } = query;
  if (!Number.isSafeInteger(limit) || limit < 1) refuse("limit must be a whole number from 1 up");
  if (dueBefore !== undefined && (typeof dueBefore !== "number" || Number.isNaN(dueBefore))) {
    refuse("dueBefore must be a time in milliseconds");
  }
  if (owner !== undefined && typeof owner !== "string") refuse("owner must be a string");
  if (status !== undefined && typeof status !== "string") refuse("status must be a string");

  const order = dueBefore === undefined ? "recency" : "wake";
  const after: Position = cursor ? readCursor(cursor, order) : FIRST;
  const upTo = Math.min(dueBefore ?? Infinity, Number.MAX_SAFE_INTEGER);
  return { owner, status, order, after, upTo, limit };
}

/** Which of `INDEXES` serves a listing. Few runs are ever due, so those are sifted by status. */
export function indexFor({ owner, status, order }: Listing): (keyof Keys)[] {
  const fields: (keyof Keys)[] = owner === undefined ? [] : ["owner"];
  if (status !== undefined && order === "recency") fields.push("status");
  return [...fields, order];
}

/** A run's rank, if it passes the filters and is not ranked before the cursor. */
export function rankIn(listing: Listing, keys: Keys): number | undefined {
  const rank = keys[listing.order];
  if (rank === undefined || rank < listing.after[0] || rank > listing.upTo) return undefined;
  if (listing.owner !== undefined && keys.owner !== listing.owner) return undefined;
  return listing.status === undefined || keys.status === listing.status ? rank : undefined;
}

/** The page, from matching runs in order. One more than `limit` tells that there are more. */
export function pageOf(listing: Listing, found: readonly RunSummary[]): Page {
  const runs = found.slice(0, listing.limit);
  const last = runs.at(-1);
  if (!last || found.length === runs.length) return { runs };
  return { runs, cursor: toToken([listing.order, keysOf(last)[listing.order], last.id]) };
}

/** The page, from any runs in any order: for a store that has no index. */
export function scan(listing: Listing, summaries: Iterable<Change["summary"]>): Page {
  const found: { at: Position; run: RunSummary }[] = [];
  for (const run of summaries) {
    const rank = rankIn(listing, keysOf(run));
    if (rank === undefined || run.status === "deleted") continue;
    const at: Position = [rank, run.id];
    if (compare(at, listing.after) > 0) found.push({ at, run });
  }
  found.sort((a, b) => compare(a.at, b.at));
  return pageOf(
    listing,
    found.slice(0, listing.limit + 1).map(({ run }) => run),
  );
}

export const compare = ([rankA, idA]: Position, [rankB, idB]: Position): number =>
  rankA - rankB || Number(idA > idB) - Number(idA < idB);

function readCursor(cursor: string, expected: Listing["order"]): Position {
  const [order, rank, id] = fromToken(cursor);
  if (order === expected && Number.isFinite(rank) && typeof id === "string")
    return [Number(rank), id];
  return refuse("cursor must come from an earlier page of the same list");
}

function refuse(problem: string): never {
  throw new AskanceError("invalid_input", `Cannot list runs: ${problem}.`);
}
