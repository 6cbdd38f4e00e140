// The runs that are filed under some keys: see src/run/index.rs.
import type { PreparedAgent } from "../runtime/agent.js";
import { storeFailure } from "../stores/failure.js";
import { compare, inOrder, type Position, passes, positionOf } from "../stores/listing.js";
import type { Found, Store, StoreQuery } from "../types/store.js";
import { allRuns, ownFilters } from "./list.js";

export interface Search {
  readonly keys: readonly string[];
  readonly from: Position;
  /** How many to ask the store for at a time. */
  readonly batch: number;
  /** Narrows the scan of a store that has no `find`. */
  readonly among?: StoreQuery;
}

/** In order of rank and id, and each of those once. */
export async function* find(agent: PreparedAgent, search: Search): AsyncGenerator<Found> {
  const { store } = agent;
  const own = ownFilters(agent);
  const sources = store.find
    ? [...new Set(search.keys)].map((key) => filedUnder(store, key, search))
    : [scanned(agent, search)];
  let last: Found | undefined;
  for await (const found of merged(sources)) {
    if (!(last && inOrder(last, found) === 0) && passes(own, found.run)) yield found;
    last = found;
  }
}

async function* filedUnder(store: Store, key: string, search: Search): AsyncGenerator<Found> {
  // Each batch begins with the last one's end.
  const limit = search.batch + 1;
  for (let { from } = search; ; ) {
    const batch = await (async () => [
      ...((await store.find?.({ key, from, limit })) ?? []),
    ])().catch((cause) => Promise.reject(storeFailure("The store", cause)));
    yield* batch;
    const last = batch.at(limit - 1);
    if (!last) return;
    from = positionOf(last);
  }
}

async function* scanned(agent: PreparedAgent, { keys, from, among }: Search) {
  const all: Found[] = [];
  for await (const run of allRuns(agent, { ...among, limit: 1000 })) {
    for (const [key, rank] of run.index?.keys ?? []) {
      if (keys.includes(key) && compare([rank, run.id], from) >= 0) all.push({ rank, run });
    }
  }
  yield* all.sort(inOrder);
}

async function* merged(sources: readonly AsyncGenerator<Found>[]): AsyncGenerator<Found> {
  const advance = async (source: AsyncGenerator<Found>) => {
    const { done, value } = await source.next();
    return done ? [] : [{ source, found: value }];
  };
  const heads = (await Promise.all(sources.map(advance))).flat();
  for (;;) {
    const first = heads.sort((a, b) => inOrder(a.found, b.found)).shift();
    if (!first) return;
    yield first.found;
    heads.push(...(await advance(first.source)));
  }
}
