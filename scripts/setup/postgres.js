// PostgreSQL's server. The setting POSTGRES_BIN names the folder of its programs outright.
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { Failure, isProgram, onPath, say } from "../lib/shell.js";
import { tryApt } from "./apt.js";

/** Debian keeps each version's programs here, and not on PATH. */
const DEBIAN = "/usr/lib/postgresql";

export const NO_POSTGRES =
  "PostgreSQL is not installed. Put its initdb on PATH, or set POSTGRES_BIN to that folder";

/** @param {string} folder */
const hasServer = (folder) => ["initdb", "postgres"].every((name) => isProgram(join(folder, name)));

/** The folder that has `initdb` and `postgres`. */
export function findPostgres() {
  const setting = process.env.POSTGRES_BIN;
  if (setting && hasServer(setting)) return setting;
  if (setting) throw new Failure(`POSTGRES_BIN is "${setting}", which lacks initdb or postgres.`);
  const initdb = onPath("initdb");
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN) : [];
  return [
    ...(initdb ? [dirname(realpathSync(initdb))] : []),
    ...versions.sort((a, b) => Number(b) - Number(a)).map((each) => join(DEBIAN, each, "bin")),
  ].find(hasServer);
}

export function setUpPostgres() {
  if (!findPostgres()) tryApt("postgresql");
  if (!findPostgres()) say(`${NO_POSTGRES}. What needs a server is skipped`);
}
