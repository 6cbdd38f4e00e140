import { AskanceError, messageOf } from "./error.js";
import { sqlStore } from "./stores/sql/index.js";
import {
  type Batch,
  type SqlValue,
  type Statement,
  sql,
  verbatim,
} from "./stores/sql/statement.js";
import { sleep } from "./stores/turns.js";
import type { Store } from "./types/store.js";

/** What node:sqlite, better-sqlite3 and bun:sqlite have in common. */
export interface SqliteDatabase {
  exec(sql: string): unknown;
  prepare(sql: string): SqliteStatement;
}

export interface SqliteStatement {
  all(...values: SqlValue[]): unknown[];
  run(...values: SqlValue[]): unknown;
  /** Where this is false, better-sqlite3 refuses `all`. */
  readonly reader?: boolean;
}

/** SQLite blocks the thread while it waits, so it waits briefly and is then asked again. */
const BUSY_TIMEOUT_MS = 250;
const GIVE_UP_MS = 30_000;

/**
 * Keeps runs in tables named `askance_*` of an open database, which any number of processes may
 * share. Closing it stays the caller's job.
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

  function ensureBusyTimeout(): void {
    const [setting] = rowsOf(sql`PRAGMA busy_timeout`) as { timeout: number | bigint }[];
    if (!setting?.timeout) db.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
  }

  function transact(statements: readonly Statement[], access: "read" | "write"): unknown[][] {
    if (prepared.size === 0) ensureBusyTimeout();
    // A writer takes its lock at once: two that began as readers would deadlock.
    rowsOf(verbatim(access === "write" ? "BEGIN IMMEDIATE" : "BEGIN"));
    try {
      const results = statements.map(rowsOf);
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

  const batch: Batch = async (statements, access) => {
    const deadline = Date.now() + GIVE_UP_MS;
    for (;;) {
      try {
        return transact(statements, access);
      } catch (error) {
        if (!messageOf(error).includes("database is locked") || Date.now() > deadline) throw error;
        await sleep(Math.random() * 10);
      }
    }
  };

  return sqlStore("SQLite", db, batch);
}
