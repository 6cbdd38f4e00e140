// The tables, and the forms that text takes in them. All of it is stored: add, but never change.
import { AskanceError } from "../error.js";
import { type Statement, sql, verbatim } from "../stores/sql/statement.js";

export const VERSION = 1;

/** With the longest index's name, this fits the 63 bytes that Postgres keeps of a name. */
const LONGEST_PREFIX = 40;
const PREFIX = /^(?:([a-z_][a-z0-9_]*)\.)?([a-z_][a-z0-9_]*)$/;

export type Names = ReturnType<typeof namesOf>;

export function namesOf(prefix: unknown = "askance_") {
  const [whole, schema, start] = (typeof prefix === "string" && PREFIX.exec(prefix)) || [];
  if (!whole || whole.length > LONGEST_PREFIX) {
    throw new AskanceError(
      "invalid_config",
      `prefix must be like "askance_" or "my_schema.askance_": up to ${LONGEST_PREFIX} lower-case ` +
        "letters, digits and underscores, and no digit first.",
    );
  }
  const table = (name: string) => verbatim(`${schema ? `"${schema}".` : ""}${start}${name}`);
  return {
    schema: table("schema"),
    runs: table("runs"),
    log: table("log"),
    keys: table("keys"),
    index: (name: string) => `${start}${name}`,
    /** It needs no quotes, and no two prefixes have the same. */
    channel: `${whole.replace(".", () => "$")}changes`,
  };
}

/** An agent lists only the runs of its own name, so each index begins with that. */
const RUN_INDEXES = [
  ["recency", "recency", "recency IS NOT NULL"],
  ["status", "status, recency", "status IS NOT NULL"],
  ["pending", "recency", "pending"],
  ["wake", "wake", "wake IS NOT NULL"],
].flatMap(([name, columns, condition]) => [
  [name, `name_hash, ${columns}, id`, condition],
  [
    `owner_${name}`,
    `name_hash, owner_hash, ${columns}, id`,
    `owner_hash IS NOT NULL AND ${condition}`,
  ],
]);

/** JSON is kept as `text`, because `jsonb` refuses a NUL and a lone surrogate, and reorders keys. */
export const ddl = ({ schema, runs, log, keys, index }: Names): string =>
  `CREATE TABLE IF NOT EXISTS ${schema.text} (version integer PRIMARY KEY);
INSERT INTO ${schema.text} SELECT ${VERSION} WHERE NOT EXISTS (SELECT FROM ${schema.text});

CREATE TABLE IF NOT EXISTS ${runs.text} (
  id text COLLATE "C" PRIMARY KEY,
  revision bigint NOT NULL,
  entries integer NOT NULL,
  name_hash bytea,
  owner_hash bytea,
  status text,
  pending boolean NOT NULL,
  recency double precision,
  wake double precision,
  summary text NOT NULL,
  head text NOT NULL
);
${RUN_INDEXES.map(
  ([name, columns, condition]) => `CREATE INDEX IF NOT EXISTS ${index(`runs_${name}`)}
  ON ${runs.text} (${columns}) WHERE ${condition};`,
).join("\n")}

CREATE TABLE IF NOT EXISTS ${log.text} (
  run text COLLATE "C",
  up_to integer,
  segment text NOT NULL,
  PRIMARY KEY (run, up_to)
);

CREATE TABLE IF NOT EXISTS ${keys.text} (
  key_hash bytea,
  rank double precision,
  run text COLLATE "C",
  PRIMARY KEY (key_hash, rank, run)
);
CREATE INDEX IF NOT EXISTS ${index("keys_run")} ON ${keys.text} (run);
`;

/** Begins every statement, so that a process that is already running sees an upgrade at once. */
export const withFormat = ({ schema }: Names): Statement =>
  sql`WITH format AS (SELECT max(version) AS version FROM ${schema})`;

const PRIVATE_USE = 0xf0000;
const FIRST_SURROGATE = 0xd800;

/**
 * An id as it is stored. Postgres refuses a NUL and drivers merge lone surrogates, so those are
 * moved, in such a way that the stored bytes sort as JavaScript sorts the ids.
 */
export const storedId = (id: string): string =>
  // biome-ignore lint/suspicious/noControlCharactersInRegex: NUL, and what stands for it.
  id.replace(/[\x00\x01\ud800-\uffff]/g, (found) => {
    const unit = found.charCodeAt(0);
    if (unit < FIRST_SURROGATE) return `\x01${unit}`;
    return String.fromCodePoint(PRIVATE_USE + unit - FIRST_SURROGATE);
  });

/** Names, owners and keys are indexed by the hash of their JSON: an index entry holds only 2.7 kB. */
export const hashOfJson = (json: Statement): Statement => sql`sha256(convert_to(${json}, 'UTF8'))`;

export const hashOf = (text: string | undefined): Statement =>
  text === undefined ? sql`NULL` : hashOfJson(sql`${JSON.stringify(text)}`);
