import type { Change, Entry, Found, Store, StoredSummary } from "../types/store.js";
import { compare, filingsOf, inOrder, keysOf, listingOf, scan } from "./listing.js";

interface Kept {
  readonly revision: number;
  readonly head: string;
  readonly summary: Change["summary"];
  readonly log: Entry[];
}

/**
 * Creates a store that keeps runs in memory, until the process ends. It is the default store.
 *
 * @example
 * const store = memoryStore();
 * const agent = createAgent({ model, tools, store });
 */
export function memoryStore(): Store {
  const runs = new Map<string, Kept>();
  const [byKey, byName, byPending] = [new Groups(), new Groups(), new Groups()];

  function index(summary: Change["summary"], action: "add" | "remove"): void {
    if (summary.status === "deleted") return;
    const { name, pending } = keysOf(summary);
    byName[action](name, summary);
    if (pending) byPending[action](pending, summary);
    for (const [key] of filingsOf(summary)) byKey[action](key, summary);
  }

  return {
    async load(id, options) {
      const run = runs.get(id);
      return run && { revision: run.revision, head: run.head, log: run.log.slice(options?.from) };
    },

    async save({ id, expected, revision, head, append, replace, summary }) {
      const stored = runs.get(id);
      if ((stored?.revision ?? null) !== expected) return false;
      const log = stored && !replace ? stored.log : [];
      for (const entry of append) log.push(entry);
      runs.set(id, { revision, head, summary, log });
      if (stored) index(stored.summary, "remove");
      index(summary, "add");
      return true;
    },

    async list(query) {
      const listing = listingOf(query);
      const { pending, names } = listing;
      return scan(listing, pending ? byPending.in([pending]) : byName.in(names));
    },

    async find({ key, from, limit }) {
      const found: Found[] = [];
      for (const run of byKey.in([key])) {
        for (const [filed, rank] of filingsOf(run)) {
          if (filed === key && compare([rank, run.id], from) >= 0) found.push({ rank, run });
        }
      }
      return found.sort(inOrder).slice(0, limit);
    },
  };
}

/** Summaries, in groups that each have a label. */
class Groups {
  readonly #groups = new Map<unknown, Set<StoredSummary>>();

  add(label: unknown, summary: StoredSummary): void {
    this.#groups.set(label, (this.#groups.get(label) ?? new Set<StoredSummary>()).add(summary));
  }

  remove(label: unknown, summary: StoredSummary): void {
    const group = this.#groups.get(label);
    if (group?.delete(summary) && group.size === 0) this.#groups.delete(label);
  }

  *in(labels: Iterable<unknown> = this.#groups.keys()): Iterable<StoredSummary> {
    for (const label of labels) yield* this.#groups.get(label) ?? [];
  }
}
