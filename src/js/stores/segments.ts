// The databases keep a log as segments: the entries of one save, as one JSON array, filed under
// the log's length after it. So a save writes one record however much it appends.
import type { Entry } from "../types/store.js";

/** The last `count` entries of these segments. */
export function lastEntries(segments: readonly string[], count: number): Entry[] {
  const entries = segments.flatMap((segment): Entry[] => JSON.parse(segment));
  return entries.slice(entries.length - count);
}
