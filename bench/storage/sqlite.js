// SQLite on a file, with the settings that docs/stores.md advises.
import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { sqliteStore } from "askance/sqlite";
import { measure } from "./measure.js";

/** @type {new (path: string) => import("askance/sqlite").SqliteDatabase & { close(): void }} */
const Sqlite = createRequire(import.meta.url)("better-sqlite3");

/** Never checkpointed, the write-ahead log grows by exactly what is written. */
const DURABLE = "PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 0";
const HASTY = "PRAGMA synchronous = OFF; PRAGMA wal_autocheckpoint = 10000";

/** @param {string} folder @param {number} runs */
export async function measureSqlite(folder, runs) {
  /** @type {{ close(): void }[]} */
  const opened = [];
  /** @param {string} name @returns {import("./measure.js").Database} */
  function open(name) {
    const path = join(folder, `${name}.db`);
    const db = new Sqlite(path);
    opened.push(db);
    db.exec(`PRAGMA journal_mode = WAL; ${DURABLE}`);
    return {
      newStore: () => sqliteStore(db),
      bytesWritten: () => statSync(`${path}-wal`).size,
      async inBulk(work) {
        db.exec(HASTY);
        await work();
        db.exec(DURABLE);
      },
    };
  }
  return measure(open, runs).finally(() => {
    for (const db of opened) db.close();
  });
}
