// Loads a run as of one revision, in several pages if the database limits the size of a result.
import type { StoredRun } from "../../types/store.js";
import { lastEntries } from "../segments.js";
import { type LogRange, loadStatement } from "./queries.js";
import { HEAD_SLOT } from "./schema.js";
import type { Integer } from "./statement.js";
import { joined } from "./text.js";
import type { Execute } from "./versions.js";

interface Part {
  readonly slot: Integer;
  readonly part: Integer;
  readonly text: string;
}

interface RunRow extends Part {
  readonly revision: Integer;
  readonly entries: Integer;
  readonly replaced: Integer;
}

export async function load(
  execute: Execute,
  id: string,
  from: number,
  pageLength: number | undefined,
): Promise<StoredRun | undefined> {
  const read = (after: LogRange["after"]) => readPage(execute, id, { after, length: pageLength });
  const first = await read([from, Number.MAX_SAFE_INTEGER]);
  const { run, head } = first;
  if (!run) return undefined;

  let { log, next } = first;
  while (next) {
    const page = await read(next);
    // A log that has only grown still holds the first page's revision. One that was replaced does not.
    if (page.run?.replaced !== run.replaced) return load(execute, id, from, pageLength);
    log = log.concat(page.log.filter(({ slot }) => slot <= run.entries));
    next = page.next && page.next[0] <= run.entries ? page.next : undefined;
  }
  const segments = [...joined(log, ({ slot }) => slot).values()];
  return {
    revision: Number(run.revision),
    head: run.text + (joined(head, () => HEAD_SLOT).get(HEAD_SLOT) ?? ""),
    log: lastEntries(segments, Number(run.entries) - from),
  };
}

async function readPage(execute: Execute, id: string, range: LogRange) {
  const [rows] = await execute("read", (version) => [loadStatement(version, id, range)]);
  const [run, ...parts] = [...(rows as Part[])].sort(
    (a, b) => Number(a.slot) - Number(b.slot) || Number(a.part) - Number(b.part),
  );
  const log = parts.filter(({ slot }) => slot > 0);
  const isFull = log.reduce((sum, { text }) => sum + text.length, 0) > (range.length ?? Infinity);
  const last = isFull ? log.at(-1) : undefined;
  return {
    run: run && run.part < 0 ? (run as RunRow) : undefined,
    head: parts.filter(({ slot }) => slot < 0),
    log,
    next: last && ([Number(last.slot), Number(last.part)] as const),
  };
}
