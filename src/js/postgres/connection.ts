// What the drivers have in common: a statement and its parameters give rows.
import { AskanceError } from "../error.js";
import type { SqlValue, Statement } from "../stores/sql/statement.js";

type Rows = readonly unknown[];
type QueryFunction = (text: string, params: SqlValue[]) => PromiseLike<Rows | { rows: Rows }>;

/** A `pg` pool, a PGlite database, or a function that runs one statement and returns its rows. */
export type PostgresDatabase = { query: QueryFunction } | QueryFunction;

export type Row = Readonly<Record<string, unknown>>;

/** Gives the statement's first row. */
export type Query = (statement: Statement) => Promise<Row | undefined>;

export function connect(db: PostgresDatabase): Query {
  const run = queryFunctionOf(db);
  return async ({ text, values }) => {
    let count = 0;
    const numbered = text.replaceAll("?", () => `$${++count}`);
    const result = await run(numbered, [...values]);
    const rows = Array.isArray(result) ? result : (result as { rows?: unknown } | undefined)?.rows;
    if (Array.isArray(rows)) return rows[0];
    throw new AskanceError("invalid_config", "postgresStore's db must give rows, or { rows }.");
  };
}

function queryFunctionOf(db: PostgresDatabase): QueryFunction {
  const { query, unsafe } = Object(db);
  if (typeof query === "function") return query.bind(db);
  // The `sql` of postgres.js is a function too, but only for templates.
  if (typeof db === "function" && !unsafe) return db;
  throw new AskanceError(
    "invalid_config",
    "postgresStore needs an object with query(text, params), such as a pg pool, or a function " +
      "that gives rows. For postgres.js, pass (text, params) => sql.unsafe(text, params).",
  );
}
