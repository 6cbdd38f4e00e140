import { AskanceError } from "../error.js";
import type { Awaitable } from "../types/json.js";
import type { Store } from "../types/store.js";
import { changeDocument, parseDocument, type RunDocument, readDocument } from "./document.js";
import { passOverUnreadable, storeFailure } from "./failure.js";
import { listingOf, scan } from "./listing.js";
import { turns } from "./turns.js";

/** The functions that `closureStore` reads and writes runs with. */
export interface StoreClosures {
  /** Returns the text that was last saved under `id`, or `null` or `undefined` if there is none. */
  load(id: string): Awaitable<string | null | undefined>;
  /**
   * Saves `json` under `id`. If other processes write too, save only if the stored revision is
   * `expected` (`null` for a new run), and otherwise return `false`. Any other result means saved.
   */
  save(id: string, json: string, revisions: { expected: number | null; revision: number }): unknown;
  /** Returns every id that was saved. Without it, the agent cannot `list` or `sweep`. */
  list?(): Awaitable<Iterable<string>>;
}

/**
 * Creates a store from your own `load` and `save` functions, which keep one JSON string per run. If
 * one of your functions throws, the agent's method rejects with `store_failed`.
 *
 * @example
 * const runs = new Map<string, string>();
 * const store = closureStore({
 *   load: (id) => runs.get(id),
 *   save: (id, json) => runs.set(id, json),
 *   list: () => runs.keys(),
 * });
 * @throws {AskanceError} `invalid_config` if `load` or `save` is not a function.
 */
export function closureStore(closures: StoreClosures): Store {
  if (typeof closures?.load !== "function" || typeof closures.save !== "function") {
    throw misuse("needs the functions load(id) and save(id, json)");
  }
  const inTurn = turns();

  async function read(id: string): Promise<RunDocument | undefined> {
    const text = await attempt("load", () => closures.load(id));
    if (text === undefined || text === null) return undefined;
    if (typeof text !== "string") {
      throw misuse(
        `needs load to give the saved string or nothing, not a value of type ${typeof text}`,
      );
    }
    const what = `The stored run ${JSON.stringify(id)}`;
    const run = parseDocument(text, what);
    // As on a file system that ignores case.
    if (run.summary.id !== id) throw new AskanceError("store_failed", `${what} has another id.`);
    return run;
  }

  return {
    load: async (id, options) => readDocument(await read(id), options?.from),

    save: (change) =>
      inTurn(change.id, async () => {
        const { id, expected, revision } = change;
        const json = changeDocument(await read(id), change);
        if (json === undefined) return false;
        const result = await attempt("save", () => closures.save(id, json, { expected, revision }));
        return result !== false;
      }),

    async list(query) {
      const listing = listingOf(query);
      const ids = await attempt("list", () => closures.list?.());
      if (typeof ids !== "object" || !ids?.[Symbol.iterator]) {
        throw misuse("cannot list runs without a function list() that gives their ids");
      }
      const summaries = [];
      for (const id of new Set(ids)) {
        const run = await read(id).catch(passOverUnreadable);
        if (run) summaries.push(run.summary);
      }
      return scan(listing, summaries);
    },
  };
}

const misuse = (problem: string) => new AskanceError("invalid_config", `closureStore ${problem}.`);

async function attempt<T>(name: string, call: () => Awaitable<T>): Promise<T> {
  try {
    return await call();
  } catch (cause) {
    throw storeFailure(`closureStore's ${name}`, cause);
  }
}
