// What this isolate wrote to KV lately. KV may go on giving older values for a minute or more.
import type { Keys } from "../stores/listing.js";

const REMEMBER_MS = 10 * 60_000;
/** In UTF-16 units, for all texts together. An isolate has 128 MB. */
const TEXT_BUDGET = 8_000_000;

export interface Write {
  readonly at: number;
  readonly revision: number;
  readonly keys: Keys;
  /** Dropped when over budget. The revision still shows a stale read for what it is. */
  text: string | undefined;
}

export class RecentWrites {
  /** Oldest first. */
  readonly #writes = new Map<string, Write>();

  get(key: string): Write | undefined {
    return this.all().get(key);
  }

  all(): ReadonlyMap<string, Write> {
    for (const [key, { at }] of this.#writes) {
      if (at > Date.now() - REMEMBER_MS) break;
      this.#writes.delete(key);
    }
    return this.#writes;
  }

  add(key: string, write: Write): void {
    this.#writes.delete(key);
    let room = TEXT_BUDGET - (write.text?.length ?? 0);
    for (const older of [...this.#writes.values()].reverse()) {
      room -= older.text?.length ?? 0;
      if (room < 0) older.text = undefined;
    }
    this.#writes.set(key, write);
  }
}
