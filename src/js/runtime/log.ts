// A run's log, as far as it has been read. It stays on this side, so that the cost of a step does
// not grow with history. What is handed out of it is frozen.
import type { Message } from "../types/model.js";
import type { InputRequest } from "../types/request.js";
import type { Run } from "../types/run.js";
import type { Change, Entry, Store } from "../types/store.js";
import { freeze, isObject } from "../util/plain.js";
import type { LogEntry, LogRecord, View } from "./entry.js";
import { type JsonText, parse } from "./json-text.js";
import type { Event } from "./protocol.js";

const ROOT = "";

/** Enough to read it without throwing. */
const isEntry = (entry: unknown): boolean =>
  isObject(entry) &&
  Array.isArray(entry.records) &&
  Array.from(entry.records).every(isObject) &&
  [entry.tickets, entry.parked].every((list) => list === undefined || Array.isArray(list));

/** A store's reply. Calling it brings the log up to date, so a late one can be dropped unseen. */
export type DeferredEvent = () => Event;

export class Log {
  readonly id: string;
  readonly #store: Store;
  #entries: Entry[] = [];
  #index = new Index();
  #contents = new Contents();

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

  get length(): number {
    return this.#entries.length;
  }

  async load(from: number, known: number | undefined): Promise<DeferredEvent> {
    const run = await this.#store.load(this.id, { from });
    if (run && (typeof run.head !== "string" || !Array.isArray(run.log))) {
      throw new TypeError("load must return { revision, head, log } or undefined");
    }
    return () => {
      if (run && run.revision === known) return "unchanged";
      if (!run || from === 0) this.#clear();
      for (const entry of run?.log ?? []) {
        // The session then finds the log shorter than its head says, or the head of a later format.
        if (!isEntry(entry)) break;
        this.#entries.push(entry);
      }
      return { loaded: run ? [Number(run.revision), run.head] : undefined };
    };
  }

  async save(change: Change): Promise<DeferredEvent> {
    const saved = await this.#store.save(change);
    if (typeof saved !== "boolean") throw new TypeError("save must return true or false");
    return () => {
      if (saved && change.replace) this.#clear();
      if (saved) for (const entry of change.append) this.#entries.push(entry);
      return { saved };
    };
  }

  entryId(index: number): string | undefined {
    return textOrNothing(this.entries[index]?.id);
  }

  findEntry(id: string): number | undefined {
    return this.#index.of(this.entries).places.get(id);
  }

  findKey(key: string): number | undefined {
    return this.#index.of(this.entries).keys.get(key);
  }

  parked(number: number): string | undefined {
    return textOrNothing(this.#index.of(this.entries).parked[number]);
  }

  /** A sub-agent's transcript, or the root's. */
  messages(thread?: string): readonly Message[] {
    return this.#contents.of(this.entries).threads.get(thread ?? ROOT) ?? [];
  }

  messageJson(thread: string | undefined, index: number): string | undefined {
    return JSON.stringify(this.messages(thread)[index]);
  }

  /** A record, counting from the one that follows the root's first so many messages. */
  recordJson(afterMessages: number, offset: number): string | undefined {
    const { records, places } = this.#contents.of(this.entries);
    return JSON.stringify(records[(places[afterMessages - 1] ?? -1) + 1 + offset]);
  }

  settled(id: string): InputRequest | undefined {
    return this.#contents.of(this.entries).settled.get(id);
  }

  settledJson(id: string): string | undefined {
    return JSON.stringify(this.settled(id));
  }

  /** The whole run, from the machine's view of its head. */
  run(view: JsonText<View>): Run<unknown> {
    const run = parse(view);
    for (const member of Object.values(run)) freeze(member);
    const messages = Object.freeze(this.messages().slice());
    const settled = Object.freeze([...this.#contents.settled.values()]);
    return Object.freeze(Object.assign(run, { messages, settled }));
  }

  #clear(): void {
    this.#entries = [];
    this.#index = new Index();
    this.#contents = new Contents();
  }
}

const textOrNothing = (value: unknown) => (typeof value === "string" ? value : undefined);

/** What the session looks up. It is gathered only when asked for, and each entry only once. */
class Index {
  readonly places = new Map<string, number>();
  readonly keys = new Map<string, number>();
  readonly parked: string[] = [];
  #read = 0;

  of(entries: readonly LogEntry[]): this {
    for (; this.#read < entries.length; this.#read++) {
      const { id, key, tickets = [], parked = [] } = entries[this.#read] as LogEntry;
      for (const name of [id, ...tickets]) this.places.set(name, this.#read);
      if (key) this.keys.set(key, this.#read);
      for (const call of parked) this.parked.push(call);
    }
    return this;
  }
}

/** The same for what a run shows. */
class Contents {
  readonly threads = new Map<string, Message[]>();
  readonly settled = new Map<string, InputRequest>();
  readonly records: LogRecord[] = [];
  /** Where each of the root's messages is among the records. */
  readonly places: number[] = [];
  #read = 0;

  of(entries: readonly LogEntry[]): this {
    for (; this.#read < entries.length; this.#read++) {
      for (const record of (entries[this.#read] as LogEntry).records) this.#take(record);
    }
    return this;
  }

  #take(record: LogRecord): void {
    const { message, child, settled, rewound } = record;
    const place = this.records.push(record) - 1;
    if (message) {
      this.#append(ROOT, message);
      this.places.push(place);
    } else if (child) this.#append(child.thread, child.message);
    else if (settled) this.settled.set(settled.id, freeze(settled));
    else if (typeof rewound === "number") {
      this.threads.get(ROOT)?.splice(rewound);
      this.places.splice(rewound);
    }
  }

  #append(thread: string, message: Message): void {
    const messages = this.threads.get(thread);
    if (messages) messages.push(freeze(message));
    else this.threads.set(thread, [freeze(message)]);
  }
}
