// A read is one statement, so it sees one revision. It gives one row, whose `lines` are JSON texts.
// Each calls `now()`, which tells a caching proxy such as Hyperdrive not to keep the answer.
import type { Listing } from "../stores/listing.js";
import { type Statement, sql, verbatim } from "../stores/sql/statement.js";
import type { FindQuery } from "../types/store.js";
import { hashOf, type Names, storedId, withFormat } from "./schema.js";

/** Gives the run's row, and as `lines` the segments of its log that reach past `from`. */
export const loadStatement = (names: Names, id: string, from: number): Statement =>
  sql`${withFormat(names)}
    SELECT version, now(), revision, entries, head, (
      SELECT string_agg(segment, chr(10) ORDER BY up_to) FROM ${names.log}
      WHERE run = id AND up_to > ${from}::bigint) AS lines
    FROM format LEFT JOIN ${names.runs} ON id = ${storedId(id)}`;

/** Gives one summary more than the page holds. Each name's runs come in order from an index. */
export function listStatement(names: Names, listing: Listing): Statement {
  const { owner, status, pending, createdBefore, after, upTo, limit } = listing;
  const rank = verbatim(listing.order);
  const firstRows = sql`ORDER BY ${rank}, id LIMIT ${limit + 1}`;
  return sql`${withFormat(names)}
    SELECT version, now(), (
      SELECT string_agg(summary, chr(10) ORDER BY ${rank}, id) FROM (
        SELECT run.* FROM (${agentNames(names, listing.names)}) AS agent (hash), LATERAL (
          SELECT ${rank}, id, summary FROM ${names.runs}
          WHERE name_hash = hash AND ${rank} <= ${upTo}
            AND (${rank}, id) > (${after[0]}, ${storedId(after[1])})
            ${owner === undefined ? sql`` : sql`AND owner_hash = ${hashOf(owner)}`}
            ${status === undefined ? sql`` : sql`AND status = ${storedId(status)}`}
            ${pending ? sql`AND pending` : sql``}
            ${createdBefore === undefined ? sql`` : sql`AND recency > ${0 - createdBefore}`}
          ${firstRows}) AS run
        ${firstRows}) AS page) AS lines
    FROM format`;
}

/** The hashes of these names, or else of all that are in use, found by skipping along an index. */
function agentNames({ runs }: Names, wanted: Listing["names"]): Statement {
  if (wanted?.length === 0) return sql`SELECT NULL::bytea`;
  if (wanted) {
    const rows = wanted.map((name) => sql`(${hashOf(name)})`);
    return sql`VALUES ${rows.reduce((all, row) => sql`${all}, ${row}`)}`;
  }
  const firstAfter = (hash: Statement) => sql`(SELECT name_hash FROM ${runs}
    WHERE recency IS NOT NULL AND name_hash > ${hash} ORDER BY name_hash LIMIT 1)`;
  return sql`WITH RECURSIVE used (hash) AS (
      SELECT ${firstAfter(sql`''`)}
      UNION ALL SELECT ${firstAfter(sql`hash`)} FROM used WHERE hash IS NOT NULL)
    SELECT hash FROM used`;
}

/** Gives a `Found` on each line. */
export const findStatement = (names: Names, { key, from, limit }: FindQuery): Statement =>
  sql`${withFormat(names)}
    SELECT version, now(), (
      SELECT string_agg('{"rank":' || rank || ',"run":' ||
        (SELECT summary FROM ${names.runs} WHERE id = run) || '}', chr(10) ORDER BY rank, run)
      FROM (
        SELECT rank, run FROM ${names.keys}
        WHERE key_hash = ${hashOf(key)} AND (rank, run) >= (${from[0]}, ${storedId(from[1])})
        ORDER BY rank, run LIMIT ${limit}) AS page) AS lines
    FROM format`;
