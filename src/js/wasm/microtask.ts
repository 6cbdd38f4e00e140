// The build puts this in the place of the global that wasm-bindgen-futures polls its tasks from.
// A trap there would otherwise be an uncaught error, which ends a Node process.
import { guardedCallback } from "./trap.js";

export function queueMicrotask(poll: () => void): void {
  globalThis.queueMicrotask(() => guardedCallback(poll));
}
