// The tables, and the forms that text takes in them.
import { INDEXES, type Keys } from "../listing.js";
import { type Statement, sql, verbatim } from "./statement.js";

export const VERSION = 1;

/** A slot of `askance_parts` above zero holds the log's segment that ends at that length. */
export const HEAD_SLOT = -1;
export const SUMMARY_SLOT = -2;

export const indexName = (fields: readonly (keyof Keys)[]): Statement =>
  verbatim(`askance_by_${fields.join("_")}`);

export const SCHEMA: readonly Statement[] = [
  // Not `user_version`, which belongs to whoever owns the database.
  sql`CREATE TABLE IF NOT EXISTS askance_schema (version INTEGER PRIMARY KEY)`,
  sql`INSERT INTO askance_schema SELECT ${VERSION} WHERE NOT EXISTS (SELECT 1 FROM askance_schema)`,
  // `head` and `summary` hold their first part; the rest, if any, is in `askance_parts`.
  sql`CREATE TABLE IF NOT EXISTS askance_runs (
    id TEXT NOT NULL PRIMARY KEY, revision INTEGER NOT NULL, entries INTEGER NOT NULL,
    owner TEXT, status TEXT, recency INTEGER, wake INTEGER,
    summary TEXT NOT NULL, head TEXT NOT NULL)`,
  sql`CREATE TABLE IF NOT EXISTS askance_parts (
    run TEXT NOT NULL, slot INTEGER NOT NULL, part INTEGER NOT NULL, text TEXT NOT NULL,
    PRIMARY KEY (run, slot, part))`,
  ...INDEXES.map((fields) => {
    const present = verbatim(fields.map((field) => `${field} IS NOT NULL`).join(" AND "));
    return sql`CREATE INDEX IF NOT EXISTS ${indexName(fields)}
      ON askance_runs (${verbatim(fields.join())}, id) WHERE ${present}`;
  }),
];

/**
 * An id or owner as it is stored. Drivers cut text at a NUL, merge lone surrogates and act on a
 * leading byte order mark, which would make two owners one. JSON's escapes keep them apart, and
 * leave ordinary text alone.
 */
export const escaped = (name: string): string =>
  JSON.stringify(name)
    .slice(1, -1)
    .replace(/^\uFEFF/, "\\ufeff")
    .replace(/^\uFFFE/, "\\ufffe");

/** Begins each text in `askance_parts`, so that a cut never leaves a byte order mark in front. */
export const PART_MARK = "|";

/** In UTF-16 units, of up to 3 bytes each: a head and a summary fit one 2 MB row of Cloudflare's. */
const PART_LENGTH = 300_000;

/** At least one part, and none that ends inside a surrogate pair. */
export function split(text: string): [string, ...string[]] {
  if (text.length <= PART_LENGTH) return [text];
  const splitsPair = (text.codePointAt(PART_LENGTH - 1) ?? 0) > 0xffff;
  const end = splitsPair ? PART_LENGTH - 1 : PART_LENGTH;
  return [text.slice(0, end), ...split(text.slice(end))];
}
