// What `list` means, for every store: the filters, the two orders and the cursor.
import { AskanceError } from "../error.js";
import type { RunSummary } from "../types/run.js";
import type { Change, Found, Page, StoreQuery } from "../types/store.js";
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
  /** `NO_NAME` if its agent has none. */
  readonly name?: string | undefined;
  /** Present only while a request is pending, so that its indexes hold no other runs. */
  readonly pending?: 1 | undefined;
  /** Minus `createdAt`, so that both orders ascend. */
  readonly recency?: number | undefined;
  readonly wake?: number | undefined;
}

/** No agent can have this name. Unlike `null`, it can be a key of an index. */
const NO_NAME = "";

export function keysOf(summary: Change["summary"]): Keys {
  if (summary.status === "deleted") return {};
  const { owner, status, name = NO_NAME, createdAt, wakeAt } = summary;
  const pending = summary.pending?.length > 0 ? 1 : undefined;
  return { owner, status, name, pending, recency: 0 - createdAt, wake: wakeAt };
}

/** What `find` gives a run for: its keys, each with a rank. */
export const filingsOf = (summary: Change["summary"]) =>
  (summary.status !== "deleted" && summary.index?.keys) || [];

/** The fields of each index, before the id that breaks ties. Stored: add, but never change. */
export const INDEXES: readonly (readonly (keyof Keys)[])[] = [
  ["recency"],
  ["status", "recency"],
  ["owner", "recency"],
  ["owner", "status", "recency"],
  ["wake"],
  ["owner", "wake"],
  ["name", "recency"],
  ["name", "status", "recency"],
  ["pending", "recency"],
  ["owner", "pending", "recency"],
];

export type Position = readonly [rank: number, id: string];

export const FIRST: Position = [Number.MIN_SAFE_INTEGER, ""];

/** A query, checked: the runs past `after` whose rank in `order` is at most `upTo`. */
export interface Listing {
  readonly owner: string | undefined;
  readonly status: string | undefined;
  /** As in `Keys`, and each once. */
  readonly names: readonly string[] | undefined;
  readonly pending: 1 | undefined;
  readonly createdBefore: number | undefined;
  readonly order: "recency" | "wake";
  readonly after: Position;
  readonly upTo: number;
  readonly limit: number;
}

export function listingOf(query: StoreQuery = {}): Listing {
  const {
    owner,
    status,
    dueBefore,
    names,
    pending,
    createdBefore,
    limit = PAGE_SIZE,
    cursor,
  } = query;
  if (!Number.isSafeInteger(limit) || limit < 1) refuse("limit must be a whole number from 1 up");
  for (const [field, time] of Object.entries({ dueBefore, createdBefore })) {
    if (time !== undefined && (typeof time !== "number" || Number.isNaN(time))) {
      refuse(`${field} must be a time in milliseconds`);
    }
  }
  if (names !== undefined && !names?.every?.((name) => name === null || typeof name === "string")) {
    refuse("names must be a list of strings and null");
  }
  if (pending !== undefined && pending !== true) refuse("pending must be true, or be left out");
  if (owner !== undefined && typeof owner !== "string") refuse("owner must be a string");
  if (status !== undefined && typeof status !== "string") refuse("status must be a string");

  const order = dueBefore === undefined ? "recency" : "wake";
  const before = createdBefore === undefined ? undefined : finite(createdBefore);
  // Runs that are too new come first in this order, so the search starts past them.
  const start: Position = order === "recency" && before !== undefined ? [0 - before, ""] : FIRST;
  return {
    owner,
    status,
    names: names && [...new Set(names.map((name) => name ?? NO_NAME))],
    pending: pending && 1,
    createdBefore: before,
    order,
    after: cursor ? readCursor(cursor, order) : start,
    upTo: finite(dueBefore ?? Infinity),
    limit,
  };
}

const finite = (time: number) =>
  Math.max(Number.MIN_SAFE_INTEGER, Math.min(time, Number.MAX_SAFE_INTEGER));

/**
 * Which of `INDEXES` serves a listing. Few of a store's runs are due, pending or one owner's, so
 * those are sifted by the filters that their index lacks.
 */
export function indexFor({ owner, status, names, pending, order }: Listing): (keyof Keys)[] {
  const fields: (keyof Keys)[] = owner === undefined ? [] : ["owner"];
  if (order === "wake") return [...fields, order];
  if (pending) return [...fields, "pending", order];
  if (names && owner === undefined) fields.push("name");
  if (status !== undefined) fields.push("status");
  return [...fields, order];
}

/** A run's rank, if it passes the filters and is not ranked before the cursor. */
export function rankIn(listing: Listing, keys: Keys): number | undefined {
  const rank = keys[listing.order];
  if (rank === undefined || rank < listing.after[0] || rank > listing.upTo) return undefined;
  const { owner, status, names, pending, createdBefore } = listing;
  const isMatch =
    (owner === undefined || keys.owner === owner) &&
    (status === undefined || keys.status === status) &&
    (names === undefined || names.includes(keys.name ?? NO_NAME)) &&
    (!pending || keys.pending) &&
    (createdBefore === undefined || (keys.recency ?? 0) > -createdBefore);
  return isMatch ? rank : undefined;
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

export const positionOf = ({ rank, run }: Found): Position => [rank, run.id];

/** The order of `find`. */
export const inOrder = (a: Found, b: Found): number => compare(positionOf(a), positionOf(b));

function readCursor(cursor: string, expected: Listing["order"]): Position {
  const [order, rank, id] = fromToken(cursor);
  if (order === expected && Number.isFinite(rank) && typeof id === "string")
    return [Number(rank), id];
  return refuse("cursor must come from an earlier page of the same list");
}

function refuse(problem: string): never {
  throw new AskanceError("invalid_input", `Cannot list runs: ${problem}.`);
}
