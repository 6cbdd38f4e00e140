// Tells those who use one store, in this process and in other tabs, that a run has changed.
// It only saves time: the store is the truth, and everyone also polls.
import type { Json } from "../types/json.js";
import type { Draft, RunEvent, ToolProgress, ToolProgressEvent } from "../types/run.js";
import type { Store } from "../types/store.js";
import { freeze, isObject } from "../util/plain.js";

/** Other tabs get the whole draft, so that one opened late has it all; hence not at every token. */
const DRAFT_INTERVAL_MS = 50;

export interface RunChange {
  /** The run was saved. */
  readonly saved?: boolean;
  /** How long its log was at the time. Another tab tells it only with progress. */
  readonly entries?: number;
  readonly delta?: RunEvent;
}

type Listener = (change: RunChange) => void;

const buses = new WeakMap<Store, Bus>();

export function busOf(store: Store): Bus {
  const bus = buses.get(store) ?? new Bus(store);
  buses.set(store, bus);
  return bus;
}

export class Bus {
  readonly #store: Store;
  readonly #listeners = new Map<string, Set<Listener>>();
  readonly #drafts = new Map<string, Draft>();
  /** For each run that has listeners, the latest report of each running call, by its ticket. */
  readonly #progress = new Map<string, Map<string, ToolProgress>>();
  readonly #unsent = new Set<string>();
  #stopListening: (() => void) | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  listen(id: string, listener: Listener): () => void {
    const listeners = this.#listeners.get(id) ?? new Set();
    this.#listeners.set(id, listeners.add(listener));
    this.#stopListening ??= this.#store.peers?.listen((message) => this.#onMessage(message));
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) {
        this.#listeners.delete(id);
        this.#progress.delete(id);
      }
      if (this.#listeners.size > 0) return;
      this.#stopListening?.();
      this.#stopListening = undefined;
    };
  }

  draft(id: string): Draft | undefined {
    return this.#drafts.get(id);
  }

  progress(id: string): ToolProgress[] {
    return [...(this.#progress.get(id)?.values() ?? [])];
  }

  /** With `endsDraft`, the draft goes in the same breath as the message that it became. */
  saved(id: string, entries: number, endsDraft: boolean, except: Listener): void {
    if (endsDraft) this.#drafts.delete(id);
    this.#emit(id, { saved: true, entries }, except);
    this.#post(endsDraft ? { id, saved: true, draft: null } : { id, saved: true });
  }

  /** Only the root's deltas make the run's draft. */
  wrote(delta: RunEvent, entries: number, draft: Draft | undefined): void {
    const id = delta.runId;
    if (!delta.path) this.#setDraft(id, draft);
    this.#emit(id, { delta, entries });
    if (!this.#store.peers || delta.path || this.#unsent.has(id)) return;
    this.#unsent.add(id);
    setTimeout(() => {
      this.#unsent.delete(id);
      const now = this.#drafts.get(id);
      this.#post({ id, draft: now ? { ...now } : null });
    }, DRAFT_INTERVAL_MS);
  }

  /** Without `event`, the call with this ticket has ended. */
  progressed(
    id: string,
    ticket: string,
    entries: number,
    event: ToolProgressEvent | undefined,
  ): void {
    this.#setProgress(id, ticket, entries, event);
    this.#post({ id, ticket, entries, event: (event as Json | undefined) ?? null });
  }

  #setProgress(
    id: string,
    ticket: string,
    entries: number,
    event: ToolProgressEvent | undefined,
  ): void {
    if (!this.#listeners.has(id)) return;
    const calls = this.#progress.get(id) ?? new Map<string, ToolProgress>();
    this.#progress.set(id, calls);
    if (event) {
      const { type: _type, runId: _runId, ...progress } = event;
      calls.set(ticket, Object.freeze(progress));
    } else calls.delete(ticket);
    this.#emit(id, event ? { delta: event, entries } : { entries });
  }

  #onMessage(message: unknown): void {
    if (!isObject(message) || typeof message.id !== "string") return;
    const { id, draft, saved, ticket, entries, event } = message;
    if (typeof ticket === "string") {
      this.#setProgress(
        id,
        ticket,
        Number(entries),
        freeze(event as ToolProgressEvent) ?? undefined,
      );
      return;
    }
    if (draft === null || (draft && this.#listeners.has(id)))
      this.#setDraft(id, (draft as Draft) ?? undefined);
    this.#emit(id, { saved: saved === true });
  }

  #setDraft(id: string, draft: Draft | undefined): void {
    if (draft) this.#drafts.set(id, Object.freeze(draft));
    else this.#drafts.delete(id);
  }

  #emit(id: string, change: RunChange, except?: Listener): void {
    for (const listener of this.#listeners.get(id) ?? []) if (listener !== except) listener(change);
  }

  #post(message: Json): void {
    try {
      this.#store.peers?.post(message);
    } catch {
      // The others will poll.
    }
  }
}
