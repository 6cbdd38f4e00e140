// The two ways in which the driver and its caller wait for each other.

/** A queue with one reader. */
export class Mailbox<T> {
  readonly #items: T[] = [];
  #wake: ((item: T) => void) | undefined;

  put(item: T): void {
    if (this.#wake) this.#wake(item);
    else this.#items.push(item);
    this.#wake = undefined;
  }

  /** For news that says no more twice than once. */
  putOnce(item: T): void {
    if (!this.#items.includes(item)) this.put(item);
  }

  take(): Promise<T> {
    if (this.#items.length > 0) return Promise.resolve(this.#items.shift() as T);
    return new Promise((wake) => {
      this.#wake = wake;
    });
  }
}

export type Runner = <T>(work: () => T | PromiseLike<T>) => Promise<T>;

/**
 * Returns a function that runs work in the async context of this call. All of a wasm instance's
 * tasks share one queue, so without it one request's tool would see another's AsyncLocalStorage.
 */
export function callersContext(): Runner {
  const queue: (() => void)[] = [];
  let wake: () => void;
  const wait = () =>
    new Promise<void>((resolve) => {
      wake = resolve;
    }).then(() => {
      wait();
      for (const start of queue.splice(0)) start();
    });
  wait();
  return (work) =>
    new Promise((resolve, reject) => {
      queue.push(() => {
        try {
          resolve(work());
        } catch (error) {
          reject(error);
        }
      });
      wake();
    });
}
