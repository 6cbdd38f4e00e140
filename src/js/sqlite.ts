import { AskanceError } from "./error.js";
import { sqlStore } from "./stores/sql/index.js";
import { LockQueue } from "./stores/sql/lock-queue.js";
import {
  type Access,
  type Batch,
  type SqlValue,
  type Statement,
  sql,
  verbatim,
} from "./stores/sql/statement.js";
import type { Store } from "./types/store.js";

/** An open database from node:sqlite, better-sqlite3 or bun:sqlite. */
export interface SqliteDatabase {
  exec(sql: string): unknown;
  prepare(sql: string): SqliteStatement;
}

/** A prepared statement, as `SqliteDatabase.prepare` returns it. */
export interface SqliteStatement {
  all(...values: SqlValue[]): unknown[];
  run(...values: SqlValue[]): unknown;
  /** Where this is false, better-sqlite3 refuses `all`. */
  readonly reader?: boolean;
}

/** Left on a connection that had none, for its owner's queries. */
const DEFAULT_BUSY_TIMEOUT_MS = 250;
/** Without WAL a commit needs the readers gone, and new ones stay out only while it blocks. */
const COMMIT_WAIT_MS = 10;

/**
 * Creates a store that keeps runs in an open SQLite database, which several processes may share. It
 * creates tables named `askance_*` on first use. It never closes the database.
 *
 * @example
 * import Database from "better-sqlite3";
 *
 * const agent = createAgent({ model, tools, store: sqliteStore(new Database("runs.db")) });
 * @throws {AskanceError} `invalid_config` if `db` is not a database from node:sqlite,
 * better-sqlite3 or bun:sqlite.
 */
export function sqliteStore(db: SqliteDatabase): Store {
  if (typeof db?.prepare !== "function" || typeof db.exec !== "function") {
    throw new AskanceError(
      "invalid_config",
      "sqliteStore needs an open database of node:sqlite, better-sqlite3 or bun:sqlite.",
    );
  }
  const prepared = new Map<string, SqliteStatement>();

  function rowsOf({ text, values }: Statement): unknown[] {
    const statement = prepared.get(text) ?? db.prepare(text);
    prepared.set(text, statement);
    if (statement.reader !== false) return statement.all(...values);
    statement.run(...values);
    return [];
  }

  const setBusyTimeout = (ms: number | bigint) => db.exec(`PRAGMA busy_timeout = ${ms}`);

  /** Makes a lock an error at once, and then puts the owner's `busy_timeout` back. */
  function withoutBlocking<T>(work: () => T): T {
    const fallback = prepared.size === 0 ? DEFAULT_BUSY_TIMEOUT_MS : 0;
    const [setting] = rowsOf(sql`PRAGMA busy_timeout`) as { timeout: number | bigint }[];
    setBusyTimeout(0);
    try {
      return work();
    } finally {
      setBusyTimeout(setting?.timeout || fallback);
    }
  }

  function transact(statements: readonly Statement[], access: Access, isRetry: boolean) {
    // A writer takes its lock at once: two that began as readers would deadlock.
    rowsOf(verbatim(access === "write" ? "BEGIN IMMEDIATE" : "BEGIN"));
    try {
      const results = statements.map(rowsOf);
      if (isRetry) setBusyTimeout(COMMIT_WAIT_MS);
      rowsOf(sql`COMMIT`);
      return results;
    } catch (error) {
      try {
        db.exec("ROLLBACK");
      } catch {
        // After some errors, such as a full disk, SQLite has rolled back by itself.
      }
      throw error;
    }
  }

  const queue = new LockQueue();
  const batch: Batch = (statements, access) =>
    queue.run(access, (isRetry) => withoutBlocking(() => transact(statements, access, isRetry)));

  return sqlStore("SQLite", db, batch);
}
