// A whole run as one JSON text, for the stores that have only get and put.
import { AskanceError } from "../error.js";
import type { Change, StoredRun } from "../types/store.js";
import { newerFormat } from "./failure.js";

const FORMAT = 1;

export interface RunDocument extends StoredRun {
  readonly format: number;
  readonly summary: Change["summary"];
}

/** `what` names the text in an error. */
export function parseDocument(text: string, what: string): RunDocument {
  let parsed: Partial<RunDocument> | null;
  try {
    // An editor may have added a byte order mark.
    parsed = JSON.parse(text.replace(/^\uFEFF/, ""));
  } catch (cause) {
    throw new AskanceError("invalid_snapshot", `${what} is damaged: it is not JSON.`, { cause });
  }
  const { format, revision, head, log, summary } = parsed ?? {};
  if (typeof format === "number" && format > FORMAT) throw newerFormat(what);
  const isWhole = typeof revision === "number" && typeof head === "string" && Array.isArray(log);
  if (format === FORMAT && isWhole && typeof summary?.id === "string") {
    return { format, revision, head, log, summary };
  }
  throw new AskanceError(
    "invalid_snapshot",
    `${what} is damaged: it is not what this store saved.`,
  );
}

export function readDocument(run: RunDocument | undefined, from = 0): StoredRun | undefined {
  return run && { revision: run.revision, head: run.head, log: run.log.slice(from) };
}

/** The text to store after a change, or undefined if the change expects another revision. */
export function changeDocument(run: RunDocument | undefined, change: Change): string | undefined {
  const { expected, revision, summary, head, append, replace } = change;
  if ((run?.revision ?? null) !== expected) return undefined;
  const log = run && !replace ? run.log.concat(append) : append;
  return JSON.stringify({ format: FORMAT, revision, summary, head, log } satisfies RunDocument);
}
