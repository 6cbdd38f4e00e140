// Each operation is one batch that is written out beforehand, since D1 has no other transaction.
import type { Change } from "../../types/store.js";
import { indexFor, keysOf, type Listing } from "../listing.js";
import { escaped, HEAD_SLOT, indexName, PART_MARK, SUMMARY_SLOT, split } from "./schema.js";
import { type Statement, sql, verbatim } from "./statement.js";

/** Gives the run's row, then the rest of its head and the segments past `from`. */
export function loadStatements(runId: string, from: number): Statement[] {
  const id = escaped(runId);
  const parts = sql`SELECT slot, part, text FROM askance_parts WHERE run = ${id}`;
  return [
    sql`SELECT revision, entries, head FROM askance_runs WHERE id = ${id}`,
    sql`${parts} AND slot = ${HEAD_SLOT} UNION ALL ${parts} AND slot > ${from} ORDER BY slot, part`,
  ];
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

  const insert = (slot: number | Statement, parts: readonly string[]) =>
    parts.map(
      (text, part) => sql`INSERT INTO askance_parts (run, slot, part, text)
        SELECT ${id}, ${slot}, ${part}, ${PART_MARK + text} WHERE ${isExpected}`,
    );
  const [headStart, ...headRest] = split(change.head);
  const [summaryStart, ...summaryRest] = split(JSON.stringify(summary));
  const { owner, status = null, recency = null, wake = null } = keysOf(summary);

  return [
    sql`DELETE FROM askance_parts
      WHERE run = ${id} ${replace ? sql`` : sql`AND slot < 0`} AND ${isExpected}`,
    ...insert(HEAD_SLOT, headRest),
    ...insert(SUMMARY_SLOT, summaryRest),
    ...(append.length > 0 ? insert(entries, split(JSON.stringify(append))) : []),
    sql`INSERT INTO askance_runs (id, revision, entries, owner, status, recency, wake, summary, head)
      SELECT ${id}, ${revision}, ${entries}, ${owner === undefined ? null : escaped(owner)},
        ${status}, ${recency}, ${wake}, ${summaryStart}, ${headStart}
      WHERE ${isExpected}
      ON CONFLICT (id) DO UPDATE SET revision = excluded.revision, entries = excluded.entries,
        owner = excluded.owner, status = excluded.status, recency = excluded.recency,
        wake = excluded.wake, summary = excluded.summary, head = excluded.head
      RETURNING revision`,
  ];
}

/** Gives one run more than the page holds, then the rest of those runs' summaries. */
export function listStatements(listing: Listing): Statement[] {
  const { owner, status, after, upTo, limit } = listing;
  const rank = verbatim(listing.order);
  const page = sql`FROM askance_runs INDEXED BY ${indexName(indexFor(listing))}
    WHERE (${rank}, id) > (${after[0]}, ${escaped(after[1])}) AND ${rank} <= ${upTo}
      ${owner === undefined ? sql`` : sql`AND owner = ${escaped(owner)}`}
      ${status === undefined ? sql`` : sql`AND status = ${escaped(status)}`}
    ORDER BY ${rank}, id LIMIT ${limit + 1}`;
  return [
    sql`SELECT id, summary ${page}`,
    sql`SELECT run, text FROM askance_parts
      WHERE run IN (SELECT id ${page}) AND slot = ${SUMMARY_SLOT} ORDER BY run, part`,
  ];
}
