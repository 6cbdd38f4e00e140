import { AskanceError } from "../error.js";
import { copyOptions } from "../options.js";
import { listingOf, pageOf } from "../stores/listing.js";
import { lastEntries } from "../stores/segments.js";
import type { Store } from "../types/store.js";
import { connect, type PostgresDatabase } from "./connection.js";
import { executor } from "./executor.js";
import type { PostgresListen } from "./listener.js";
import { postgresPeers } from "./peers.js";
import { findStatement, listStatement, loadStatement } from "./reads.js";
import { saveStatement } from "./save.js";
import { ddl, namesOf } from "./schema.js";

export type { PostgresDatabase, PostgresListen };

export interface PostgresOptions {
  /** Begins the name of each table, and may name a schema: `"private.askance_"`. Default `"askance_"`. */
  readonly prefix?: string | undefined;
  /** Carries changes and streamed text between processes. Without it, they poll for changes. */
  readonly listen?: PostgresListen | undefined;
}

/**
 * Keeps runs in a PostgreSQL database, which any number of processes may share. It makes its
 * tables on first use. Closing the database stays the caller's job.
 *
 * ```js
 * const store = postgresStore(new pg.Pool({ connectionString }));
 * ```
 */
export function postgresStore(db: PostgresDatabase, options: PostgresOptions = {}): Store {
  const { prefix, listen } = checked("postgresStore", options, ["prefix", "listen"]);
  if (listen !== undefined && typeof listen !== "function") {
    throw new AskanceError("invalid_config", "postgresStore's listen must be a function.");
  }
  const names = namesOf(prefix);
  const query = connect(db);
  const execute = executor(query, names);

  return {
    async load(id, { from = 0 } = {}) {
      const { revision, entries, head, lines } = await execute(loadStatement(names, id, from));
      if (typeof head !== "string") return undefined;
      const log = lastEntries(split(lines), Number(entries) - from);
      return { revision: Number(revision), head, log };
    },
    async save(change) {
      const { saved } = await execute(saveStatement(names, change));
      return Number(saved) === 1;
    },
    async list(filters) {
      const listing = listingOf(filters);
      const { lines } = await execute(listStatement(names, listing));
      return pageOf(listing, parsed(lines));
    },
    find: async (search) => parsed((await execute(findStatement(names, search))).lines),
    ...(listen && { peers: postgresPeers(query, names.channel, listen) }),
  };
}

/**
 * The SQL that makes the store's tables and indexes, for a migration. It can be run again.
 *
 * ```js
 * await pool.query(postgresSchema());
 * ```
 */
export function postgresSchema(options: Pick<PostgresOptions, "prefix"> = {}): string {
  return ddl(namesOf(checked("postgresSchema", options, ["prefix"]).prefix));
}

/** A misspelt `prefix` would mix two stores' runs. */
function checked<T extends object>(taker: string, options: T, known: readonly string[]): T {
  const other = Object.keys(copyOptions(taker, options)).find((name) => !known.includes(name));
  if (other === undefined) return options;
  throw new AskanceError("invalid_config", `${taker} takes ${known.join(" and ")}, not ${other}.`);
}

const split = (lines: unknown): string[] => (typeof lines === "string" ? lines.split("\n") : []);
const parsed = <T>(lines: unknown): T[] => split(lines).map((line) => JSON.parse(line));
