// The tables, and how those of an earlier release become today's.
import { INDEXES, type Keys } from "../listing.js";
import { type Statement, sql, verbatim } from "./statement.js";

export const VERSION = 2;

/** A slot of `askance_parts` above zero holds the log's segment that ends at that length. */
export const HEAD_SLOT = -1;
export const SUMMARY_SLOT = -2;
/** Each of its parts is a JSON list of filings, for a run that has too many for its own row. */
export const FILINGS_SLOT = -3;

export const indexName = (fields: readonly (keyof Keys)[]): Statement =>
  verbatim(`askance_by_${fields.join("_")}`);

/** The defaults are right for a row of version 1, which so needs no rewriting. */
const COLUMNS_SINCE_2 = [
  "name TEXT DEFAULT ''",
  "pending INTEGER",
  // The revision that last replaced the log.
  "replaced INTEGER NOT NULL DEFAULT 0",
  // The summary's `index.keys` as JSON, or NULL if they are in `FILINGS_SLOT`.
  "filings TEXT DEFAULT '[]'",
];

const FILINGS_OF_NEW_ROW = verbatim(`
  SELECT json_extract(value, '$[0]') AS key, json_extract(value, '$[1]') AS rank
  FROM (SELECT new.filings AS list
    UNION ALL SELECT text FROM askance_parts WHERE run = new.id AND slot = ${FILINGS_SLOT}),
    json_each(list)`);

const ADD_FILINGS = sql`INSERT INTO askance_filings (key, rank, run)
  SELECT key, rank, new.id FROM (${FILINGS_OF_NEW_ROW}) WHERE true ON CONFLICT DO NOTHING`;

/** Triggers keep `askance_filings`, so that a save needs no more statements to do it. */
const DERIVED: readonly Statement[] = [
  sql`CREATE TABLE IF NOT EXISTS askance_filings (
    key TEXT NOT NULL, rank INTEGER NOT NULL, run TEXT NOT NULL,
    PRIMARY KEY (key, rank, run)) WITHOUT ROWID`,
  sql`CREATE INDEX IF NOT EXISTS askance_filings_by_run ON askance_filings (run)`,
  sql`CREATE TRIGGER IF NOT EXISTS askance_file AFTER INSERT ON askance_runs
    WHEN new.filings IS NOT '[]' BEGIN ${ADD_FILINGS}; END`,
  sql`CREATE TRIGGER IF NOT EXISTS askance_refile AFTER UPDATE OF filings ON askance_runs
    WHEN new.filings IS NULL OR new.filings IS NOT old.filings BEGIN
      DELETE FROM askance_filings WHERE run = new.id
        AND rank || ' ' || key NOT IN (SELECT rank || ' ' || key FROM (${FILINGS_OF_NEW_ROW}));
      ${ADD_FILINGS};
    END`,
  ...INDEXES.map((fields) => {
    const present = verbatim(fields.map((field) => `${field} IS NOT NULL`).join(" AND "));
    return sql`CREATE INDEX IF NOT EXISTS ${indexName(fields)}
      ON askance_runs (${verbatim(fields.join())}, id) WHERE ${present}`;
  }),
];

export const SCHEMA: readonly Statement[] = [
  // Not `user_version`, which belongs to whoever owns the database.
  sql`CREATE TABLE IF NOT EXISTS askance_schema (version INTEGER PRIMARY KEY)`,
  sql`INSERT INTO askance_schema SELECT ${VERSION} WHERE NOT EXISTS (SELECT 1 FROM askance_schema)`,
  // `head` and `summary_2` hold their first part; the rest, if any, is in `askance_parts`.
  sql`CREATE TABLE IF NOT EXISTS askance_runs (
    id TEXT NOT NULL PRIMARY KEY, revision INTEGER NOT NULL, entries INTEGER NOT NULL,
    owner TEXT, status TEXT, recency INTEGER, wake INTEGER,
    summary_2 TEXT NOT NULL, head TEXT NOT NULL, ${verbatim(COLUMNS_SINCE_2.join(", "))})`,
  sql`CREATE TABLE IF NOT EXISTS askance_parts (
    run TEXT NOT NULL, slot INTEGER NOT NULL, part INTEGER NOT NULL, text TEXT NOT NULL,
    PRIMARY KEY (run, slot, part))`,
  ...DERIVED,
];

/** One transaction. It fails, changing nothing, if another process has done it first. */
export const MIGRATION_FROM_1: readonly Statement[] = [
  // A process of version 1 checks the version only when it connects and after an error. Without
  // this error it would go on saving runs unindexed, and listing other agents' runs.
  sql`ALTER TABLE askance_runs RENAME COLUMN summary TO summary_2`,
  ...COLUMNS_SINCE_2.map((column) => sql`ALTER TABLE askance_runs ADD COLUMN ${verbatim(column)}`),
  // A summary that is in parts cannot be read here. It counts as pending, and the agent sifts it.
  sql`UPDATE askance_runs SET pending = 1
    WHERE CASE WHEN json_valid(summary_2) THEN json_array_length(summary_2, '$.pending') ELSE 1 END`,
  ...DERIVED,
  sql`UPDATE askance_schema SET version = 2`,
];
