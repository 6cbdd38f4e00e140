// The SQLite drivers that this runtime has, and files for them.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import BetterSqlite from "better-sqlite3";

const builtin = await import("node:sqlite").catch(() => undefined);

/** `open(path)` gives a database. A driver that is missing says why in `skip`. */
export const drivers = [
  { name: "better-sqlite3", open: (path) => new BetterSqlite(path), skip: false },
  {
    name: "node:sqlite",
    open: (path) => new builtin.DatabaseSync(path),
    skip: !builtin && `Node ${process.versions.node} has no node:sqlite`,
  },
];

/** A path for a database, in a folder that is removed after the test `t`. */
export function databasePath(t) {
  const folder = mkdtempSync(join(tmpdir(), "askance-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, "runs.db");
}

/** A block of the docs that imports node:sqlite, changed as they tell the users of Node 20. */
export const onThisNode = (code) =>
  builtin
    ? code
    : code.replace('{ DatabaseSync } from "node:sqlite"', 'DatabaseSync from "better-sqlite3"');
