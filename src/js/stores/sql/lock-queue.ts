// Waits for a locked SQLite database on timers. SQLite's own waiting would block the thread.
import { messageOf } from "../../error.js";
import { sleep } from "../../util/waiting.js";
import type { Access } from "./statement.js";

const GIVE_UP_MS = 30_000;
const LONGEST_POLL_MS = 10;
/**
 * The agent repeats a store call that failed. For this long after a failure, a call is tried only
 * once, so that the repeats do not each wait again. It must exceed the agent's longest backoff.
 */
const FAIL_FAST_MS = 5000;

/** One try at a transaction. `isRetry` is true for only one waiting call at a time. */
type Attempt<T> = (isRetry: boolean) => T;

const isLocked = (error: unknown) => messageOf(error).includes("database is locked");

/** Only the first call in the queue polls, and each call's time counts from when it was made. */
export class LockQueue {
  /** Readers have their own queue, since a lock may stop only the writers. */
  readonly #last: Record<Access, Promise<unknown>> = {
    read: Promise.resolve(),
    write: Promise.resolve(),
  };
  #gaveUp: { readonly access: Access; readonly at: number } | undefined;

  async run<T>(access: Access, attempt: Attempt<T>): Promise<T> {
    const now = Date.now();
    const failsFast = this.#gaveUp !== undefined && now - this.#gaveUp.at < FAIL_FAST_MS;
    try {
      return this.#succeed(access, attempt(false));
    } catch (error) {
      if (!isLocked(error)) throw error;
      if (failsFast) this.#giveUp(access, error);
    }
    const turn = this.#last[access].then(() => this.#poll(access, attempt, now + GIVE_UP_MS));
    this.#last[access] = turn.then(ignore, ignore);
    return turn;
  }

  async #poll<T>(access: Access, attempt: Attempt<T>, deadline: number): Promise<T> {
    // Lets other work run between the transactions of a long queue.
    await sleep(0);
    for (;;) {
      try {
        return this.#succeed(access, attempt(true));
      } catch (error) {
        if (!isLocked(error)) throw error;
        if (Date.now() >= deadline) this.#giveUp(access, error);
      }
      await sleep(Math.random() * LONGEST_POLL_MS);
    }
  }

  #succeed<T>(access: Access, result: T): T {
    // A read can succeed while the lock that stopped a write is still held.
    if (access === "write" || this.#gaveUp?.access === "read") this.#gaveUp = undefined;
    return result;
  }

  #giveUp(access: Access, error: unknown): never {
    this.#gaveUp = { access, at: Date.now() };
    throw error;
  }
}

function ignore(): void {}
