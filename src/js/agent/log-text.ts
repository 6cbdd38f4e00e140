// A log as JSON. Entries never change, so what a snapshot brought as text need not be written again.
import type { Entry } from "../types/store.js";

/** By its last entry: the text of a restored log, without the closing bracket. */
const restored = new WeakMap<Entry, string>();

export function rememberText(last: Entry, text: string): void {
  restored.set(last, text.slice(0, -1));
}

export function textOf(log: readonly Entry[]): string {
  const known = log.findLastIndex((entry) => restored.has(entry)) + 1;
  const rest = JSON.stringify(log.slice(known));
  if (known === 0) return rest;
  return `${restored.get(log[known - 1] as Entry)}${known < log.length ? "," : ""}${rest.slice(1)}`;
}
