// What the sessions of this process on one store know of each other, and the store does not.
import type { Store } from "../types/store.js";
import { sleep } from "../util/waiting.js";

/** Work without a result only saves time, so a long outage does not pile it up. */
const MOST_DROPPABLE = 1000;
/** A drive whose timer is this late has none any more, as when workerd has cancelled its request. */
const LATENESS_MS = 60_000;

const memories = new WeakMap<Store, ProcessMemory>();

export function memoryOf(store: Store): ProcessMemory {
  const memory = memories.get(store) ?? new ProcessMemory();
  memories.set(store, memory);
  return memory;
}

export class ProcessMemory {
  /** By token, when each drive last showed a sign of life. */
  readonly drives = new Map<string, number>();
  /** By run and by name: see src/session/unsaved.rs. */
  readonly #kept = new Map<string, Map<string, string>>();
  /** By name, the run. The oldest comes first. */
  readonly #droppable = new Map<string, string>();

  async isDriving(token: string): Promise<boolean> {
    const isRecent = () => Date.now() - (this.drives.get(token) ?? -Infinity) < LATENESS_MS;
    // After the event loop has stood still, the drive's own timer comes before this one.
    if (this.drives.has(token) && !isRecent()) await sleep(0);
    return isRecent();
  }

  kept(runId: string): string[] {
    return [...(this.#kept.get(runId)?.values() ?? [])];
  }

  keep(runId: string, name: string, work: string, hasResults: boolean): void {
    this.#kept.set(runId, (this.#kept.get(runId) ?? new Map()).set(name, work));
    if (!hasResults) this.#droppable.set(name, runId);
    for (const [oldest, ofRun] of this.#droppable) {
      if (this.#droppable.size <= MOST_DROPPABLE) break;
      this.forget(ofRun, oldest);
    }
  }

  forget(runId: string, name: string): void {
    const kept = this.#kept.get(runId);
    if (kept?.delete(name) && kept.size === 0) this.#kept.delete(runId);
    this.#droppable.delete(name);
  }
}
