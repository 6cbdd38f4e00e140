// Virtual time. Whatever a process waits for is a task here, and the seed picks the next one.

/** A tick that is queued from a microtask runs only when no microtask is left. */
const drained = () => new Promise(process.nextTick);

export class Scheduler {
  now = 1_700_000_000_000;
  #random;
  #tasks = [];
  #hangs = [];
  /** Whose code is running, and so whose timer a new one is. */
  #current;

  constructor(random) {
    this.#random = random;
  }

  /** A task with no process is the store's or the network's: no death or stall holds it up. */
  add(process, run, delay = 0) {
    const task = { process, run, at: this.now + delay };
    this.#tasks.push(task);
    return task;
  }

  wait(process, delay) {
    return new Promise((resolve) => this.add(process, resolve, delay));
  }

  /** Waits for as long as the schedule lasts. */
  hang(process) {
    return new Promise((resolve) => this.#hangs.push([process, resolve]));
  }

  endHangs() {
    for (const [process, resolve] of this.#hangs.splice(0)) this.add(process, resolve);
  }

  /** Whether anything but polling is yet to happen. */
  get isBusy() {
    return this.#tasks.some(({ process, every }) => !every && !process?.isDead);
  }

  /** Runs one task, and all that follows from it at once. Returns whether there was one. */
  async step() {
    const soonest = Math.min(...this.#tasks.map(dueTime));
    if (soonest === Infinity) return false;
    this.now = Math.max(soonest, this.now + this.#random.between(0, 6));
    const task = this.#random.pick(this.#tasks.filter((task) => dueTime(task) <= this.now));
    if (task.process?.isStruck()) return true;
    if (task.every) task.at = this.now + task.every;
    else this.#remove(task);
    this.#current = task.process;
    task.run();
    await drained();
    return true;
  }

  /** Takes over the global timers and the clock until the returned function is called. */
  takeTimers() {
    const { setTimeout, setInterval, clearTimeout, clearInterval } = globalThis;
    const { now } = Date;
    Date.now = () => this.now;
    Object.assign(globalThis, {
      setTimeout: (run, ms) => this.add(this.#current, run, ms),
      setInterval: (run, ms) => Object.assign(this.add(this.#current, run, ms), { every: ms }),
      clearTimeout: (task) => this.#remove(task),
      clearInterval: (task) => this.#remove(task),
    });
    return () => {
      Date.now = now;
      Object.assign(globalThis, { setTimeout, setInterval, clearTimeout, clearInterval });
    };
  }

  #remove(task) {
    this.#tasks = this.#tasks.filter((other) => other !== task);
  }
}

const dueTime = ({ process, at }) =>
  process?.isDead ? Infinity : Math.max(at, process?.stalledUntil ?? 0);
