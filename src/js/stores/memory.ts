import type { Change, Entry, Store } from "../types/store.js";
import { listingOf, scan } from "./listing.js";

interface Kept {
  readonly revision: number;
  readonly head: string;
  readonly summary: Change["summary"];
  readonly log: Entry[];
}

/** Keeps runs for as long as the process lives. Entries never change, so they are not copied. */
export function memoryStore(): Store {
  const runs = new Map<string, Kept>();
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
      return true;
    },

    async list(query) {
      return scan(
        listingOf(query),
        Array.from(runs.values(), (run) => run.summary),
      );
    },
  };
}
