import { messageOf } from "../error.js";
import type { Delta, ModelCall } from "../types/model.js";
import { Mailbox } from "../util/mailbox.js";
import { guardedCallback, onTrap } from "../wasm/trap.js";

/** Makes one request. The wasm gives a `Request`, or for the AI SDK the JSON of call options. */
export type Send = (request: Request & string, signal: AbortSignal) => Promise<Response>;

/** In place of a promise, which would turn a trap in the wasm's callback into an unhandled rejection. */
interface Thenable<T> {
  then(onValue: (value: T) => void, onWords: (words: string) => void): unknown;
}

/**
 * The IO of one model call, worked by `src/host/provider.rs`. No method throws, and every promise
 * settles on an abort or a silence, even if `fetch` or a provider ignores its signal.
 */
export class HttpTransport {
  readonly #call: Partial<ModelCall>;
  readonly #send: Send;
  #attempt = new AbortController();
  #timeoutMs = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** Node stops passing an abort on once the `Request` has been collected. */
  readonly #requests: unknown[] = [];
  reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  #interrupt: ((words: string) => void) | undefined;
  readonly #jobs = new Mailbox<(() => void) | undefined>();
  #hasDraft = false;
  /** The callbacks of an instance that has trapped must never be called. */
  #hasTrapped = false;
  #halt: { readonly reason: unknown } | undefined;

  constructor(call: Partial<ModelCall>, send: Send) {
    this.#call = call;
    this.#send = send;
  }

  /**
   * Does the work. If the caller aborts or its listener throws, rejects with that reason.
   *
   * The wasm's futures all run from one queue, in the async context of whoever woke it. So this
   * loop, which is the caller's own, is what calls `fetch` and `emit`.
   */
  async during<T>(work: () => Promise<T>): Promise<T> {
    const { signal } = this.#call;
    signal?.throwIfAborted();
    const onAbort = () => this.#stop(signal?.reason);
    signal?.addEventListener("abort", onAbort);
    const unlisten = onTrap((reason) => {
      this.#halt = { reason };
      this.#hasTrapped = true;
      this.#jobs.put(undefined);
    });
    const outcome = work();
    const end = () => this.#jobs.put(undefined);
    outcome.then(end, end);
    for (let job = await this.#jobs.take(); job; job = await this.#jobs.take()) job();
    unlisten();
    signal?.removeEventListener("abort", onAbort);
    this.close();
    if (this.#halt) throw this.#halt.reason;
    return outcome;
  }

  /** Begins an attempt, and gives the signal that ends it. */
  open(timeoutMs: number): AbortSignal {
    this.#attempt = new AbortController();
    this.#timeoutMs = timeoutMs;
    this.resetTimeout();
    return this.#attempt.signal;
  }

  send(request: Request & string): Thenable<Response> {
    this.#requests[0] = request;
    const { signal } = this.#attempt;
    return this.#wait(async () => {
      const response = await new Promise<Response>((resolve) =>
        this.#jobs.put(() => resolve((async () => this.#send(request, signal))())),
      );
      if (signal.aborted) await response.body?.cancel();
      else this.reader = response.body?.getReader();
      return response;
    });
  }

  /** What `pending` gives, unless the time limit or an abort comes first. */
  race<T>(pending: Promise<T>): Thenable<T> {
    pending.catch(() => {});
    return this.#wait(() => pending);
  }

  /** Starts the time limit anew. */
  resetTimeout(): void {
    clearTimeout(this.#timer);
    const silence = `The provider sent nothing for ${this.#timeoutMs} ms.`;
    this.#timer = setTimeout(() => this.#interrupt?.(silence), this.#timeoutMs);
  }

  close(): void {
    clearTimeout(this.#timer);
    this.reader?.cancel().catch(() => {});
    this.reader = undefined;
    this.#attempt.abort();
  }

  sleep(ms: number): Thenable<void> {
    return this.#wait(() => new Promise((wake) => (this.#timer = setTimeout(wake, ms))));
  }

  isHalted(): boolean {
    return this.#halt !== undefined;
  }

  emit(type: "text_delta" | "reasoning_delta", text: string): void {
    this.#hasDraft = true;
    this.#emit({ type, text });
  }

  dropDraft(): void {
    if (this.#hasDraft) this.#emit({ type: "draft_dropped" });
    this.#hasDraft = false;
  }

  now(): number {
    return Date.now();
  }

  random(): number {
    return Math.random();
  }

  /** Waits for one thing at a time. Unlike a race, it leaves nothing behind for each chunk. */
  #wait<T>(begin: () => Promise<T>): Thenable<T> {
    const outcome = new Promise<T>((resolve, reject) => {
      if (this.#halt) return reject("Halted.");
      this.#interrupt = reject;
      begin().then(resolve, (thrown) => reject(wordsOf(thrown)));
    });
    const resume = (callback: () => void) => this.#hasTrapped || guardedCallback(callback);
    return {
      then: (onValue, onWords) =>
        outcome.then(
          (value) => resume(() => onValue(value)),
          (words) => resume(() => onWords(words)),
        ),
    };
  }

  #emit(delta: Delta): void {
    this.#jobs.put(() => {
      try {
        if (!this.#halt) this.#call.emit?.(delta);
      } catch (thrown) {
        this.#stop(thrown);
      }
    });
  }

  #stop(reason: unknown): void {
    this.#halt ??= { reason };
    this.#interrupt?.("Halted.");
  }
}

/** Node says only "fetch failed", and leaves the reason to the cause. */
function wordsOf(thrown: unknown): string {
  const cause = (thrown as { cause?: { message?: unknown; code?: unknown } } | null)?.cause;
  const reason = cause?.message || cause?.code;
  const words = messageOf(thrown);
  const detail = typeof reason === "string" && !words.includes(reason) ? ` (${reason})` : "";
  return `The connection to the provider failed: ${words}${detail}`;
}
