import type { Json, JsonObject } from "./json.js";
import type { RunStatus, RunSummary } from "./run.js";

/** One step of a run's log: plain JSON, opaque to the store, and never changed. */
export type Entry = JsonObject;

export interface StoredRun {
  readonly revision: number;
  readonly head: string;
  readonly log: readonly Entry[];
}

/** What a deleted run leaves behind. `list` never returns it. */
export interface Tombstone {
  readonly id: string;
  readonly revision: number;
  readonly status: "deleted";
}

/** A summary as a store keeps it, whole. */
export interface StoredSummary extends RunSummary {
  readonly index?: {
    /** What `find` goes by. A key may come with several ranks. */
    readonly keys: readonly (readonly [key: string, rank: number])[];
    readonly firstDecisionAt?: number;
  };
}

export interface Change {
  readonly id: string;
  /** The revision that must be stored now; `null` if there must be none. */
  readonly expected: number | null;
  readonly revision: number;
  readonly head: string;
  readonly append: readonly Entry[];
  /** Drop the stored log before appending. */
  readonly replace?: true;
  readonly summary: StoredSummary | Tombstone;
}

export interface StoreQuery {
  /** Without it, every owner's runs. */
  readonly owner?: string | undefined;
  readonly status?: RunStatus | undefined;
  /** Only runs whose `wakeAt` is this time or earlier. */
  readonly dueBefore?: number | undefined;
  /** Only runs with one of these names; `null` is for none. A store may ignore this and the next two. */
  readonly names?: readonly (string | null)[] | undefined;
  /** Only runs with a pending request. */
  readonly pending?: true | undefined;
  /** Only runs whose `createdAt` is earlier. */
  readonly createdBefore?: number | undefined;
  /** Default 50. */
  readonly limit?: number | undefined;
  readonly cursor?: string | undefined;
}

export interface FindQuery {
  readonly key: string;
  /** The first rank and run id to give. */
  readonly from: readonly [rank: number, id: string];
  readonly limit: number;
}

export interface Found {
  readonly rank: number;
  readonly run: StoredSummary;
}

export interface Page {
  readonly runs: readonly RunSummary[];
  /** Present if there are more. */
  readonly cursor?: string;
}

/** How the tabs or workers that share a store reach each other. All of it only saves time. */
export interface Peers {
  /** Sends a message to the others, but not back to this object's own listeners. */
  post(message: Json): void;
  /** Returns a function that stops listening. */
  listen(listener: (message: Json) => void): () => void;
  /** Holds `name` until the returned function is called, or this tab is gone. */
  hold?(name: string): Promise<() => void>;
  isHeld?(name: string): Promise<boolean>;
}

export interface Store {
  /** The run, with its entries from index `from` (default 0), read at one revision. */
  load(id: string, options?: { readonly from?: number }): Promise<StoredRun | undefined>;
  /** Atomic. Returns `false`, changing nothing, unless the stored revision is `expected`. */
  save(change: Change): Promise<boolean>;
  /** Newest `createdAt` first; with `dueBefore`, earliest `wakeAt` first. Ties go by id. */
  list(query: StoreQuery): Promise<Page>;
  /** The runs with this among their `index.keys`, by rank and then id. Without it, `list` is scanned. */
  find?(query: FindQuery): Promise<readonly Found[]>;
  /** Without it, other processes' changes are found by polling. */
  readonly peers?: Peers;
  /** For a store that charges for reads: polling an idle run slows down to this interval. */
  readonly maxPollMs?: number;
}
