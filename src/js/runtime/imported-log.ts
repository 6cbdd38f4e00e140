// What a start or a restore brings. It stays on this side, and the wasm checks it piece by piece.
import { AskanceError, messageOf } from "../error.js";
import type { Entry } from "../types/store.js";
import { encode, isObject } from "../util/plain.js";
import type { LogEntry } from "./entry.js";
import type { Imported, Piece } from "./protocol.js";

/** How much the wasm is given at a time, unless one piece is larger. */
const BATCH_CHARS = 2 ** 18;
const ROLES_IN_A_PIECE = 10_000;

export interface ImportedLog {
  /** The JSON of lists of pieces. */
  readonly batches: Iterator<string, undefined>;
  /** Its parked calls, unchecked. */
  readonly parked: readonly unknown[];
  /** What to append to the stored log, given the session's own entry. */
  entries(imported: Imported, own: LogEntry | undefined): readonly Entry[];
}

export function importHistory(input: unknown): ImportedLog {
  const list = typeof input === "string" ? [{ role: "user", content: input }] : input;
  if (!Array.isArray(list)) {
    throw new AskanceError("invalid_input", "A run starts from a string or a list of messages.");
  }
  // Copies, so that the caller's own objects are neither frozen nor able to change the run.
  const records = Array.from(list, (message) => ({
    message: isText(message)
      ? { role: message.role, content: message.content }
      : JSON.parse(encode("the history", message, "invalid_input")),
  }));
  const last = records.slice(-1).map((record) => ({ record }));
  return {
    batches: batched([...piecesOf(records.slice(0, -1), byteLength), ...last]),
    parked: [],
    entries: (_, own) => [{ ...own, records: [...records, ...(own?.records ?? [])] } as never],
  };
}

export function importSnapshot(text: unknown, limit: number): ImportedLog & { runId: unknown } {
  const document = parseSnapshot(text, limit);
  const log: Entry[] = Array.isArray(document.log) ? document.log : [];
  function* pieces(): Generator<Piece> {
    yield { document: { ...document, log: emptied(document.log) } };
    for (const entry of log) {
      yield { entry: { ...entry, records: emptied(entry?.records) } };
      // Its head has counted their size already.
      if (Array.isArray(entry?.records)) yield* piecesOf(entry.records, () => 0);
    }
  }
  return {
    runId: Object(document.head).id,
    batches: batched(pieces()),
    parked: log.flatMap((entry) => entry?.parked ?? []),
    entries: (imported) => log.slice(typeof imported === "object" ? imported.logFrom : 0),
  };
}

const emptied = (list: unknown) => (Array.isArray(list) ? [] : undefined);

const encoder = new TextEncoder();
const scratch = new Uint8Array(2 ** 14);

function byteLength(text: string): number {
  const { read, written } = encoder.encodeInto(text, scratch);
  return read === text.length ? written : encoder.encode(text).length;
}

/** Whether it is a role and a string, with nothing else: the bulk of most histories. */
function isText(message: unknown): message is { role: string; content: string } {
  if (!isObject(message)) return false;
  for (const key in message) if (key !== "role" && key !== "content") return false;
  return typeof message.role === "string" && typeof message.content === "string";
}

/** Text messages that follow each other make one piece. */
function piecesOf(records: readonly unknown[], sizeOf: (text: string) => number): Piece[] {
  const pieces: Piece[] = [];
  let texts: { roles: string[]; bytes: number } | undefined;
  for (const record of records) {
    const message = isObject(record) && Object.keys(record).length === 1 && record.message;
    if (!isText(message)) {
      pieces.push({ record });
      texts = undefined;
      continue;
    }
    if (!texts || texts.roles.length === ROLES_IN_A_PIECE) {
      texts = { roles: [], bytes: 0 };
      pieces.push({ texts });
    }
    texts.roles.push(message.role);
    texts.bytes += sizeOf(message.content);
  }
  return pieces;
}

function* batched(pieces: Iterable<Piece>): Generator<string, undefined> {
  let batch = "";
  for (const piece of pieces) {
    batch += (batch ? "," : "[") + JSON.stringify(piece);
    if (batch.length < BATCH_CHARS) continue;
    yield `${batch}]`;
    batch = "";
  }
  if (batch) yield `${batch}]`;
}

function parseSnapshot(text: unknown, limit: number): Record<string, unknown> {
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
