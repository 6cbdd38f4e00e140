// Which call of an agent's method is behind each lease and each model call.
import { AsyncLocalStorage } from "node:async_hooks";

/** After this many interruptions in a row a run fails, and so its log grows. */
const MOST_MODEL_CALLS = 5;

const current = new AsyncLocalStorage();

/** One call of an agent's method. The engine calls the host's code in its caller's async context. */
export class Drive {
  isOpen = true;
  isHalted = false;
  /** Whether the store has left a request of its own unanswered, for long or for good. */
  hasHung = false;
  isHungForGood = false;
  /** The last entry of the log, as of its last save. */
  lastEntry;

  constructor(process) {
    this.process = process;
  }

  static get current() {
    return current.getStore();
  }

  async run(use) {
    this.process.drives.add(this);
    try {
      return await current.run(this, use);
    } finally {
      this.isOpen = false;
      this.process.drives.delete(this);
    }
  }

  /** Only its signal frees a caller that has nothing in flight from a store that never answers. */
  get mayNeverReturn() {
    return this.isHungForGood && !this.isHalted;
  }
}

export class Leases {
  /** By token. */
  #drives = new Map();
  #holder;
  /** By the last entry of the log that they were made for. */
  #modelCalls = new Map();
  #world;

  constructor(world) {
    this.#world = world;
  }

  landed({ lease, lastEntry }, drive) {
    drive.lastEntry = lastEntry;
    if (lease && !this.#drives.has(lease.token)) this.#drives.set(lease.token, drive);
    const [last, next] = [this.#holder, this.#drives.get(lease?.token)];
    this.#holder = next;
    if (!last || !next || last === next) return;
    const isLive = last.isOpen && !last.isHalted && !last.hasHung && !last.process.isDead;
    if (isLive) this.#world.count("live drive taken over");
    this.#world.demand(
      !isLive || last.process !== next.process,
      `${next.process.name} took over its own live drive`,
    );
  }

  /** Of the root's model. Beside a sub-agent's, other work may move the run and leave no entry. */
  modelCalled({ lastEntry }) {
    const calls = (this.#modelCalls.get(lastEntry) ?? 0) + 1;
    this.#modelCalls.set(lastEntry, calls);
    this.#world.demand(calls <= MOST_MODEL_CALLS, `${calls} model calls for one reply`);
  }
}
