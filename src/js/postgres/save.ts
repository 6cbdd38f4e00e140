// A save is one statement, so it is atomic without a session. Its first part changes the run's row
// if the revision is the expected one, and the other parts act only on the row that it returns.
import { filingsOf, keysOf } from "../stores/listing.js";
import { type Statement, sql, verbatim } from "../stores/sql/statement.js";
import type { Change } from "../types/store.js";
import { hashOf, hashOfJson, type Names, storedId, VERSION, withFormat } from "./schema.js";

const NOTHING = sql``;

/** Gives `saved`: 1, or 0 after a conflict. */
export const saveStatement = (names: Names, change: Change): Statement =>
  sql`${withFormat(names)},
    saved AS (${writeRun(names, change)} RETURNING id, entries)
    ${writeLog(names, change)}
    ${writeKeys(names, change)}
    SELECT version, (SELECT count(*) FROM saved) AS saved FROM format`;

const COLUMNS = sql`revision, name_hash, owner_hash, status, pending, recency, wake, summary, head`;

function writeRun({ runs }: Names, change: Change): Statement {
  const { expected, revision, head, append, replace, summary } = change;
  const id = storedId(change.id);
  const { name, owner, pending, status = null, recency = null, wake = null } = keysOf(summary);
  const values = sql`${revision}, ${hashOf(name)}, ${hashOf(owner)}, ${status},
    ${pending ? sql`true` : sql`false`}, ${recency}, ${wake}, ${JSON.stringify(summary)}, ${head}`;
  const isWritable = sql`(SELECT version FROM format) <= ${verbatim(String(VERSION))}`;

  if (expected === null) {
    return sql`INSERT INTO ${runs} (id, entries, ${COLUMNS})
      SELECT ${id}, ${append.length}, ${values} WHERE ${isWritable} ON CONFLICT (id) DO NOTHING`;
  }
  const entries = replace ? sql`${append.length}` : sql`entries + ${append.length}`;
  return sql`UPDATE ${runs} SET (entries, ${COLUMNS}) = (${entries}, ${values})
    WHERE id = ${id} AND revision = ${expected} AND ${isWritable}`;
}

/** One statement cannot delete a row and insert its key again, so that row is overwritten. */
function writeLog({ log }: Names, { append, replace }: Change): Statement {
  const drop = sql`, dropped AS (
    DELETE FROM ${log} WHERE run = (SELECT id FROM saved) AND up_to <> ${append.length})`;
  const overwrite = sql`ON CONFLICT (run, up_to) DO UPDATE SET segment = excluded.segment`;
  const add = sql`, appended AS (
    INSERT INTO ${log} (run, up_to, segment) SELECT id, entries, ${JSON.stringify(append)} FROM saved
    ${replace ? overwrite : NOTHING})`;
  return sql`${replace ? drop : NOTHING} ${append.length > 0 ? add : NOTHING}`;
}

/** Writes only the keys that come or go. */
function writeKeys({ keys }: Names, { summary }: Change): Statement {
  const wanted = filingsOf(summary);
  const remove = sql`DELETE FROM ${keys} WHERE run = (SELECT id FROM saved)`;
  if (wanted.length === 0) return sql`, removed AS (${remove})`;

  const pairs = JSON.stringify(wanted.map(([key, rank]) => [JSON.stringify(key), rank]));
  // Through `text`, because postgres.js would encode a `json` parameter again.
  return sql`, wanted AS (
      SELECT ${hashOfJson(sql`pair ->> 0`)} AS key_hash, (pair ->> 1)::float8 AS rank
      FROM json_array_elements(${pairs}::text::json) AS pair),
    removed AS (${remove} AND (key_hash, rank) NOT IN (SELECT key_hash, rank FROM wanted)),
    added AS (INSERT INTO ${keys} (key_hash, rank, run)
      SELECT key_hash, rank, id FROM wanted, saved ON CONFLICT DO NOTHING)`;
}
