/** A queue with one reader. */
export class Mailbox<T> {
  #items: T[] = [];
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

  /** The same, but the reader finds it only once something else has woken it. */
  putQuietly(item: T): void {
    if (!this.#items.includes(item)) this.#items.push(item);
  }

  take(): Promise<T> {
    if (this.#items.length > 0) return Promise.resolve(this.#items.shift() as T);
    return new Promise((wake) => {
      this.#wake = wake;
    });
  }

  get length(): number {
    return this.#items.length;
  }

  remove(test: (item: T) => boolean): void {
    this.#items = this.#items.filter((item) => !test(item));
  }

  some(test: (item: T) => boolean): boolean {
    return this.#items.some(test);
  }
}
