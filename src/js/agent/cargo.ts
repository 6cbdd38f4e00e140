// What a start or a restore brings. The messages stay on this side; the machine gets an outline.
import { AskanceError, messageOf } from "../error.js";
import type { Message } from "../types/model.js";
import type { Entry } from "../types/store.js";
import type { LogEntry } from "./log.js";
import { rememberText } from "./log-text.js";
import { clipped, isPlainMessage, outline } from "./outline.js";
import { encode, isObject } from "./plain.js";

export interface Cargo {
  /** For the command. */
  readonly body: unknown;
  readonly messages: number;
  /** What to append to the stored log, given the machine's own entry. */
  entries(entry: LogEntry | undefined, stored: readonly Entry[]): readonly Entry[];
  sharesLog?(stored: readonly Entry[]): boolean;
}

/** With `whole`, no message is left out, so that an error can name the right one. */
export function history(input: unknown, whole = false): Cargo {
  const list = typeof input === "string" ? [{ role: "user", content: input }] : input;
  if (!Array.isArray(list)) {
    throw new AskanceError("invalid_input", "A run starts from a string or a list of messages.");
  }
  // Copies, so that the caller's own objects are neither frozen nor able to change the run.
  const records = Array.from(list, (message) => ({
    message: (isPlainMessage(message)
      ? { role: message.role, content: message.content }
      : JSON.parse(encode("the history", message, "invalid_input"))) as Message,
  }));
  const earlier = records.slice(0, -1).map(({ message }) => message);
  const body = whole
    ? earlier.map((message) => clipped(message))
    : outline(earlier, (message) => message);
  return {
    body: [...body, ...records.slice(-1).map(({ message }) => message)],
    messages: records.length,
    entries: (entry) => [{ ...entry, records: [...records, ...(entry?.records ?? [])] } as never],
  };
}

export function snapshot(text: unknown, limit: number): Cargo & { readonly id: string } {
  const document = parse(text, limit);
  const log: Entry[] = Array.isArray(document.log) ? document.log : [];
  let messages = 0;
  const messageOf = (record: unknown) => {
    const message = isObject(record) ? record.message : undefined;
    if (message !== undefined) messages++;
    return message;
  };
  const outlined = log.map((entry) =>
    Array.isArray(entry?.records)
      ? { ...entry, records: outline(entry.records, messageOf) }
      : entry,
  );
  const id = isObject(document.head) ? document.head.id : undefined;
  return {
    id: typeof id === "string" ? id : "",
    body: { askance: document.askance, head: document.head, log: outlined },
    messages,
    entries(_, stored) {
      const logText = stored.length === 0 && untouchedLog(text as string, document);
      if (logText) rememberText(log.at(-1) as Entry, logText);
      return log.slice(stored.length);
    },
    sharesLog(stored) {
      const last = Math.min(log.length, stored.length) - 1;
      return last >= 0 && log[last]?.id === stored[last]?.id;
    },
  };
}

/** The log's part of a snapshot, if that is still laid out as it was written. */
function untouchedLog(text: string, { log: _, ...rest }: Record<string, unknown>): string | false {
  const opening = `${JSON.stringify(rest).slice(0, -1)},"log":`;
  return text.startsWith(opening) && text.endsWith("]}") && text.slice(opening.length, -1);
}

function parse(text: unknown, limit: number): Record<string, unknown> {
  const refuse = (reason: string, cause?: unknown) =>
    new AskanceError("invalid_snapshot", reason, { cause });
  if (typeof text !== "string") throw refuse("A snapshot is a string, as `snapshot` returns it.");
  checkSnapshotSize(text, limit);
  try {
    // Trimming also drops a byte order mark.
    const document = JSON.parse(text.trim());
    return isObject(document) ? document : {};
  } catch (cause) {
    throw refuse(`The snapshot is cut, or is not JSON: ${messageOf(cause)}`, cause);
  }
}

export function checkSnapshotSize(text: string, limit: number): void {
  if (text.length > limit) {
    throw new AskanceError(
      "limit_exceeded",
      `The snapshot is larger than the limit of ${limit / 2 ** 20} MB.`,
    );
  }
}
