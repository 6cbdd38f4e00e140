// One who follows a run: it hears of changes, polls for the rest, and has the run read when needed.
// Followers share their reads, but each has its own timer: in workerd a timer ends with its request.
import type { PreparedAgent } from "../runtime/agent.js";
import { busOf, type RunChange } from "../runtime/bus.js";
import { handleOf } from "../runtime/handles.js";
import { Mailbox } from "../util/mailbox.js";
import { settlesWithin, unlessAborted } from "../util/waiting.js";
import { guarded } from "../wasm/trap.js";
import { pollingOf } from "./command.js";
import { RunReader } from "./reader.js";

/** After this long, a read that another follower began may have ended with that one's request. */
const STUCK_MS = 5000;

/** A reader who is this many changes behind gets only the latest report of each call. */
const LONG_BACKLOG = 100;

/** The run may have changed. */
export const LOOK: RunChange = { saved: true };

export class Follower {
  readonly changes = new Mailbox<RunChange>();
  reader: RunReader;
  readonly #agent: PreparedAgent;
  readonly #signal: AbortSignal | undefined;
  readonly #unlisten: () => void;
  #leave: () => void;
  /** The number of the read that it has yet to see the end of. */
  #wanted: number;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #delayMs = 0;
  #idleMs = 0;

  constructor(agent: PreparedAgent, id: string, signal: AbortSignal | undefined) {
    this.#agent = agent;
    this.#signal = signal;
    this.reader = RunReader.of(agent, id);
    this.#leave = this.reader.join(this.#onRead);
    this.#wanted = this.reader.begun + 1;
    this.#unlisten = busOf(agent.store).listen(id, (change) => {
      if (change.saved) this.distrust();
      const { delta } = change;
      if (delta?.type === "tool_progress" && this.changes.length >= LONG_BACKLOG) {
        this.changes.remove(
          ({ delta: older }) =>
            older?.type === delta.type &&
            older.callId === delta.callId &&
            String(older.path) === String(delta.path),
        );
      }
      this.changes.put(change);
    });
    this.#poll(this.#wanted);
    signal?.addEventListener("abort", this.close);
    if (signal?.aborted) this.close();
  }

  readonly close = (): void => {
    this.#unlisten();
    this.#leave();
    clearTimeout(this.#timer);
    this.#signal?.removeEventListener("abort", this.close);
    this.changes.put({});
  };

  /** Makes the next `refresh` wait for a read that has not begun yet. */
  distrust(): void {
    this.#wanted = this.reader.begun + 1;
  }

  async refresh(): Promise<void> {
    for (let wanted = this.#wanted; this.reader.ended < wanted && !this.#signal?.aborted; ) {
      const { pending, log } = this.reader;
      if (!pending) await unlessAborted(this.reader.read(this.#agent), this.#signal);
      else if (!(await settlesWithin(unlessAborted(pending, this.#signal), STUCK_MS))) {
        this.#leave();
        this.reader = RunReader.of(this.#agent, log.id, this.reader);
        this.#leave = this.reader.join(this.#onRead);
        this.distrust();
        wanted = this.#wanted;
      }
    }
  }

  readonly #onRead = (): void => {
    this.changes.putOnce(LOOK);
    if (this.#idleMs <= this.#delayMs) return;
    // It may have backed off, and the run is no longer idle.
    this.#idleMs = 0;
    clearTimeout(this.#timer);
    this.#poll(this.reader.begun);
  };

  /** Asks for a read after a while, unless there has been one beyond the first `reads` by then. */
  #poll(reads: number): void {
    this.#delayMs = this.#nextDelay();
    this.#timer = setTimeout(() => {
      this.#idleMs += this.#delayMs;
      if (this.reader.begun > reads) return this.#poll(this.reader.begun);
      this.distrust();
      this.changes.putOnce(LOOK);
      this.#poll(this.#wanted);
    }, this.#delayMs);
  }

  #nextDelay(): number {
    const { wasm, spec } = this.#agent;
    const { pollMs, maxPollMs } = pollingOf(this.#agent);
    try {
      return guarded(() => handleOf(wasm, spec).pollDelay(pollMs, maxPollMs, this.#idleMs));
    } catch {
      // The engine has trapped, and the next read will replace it.
      return this.#delayMs;
    }
  }
}
