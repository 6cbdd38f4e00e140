// A run's log, as far as it has been read. It stays on this side, so that the cost of a step does
// not grow with history. What is handed out of it is frozen.
import type { Message } from "../types/model.js";
import type { InputRequest } from "../types/request.js";
import type { Run } from "../types/run.js";
import type { Change, Entry, Store } from "../types/store.js";
import { freeze, isObject } from "./plain.js";

/** One of these keys, as `Record` in src/run/entry.rs writes it. */
export interface LogRecord {
  readonly message?: Message;
  readonly child?: {
    readonly thread: string;
    readonly path: readonly string[];
    readonly message: Message;
  };
  readonly opened?: string;
  readonly settled?: InputRequest;
  readonly started?: object;
  readonly finished?: object;
  readonly late?: object;
  readonly compacted?: object;
  readonly status?: string;
}

export interface LogEntry {
  readonly id: string;
  readonly at: number;
  readonly key?: string;
  readonly records: readonly LogRecord[];
}

const ROOT = "";

/** Enough to read it without throwing. */
const isEntry = (entry: unknown): boolean =>
  isObject(entry) && Array.isArray(entry.records) && Array.from(entry.records).every(isObject);

export class Log {
  readonly id: string;
  readonly #store: Store;
  #revision: number | null = null;
  #entries: Entry[] = [];
  /** Gathered from the first `#gathered` entries, and only when asked for. */
  #threads = new Map<string, Message[]>();
  #settled = new Map<string, InputRequest>();
  #gathered = 0;

  constructor(store: Store, id: string) {
    this.#store = store;
    this.id = id;
  }

  get stored(): readonly Entry[] {
    return this.#entries;
  }

  get entries(): readonly LogEntry[] {
    return this.#entries as unknown as LogEntry[];
  }

  /** Reads what is new, and returns the head. */
  async load(): Promise<string | null> {
    const known = this.#entries.length;
    // One entry is read again, to tell a log that grew from one that was replaced.
    const run = await this.#store.load(this.id, { from: Math.max(known - 1, 0) });
    if (run && (typeof run.head !== "string" || !Array.isArray(run.log))) {
      throw new TypeError("load must return { revision, head, log } or undefined");
    }
    if (known > 0 && run?.log[0]?.id !== this.#entries.at(-1)?.id) {
      this.#clear();
      if (run) return this.load();
    }
    this.#revision = run?.revision ?? null;
    for (const entry of run?.log.slice(known > 0 ? 1 : 0) ?? []) {
      // The machine then finds the log shorter than its head says, or the head of a later format.
      if (!isEntry(entry)) break;
      this.#entries.push(entry);
    }
    return run?.head ?? null;
  }

  /** Saves over the revision that was last loaded or saved, unless the store has another. */
  async save(head: string, append: readonly Entry[], summary: Change["summary"]): Promise<boolean> {
    const { revision, status } = summary;
    const change: Change = {
      id: this.id,
      expected: this.#revision,
      revision,
      head,
      append,
      summary,
    };
    const isSaved = await this.#store.save(
      status === "deleted" ? { ...change, replace: true } : change,
    );
    if (typeof isSaved !== "boolean") throw new TypeError("save must return true or false");
    if (isSaved) {
      if (status === "deleted") this.#clear();
      this.#revision = revision;
      for (const entry of append) this.#entries.push(entry);
    }
    return isSaved;
  }

  /** A sub-agent's transcript, or the root's. */
  messages(thread?: string): readonly Message[] {
    this.#gather();
    return this.#threads.get(thread ?? ROOT) ?? [];
  }

  settled(id: string): InputRequest | undefined {
    this.#gather();
    return this.#settled.get(id);
  }

  /** The whole run, from the machine's view of its head. */
  run(view: string): Run<unknown> {
    const run = JSON.parse(view);
    for (const key in run) freeze(run[key]);
    run.messages = Object.freeze(this.messages().slice());
    run.settled = Object.freeze([...this.#settled.values()]);
    return Object.freeze(run);
  }

  #gather(): void {
    for (; this.#gathered < this.#entries.length; this.#gathered++) {
      const { records } = this.entries[this.#gathered] as LogEntry;
      for (const { message, child, settled } of records) {
        if (message) this.#thread(ROOT).push(freeze(message));
        else if (child) this.#thread(child.thread).push(freeze(child.message));
        else if (settled) this.#settled.set(settled.id, freeze(settled));
      }
    }
  }

  #thread(id: string): Message[] {
    let messages = this.#threads.get(id);
    if (!messages) {
      messages = [];
      this.#threads.set(id, messages);
    }
    return messages;
  }

  #clear(): void {
    this.#entries = [];
    this.#threads = new Map();
    this.#settled = new Map();
    this.#gathered = 0;
  }
}
