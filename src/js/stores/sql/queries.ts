// Each operation is one batch that is written out beforehand, since D1 has no other transaction.
// Reads also work on a database of version 1, which only a save migrates.
import type { Change, FindQuery } from "../../types/store.js";
import { filingsOf, indexFor, keysOf, type Listing } from "../listing.js";
import { FILINGS_SLOT, HEAD_SLOT, indexName, SUMMARY_SLOT } from "./schema.js";
import { type Statement, sql, verbatim } from "./statement.js";
import { escaped, PART_MARK, packFilings, split } from "./text.js";

const NOTHING = sql``;

export interface LogRange {
  /** Parts that come later than this one. */
  readonly after: readonly [slot: number, part: number];
  /** Stop with the part that takes their text past this many characters. */
  readonly length: number | undefined;
}

/**
 * Gives the run's row as part -1 of its head, the rest of its head, and a range of its log, in no
 * order. It is one statement because a driver polls with it, and D1 counts statements.
 */
export function loadStatement(version: number, runId: string, range: LogRange): Statement {
  const id = escaped(runId);
  const [slot, part] = range.after;
  const log = sql`FROM askance_parts WHERE run = ${id} AND (slot, part) > (${slot}, ${part})`;
  const limit =
    range.length === undefined
      ? NOTHING
      : sql`ORDER BY slot, part LIMIT coalesce((SELECT count FROM (
          SELECT count(*) OVER so_far AS count, sum(length(text)) OVER so_far AS length ${log}
          WINDOW so_far AS (ORDER BY slot, part ROWS UNBOUNDED PRECEDING)
        ) WHERE length > ${range.length} LIMIT 1), -1)`;
  const parts = sql`SELECT slot, part, text, NULL, NULL, NULL`;
  return sql`SELECT ${HEAD_SLOT} AS slot, -1 AS part, head AS text, revision, entries,
      ${verbatim(version === 1 ? "revision" : "replaced")} AS replaced FROM askance_runs WHERE id = ${id}
    UNION ALL ${parts} FROM askance_parts WHERE run = ${id} AND slot = ${HEAD_SLOT}
    UNION ALL SELECT * FROM (${parts} ${log} ${limit})`;
}

/**
 * Every statement acts only on the expected revision, and the last one moves it on. So all act or
 * none does, and the last gives a row if they did.
 */
export function saveStatements(change: Change): Statement[] {
  const { expected, revision, append, replace, summary } = change;
  const id = escaped(change.id);
  const isExpected = sql`(SELECT revision FROM askance_runs WHERE id = ${id}) IS ${expected}`;
  const kept = replace ? 0 : sql`coalesce((SELECT entries FROM askance_runs WHERE id = ${id}), 0)`;
  const entries = sql`${kept} + ${append.length}`;

  const insert = (slot: number | Statement, parts: readonly string[], mark = PART_MARK) =>
    parts.map(
      (text, part) => sql`INSERT INTO askance_parts (run, slot, part, text)
        SELECT ${id}, ${slot}, ${part}, ${mark + text} WHERE ${isExpected}`,
    );
  const [headStart, ...headRest] = split(change.head);
  const [summaryStart, ...summaryRest] = split(JSON.stringify(summary));
  const filings = packFilings(filingsOf(summary));
  const {
    owner,
    name,
    status = null,
    pending = null,
    recency = null,
    wake = null,
  } = keysOf(summary);

  return [
    sql`DELETE FROM askance_parts
      WHERE run = ${id} ${replace ? NOTHING : sql`AND slot < 0`} AND ${isExpected}`,
    ...insert(HEAD_SLOT, headRest),
    ...insert(SUMMARY_SLOT, summaryRest),
    ...insert(FILINGS_SLOT, filings.inParts, ""),
    ...(append.length > 0 ? insert(entries, split(JSON.stringify(append))) : []),
    sql`INSERT INTO askance_runs (id, revision, entries, owner, name, status, pending, recency, wake,
        filings, summary_2, head)
      SELECT ${id}, ${revision}, ${entries}, ${orNull(owner)}, ${orNull(name)}, ${status}, ${pending},
        ${recency}, ${wake}, ${filings.inRow}, ${summaryStart}, ${headStart}
      WHERE ${isExpected}
      ON CONFLICT (id) DO UPDATE SET revision = excluded.revision, entries = excluded.entries,
        owner = excluded.owner, name = excluded.name, status = excluded.status,
        pending = excluded.pending, recency = excluded.recency, wake = excluded.wake,
        filings = excluded.filings, summary_2 = excluded.summary_2, head = excluded.head
        ${replace ? sql`, replaced = excluded.revision` : NOTHING}
      RETURNING revision`,
  ];
}

const orNull = (name: string | undefined) => (name === undefined ? null : escaped(name));

/** Gives one run more than the page holds, then the rest of those runs' summaries. */
export function listStatements(version: number, asked: Listing): Statement[] {
  // Version 1 has no columns for these filters. The agent sifts what it is given.
  const listing = version === 1 ? { ...asked, names: undefined, pending: undefined } : asked;
  const { owner, status, names, pending, createdBefore, after, upTo, limit } = listing;
  const rank = verbatim(listing.order);
  const page = sql`FROM askance_runs INDEXED BY ${indexName(indexFor(listing))}
    WHERE (${rank}, id) > (${after[0]}, ${escaped(after[1])}) AND ${rank} <= ${upTo}
      ${owner === undefined ? NOTHING : sql`AND owner = ${escaped(owner)}`}
      ${status === undefined ? NOTHING : sql`AND status = ${escaped(status)}`}
      ${names === undefined ? NOTHING : sql`AND ${nameIsIn(names.map(escaped))}`}
      ${pending === undefined ? NOTHING : sql`AND pending = 1`}
      ${createdBefore === undefined ? NOTHING : sql`AND +recency > ${-createdBefore}`}
    ORDER BY ${rank}, id LIMIT ${limit + 1}`;
  return [
    sql`SELECT id, ${verbatim(version === 1 ? "summary" : "summary_2")} AS summary ${page}`,
    restOfSummaries(sql`SELECT id ${page}`),
  ];
}

/** SQLite reads no more than a page for each name, and has nothing to sort if there is one. */
const nameIsIn = (names: readonly string[]): Statement =>
  names.length === 1
    ? sql`name = ${names[0] ?? null}`
    : sql`name IS NOT NULL AND name IN (SELECT value FROM json_each(${JSON.stringify(names)}))`;

/** Gives the filings, then each of their runs once, then the rest of those runs' summaries. */
export function findStatements({ key, from: [rank, id], limit }: FindQuery): Statement[] {
  const page = sql`FROM askance_filings
    WHERE key = ${escaped(key)} AND (rank, run) >= (${rank}, ${escaped(id)})
    ORDER BY rank, run LIMIT ${limit}`;
  return [
    sql`SELECT rank, run ${page}`,
    sql`SELECT id, summary_2 AS summary FROM askance_runs WHERE id IN (SELECT run ${page})`,
    restOfSummaries(sql`SELECT run ${page}`),
  ];
}

const restOfSummaries = (ids: Statement) => sql`SELECT run, text FROM askance_parts
  WHERE run IN (${ids}) AND slot = ${SUMMARY_SLOT} ORDER BY run, part`;
