// Runs the store's statements: makes the tables if they are missing, and refuses a newer schema.
import { AskanceError, messageOf } from "../error.js";
import { newerFormat, storeFailure } from "../stores/failure.js";
import { type Statement, sql, verbatim } from "../stores/sql/statement.js";
import type { Query, Row } from "./connection.js";
import { ddl, type Names, VERSION, withFormat } from "./schema.js";

const UNDEFINED_TABLE = "42P01";
const UNDEFINED_COLUMN = "42703";
/** Only where the database's default isolation is above READ COMMITTED. Nothing was changed. */
const SERIALIZATION_FAILURE = "40001";
const SERIALIZATION_TRIES = 10;

const codeOf = (error: unknown) => (error as { code?: unknown } | null)?.code;

/** Every statement must give one row, with the schema's `version`. */
export function executor(query: Query, names: Names): (statement: Statement) => Promise<Row> {
  const run = (statement: Statement, tries = SERIALIZATION_TRIES): ReturnType<Query> =>
    query(statement).catch((error) => {
      if (codeOf(error) !== SERIALIZATION_FAILURE || tries === 1) throw error;
      return run(statement, tries - 1);
    });

  async function attempt(statement: Statement): Promise<Row> {
    const row = await run(statement);
    if (row?.version === undefined) {
      throw new AskanceError("invalid_config", "postgresStore's db must give rows as objects.");
    }
    if (Number(row.version) > VERSION) throw newerFormat("This Postgres database");
    return row;
  }

  /** Gives nothing if the tables, or the row with their version, are not there. */
  async function ifSetUp(statement: Statement): Promise<Row | undefined> {
    try {
      const row = await attempt(statement);
      return row.version === null ? undefined : row;
    } catch (error) {
      if (codeOf(error) !== UNDEFINED_TABLE && codeOf(error) !== UNDEFINED_COLUMN) throw error;
      return undefined;
    }
  }

  async function setUp(): Promise<void> {
    // A newer release may have dropped or renamed what is missing.
    await ifSetUp(sql`${withFormat(names)} SELECT version, now() FROM format`);
    // One transaction. Of those that race, the losers wait for the winner and then meet its tables.
    const block = `DO $$ BEGIN\n${ddl(names)}
      EXCEPTION WHEN unique_violation OR duplicate_table OR duplicate_object THEN NULL; END $$`;
    await run(verbatim(block)).catch((cause) => {
      const problem = `Postgres failed to make the store's tables: ${messageOf(cause)}`;
      const advice = "To make them yourself, run the SQL that postgresSchema() gives.";
      throw new AskanceError("store_failed", `${problem}. ${advice}`, { cause });
    });
  }

  return async (statement) => {
    try {
      return (await ifSetUp(statement)) ?? (await setUp().then(() => attempt(statement)));
    } catch (error) {
      // Node reports a host that refuses on each of its addresses with no message of its own.
      throw storeFailure("Postgres", error instanceof AggregateError ? error.errors[0] : error);
    }
  };
}
