// Reads a run again and again for all who follow it in this process, each time only what is new.
import type { PreparedAgent } from "../runtime/agent.js";
import { Log } from "../runtime/log.js";
import type { Run } from "../types/run.js";
import type { Store } from "../types/store.js";
import { wasm } from "../wasm/index.js";
import { serve } from "./command.js";
import { ownFilters } from "./list.js";

const readers = new WeakMap<Store, Map<string, RunReader>>();

export class RunReader {
  readonly log: Log;
  run: Run<unknown> | undefined;
  /** How many of the log's entries `run` stands on. */
  entries = 0;
  /** Why the last read failed, if it did. */
  error: Error | undefined;
  /** How many reads have begun, and how many have ended. */
  begun = 0;
  ended = 0;
  pending: Promise<void> | undefined;
  readonly #listeners = new Set<() => void>();
  readonly #unregister: () => void;
  #view: string | undefined;

  /** The reader that others use already, unless that is `stuck`. */
  static of(agent: PreparedAgent, id: string, stuck?: RunReader): RunReader {
    const { store } = agent;
    const ofStore = readers.get(store) ?? new Map<string, RunReader>();
    readers.set(store, ofStore);
    const key = JSON.stringify([ownFilters(agent), id]);
    const known = ofStore.get(key);
    if (known && known !== stuck) return known;
    const reader: RunReader = new RunReader(new Log(store, id), () => {
      if (ofStore.get(key) === reader) ofStore.delete(key);
    });
    ofStore.set(key, reader);
    return reader;
  }

  private constructor(log: Log, unregister: () => void) {
    this.log = log;
    this.#unregister = unregister;
  }

  /** `listener` hears when a read finds something else. Returns a function that stops it. */
  join(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => {
      if (this.#listeners.delete(listener) && this.#listeners.size === 0) this.#unregister();
    };
  }

  /** Begins a read. None may be pending. It never rejects. */
  read(agent: PreparedAgent): Promise<void> {
    this.begun++;
    this.pending = this.#read(agent);
    return this.pending;
  }

  async #read(agent: PreparedAgent): Promise<void> {
    const { run, error } = this;
    try {
      await wasm();
      const { run: view } = await serve(agent, this.log, { verb: "get" });
      if (view !== this.#view) this.run = view === undefined ? undefined : this.log.run(view);
      [this.#view, this.entries, this.error] = [view, this.log.length, undefined];
    } catch (thrown) {
      this.error ??= thrown as Error;
    }
    [this.pending, this.ended] = [undefined, this.begun];
    if (run !== this.run || error !== this.error)
      for (const listener of this.#listeners) listener();
  }
}
