// A trap, as when memory runs out, leaves the wasm instance unusable. All that is in flight on it
// fails, and the next call gets a new instance.
import { AskanceError, messageOf } from "../error.js";

const listeners = new Set<(error: AskanceError) => void>();
let failure: AskanceError | undefined;

export const hasTrapped = (): boolean => failure !== undefined;

export function forgetTrap(): void {
  failure = undefined;
}

/** Returns a function that stops listening. */
export function onTrap(listener: (error: AskanceError) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Every call into the wasm goes through here. An `Error` that Rust returns is no trap. */
export function guarded<T>(call: () => T): T {
  if (failure) throw failure;
  try {
    return call();
  } catch (cause) {
    if (!(cause instanceof WebAssembly.RuntimeError || cause instanceof RangeError)) throw cause;
    const message = `The engine failed, most likely for lack of memory: ${messageOf(cause)}`;
    const error = new AskanceError("engine_failed", message, { cause });
    failure = error;
    for (const listener of listeners) listener(error);
    throw error;
  }
}

/** For a callback of the wasm's, which has no caller to fail. The listeners hear of a trap. */
export function guardedCallback(call: () => void): void {
  try {
    guarded(call);
  } catch (error) {
    if (!hasTrapped()) throw error;
  }
}
