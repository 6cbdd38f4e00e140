import { AskanceError } from "../error.js";
import type { Awaitable } from "../types/json.js";
import type { Store } from "../types/store.js";
import { changeDocument, parseDocument, type RunDocument, readDocument } from "./document.js";
import { passOverUnreadable, storeFailure } from "./failure.js";
import { listingOf, scan } from "./listing.js";
import { turns } from "./turns.js";

export interface StoreClosures {
  /** The text last saved under `id`, if any. */
  load(id: string): Awaitable<string | null | undefined>;
  /**
   * Stores the text. If others write too, it must do so only while the stored revision is
   * `expected` (`null`: none), and otherwise return `false`. Any other result means saved.
   */
  save(id: string, json: string, revisions: { expected: number | null; revision: number }): unknown;
  /** Every id that was saved. Without it, the agent cannot `list` or `sweep`. */
  list?(): Awaitable<Iterable<string>>;
}

/** A store made of two functions, which keep one JSON string for each run. */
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
