import { AskanceError } from "../error.js";
import { listingOf, pageOf } from "../stores/listing.js";
import { lastEntries } from "../stores/segments.js";
import type { Store } from "../types/store.js";
import { copyOptions } from "../util/options.js";
import { connect, type PostgresDatabase } from "./connection.js";
import { executor } from "./executor.js";
import type { PostgresListen } from "./listener.js";
import { postgresPeers } from "./peers.js";
import { findStatement, listStatement, loadStatement } from "./reads.js";
import { saveStatement } from "./save.js";
import { ddl, namesOf } from "./schema.js";

export type { PostgresDatabase, PostgresListen };

/** The options of `postgresStore`. */
export interface PostgresOptions {
  /**
   * The start of each table's name. It may include a schema, as in `"private.askance_"`. Default
   * `"askance_"`.
   */
  readonly prefix?: string | undefined;
  /**
   * Uses `LISTEN` to share changes and streamed text between processes. Without it, processes poll
   * for changes.
   */
  readonly listen?: PostgresListen | undefined;
}

/**
 * Creates a store that keeps runs in a PostgreSQL database, which several processes may share. It
 * creates its tables on first use. It never closes the database.
 *
 * @example
 * import pg from "pg";
 *
 * const store = postgresStore(new pg.Pool({ connectionString: process.env.DATABASE_URL }));
 * @throws {AskanceError} `invalid_config` if `db` cannot run queries, or an option is wrong or
 * unknown.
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
 * Returns the SQL that creates the store's tables and indexes, for use in your own migration. The
 * SQL is safe to run more than once.
 *
 * @example
 * console.log(postgresSchema({ prefix: "private.askance_" }));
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
