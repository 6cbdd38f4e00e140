import type { Json, JsonObject } from "./json.js";
import type { RunStatus, RunSummary } from "./run.js";

/** One entry of a run's log. A store keeps it as plain JSON, and never needs to look inside. */
export type Entry = JsonObject;

/** What `store.load` returns: the run's last saved `revision` and `head`, and its log entries. */
export interface StoredRun {
  readonly revision: number;
  readonly head: string;
  readonly log: readonly Entry[];
}

/** The summary that is saved in place of a deleted run's. `store.list` must never return it. */
export interface Tombstone {
  readonly id: string;
  readonly revision: number;
  readonly status: "deleted";
}

/** A run's summary with its index keys. A store must save and return the whole object. */
export interface StoredSummary extends RunSummary {
  readonly index?: {
    /** The keys that `store.find` looks the run up by. A key may appear with several ranks. */
    readonly keys: readonly (readonly [key: string, rank: number])[];
    readonly firstDecisionAt?: number;
  };
}

/** The argument of `store.save`: one atomic write to one run. */
export interface Change {
  readonly id: string;
  /** The revision that the store must hold for the write to happen, or `null` for a new run. */
  readonly expected: number | null;
  readonly revision: number;
  /** The run's new state, as opaque text. It replaces the stored head. */
  readonly head: string;
  /** The entries to add to the end of the run's log. */
  readonly append: readonly Entry[];
  /** Drop the stored log before appending. */
  readonly replace?: true;
  /** What `list` and `find` return for this run from now on. */
  readonly summary: StoredSummary | Tombstone;
}

/** The argument of `store.list`: filters and paging. */
export interface StoreQuery {
  /** Only this owner's runs. Default: every owner's runs. */
  readonly owner?: string | undefined;
  /** Only runs with this status. */
  readonly status?: RunStatus | undefined;
  /** Only runs whose `wakeAt` is this time or earlier. */
  readonly dueBefore?: number | undefined;
  /** Only runs with one of these names. `null` means no name. A store may ignore this filter. */
  readonly names?: readonly (string | null)[] | undefined;
  /** Only runs with a pending request. A store may ignore this filter. */
  readonly pending?: true | undefined;
  /** Only runs whose `createdAt` is before this time. A store may ignore this filter. */
  readonly createdBefore?: number | undefined;
  /** The most runs in one page. Default 50. */
  readonly limit?: number | undefined;
  /** The `cursor` of the previous page, to get the next page. */
  readonly cursor?: string | undefined;
}

/** The argument of `store.find`. */
export interface FindQuery {
  /** The key to look for in each summary's `index.keys`. */
  readonly key: string;
  /** The rank and run id to start from, inclusive. */
  readonly from: readonly [rank: number, id: string];
  /** The most results to return. */
  readonly limit: number;
}

/** One result of `store.find`: a run's summary, and the rank that it has under the key. */
export interface Found {
  readonly rank: number;
  readonly run: StoredSummary;
}

/** One page of run summaries, as `list` returns it. */
export interface Page {
  readonly runs: readonly RunSummary[];
  /** Present if there are more runs. Pass it to `list` to get the next page. */
  readonly cursor?: string;
}

/**
 * Lets the tabs or processes that share a store message each other, so that they see changes
 * without waiting to poll. A lost message never harms a run.
 */
export interface Peers {
  /** Sends a message to the others, but not back to this object's own listeners. */
  post(message: Json): void;
  /** Returns a function that stops listening. */
  listen(listener: (message: Json) => void): () => void;
  /** Holds a lock called `name` until the returned function is called, or this tab closes. */
  hold?(name: string): Promise<() => void>;
  /** Returns whether any tab holds the lock called `name`. */
  isHeld?(name: string): Promise<boolean>;
}

/**
 * Where an agent saves its runs. Use a built-in store such as `sqliteStore`, or implement this
 * interface and test it with `storeSuite` from "askance/testing".
 */
export interface Store {
  /**
   * Reads a run at a single revision, with its log entries from index `from` (default 0). Returns
   * `undefined` if there is no such run.
   */
  load(id: string, options?: { readonly from?: number }): Promise<StoredRun | undefined>;
  /**
   * Writes a change atomically, and returns `true`. If the stored revision is not
   * `change.expected`, it must change nothing and return `false`.
   */
  save(change: Change): Promise<boolean>;
  /**
   * Returns a page of summaries, newest `createdAt` first. With `dueBefore`, the earliest `wakeAt`
   * comes first. Ties are ordered by id.
   */
  list(query: StoreQuery): Promise<Page>;
  /**
   * Returns the runs that have `key` in their `index.keys`, ordered by rank and then by id. If a
   * store has no `find`, `inbox` and `decisions` scan `list` instead.
   */
  find?(query: FindQuery): Promise<readonly Found[]>;
  /** Tells other processes of changes as they happen. Without it, they poll the store. */
  readonly peers?: Peers;
  /** For a store that charges for reads: polling of an idle run slows down to this interval. */
  readonly maxPollMs?: number;
}
