import { AskanceError } from "../error.js";
import { sqlStore } from "../stores/sql/index.js";
import type { Batch } from "../stores/sql/statement.js";
import type { Store } from "../types/store.js";

/** A Cloudflare `D1Database`, such as `env.DB`. Only the parts that `d1Store` uses are listed. */
export interface D1Binding<Prepared = unknown> {
  prepare(sql: string): { bind(...values: unknown[]): Prepared };
  batch(statements: Prepared[]): Promise<{ results: unknown[] }[]>;
}

/** In characters, of up to 4 bytes each. D1 refuses a result of over 50 MB. */
const PAGE_LENGTH = 8_000_000;

/**
 * Creates a store that keeps runs in a Cloudflare D1 database. It creates tables named `askance_*`
 * on first use.
 *
 * @example
 * const agent = createAgent({ model, tools, store: d1Store(env.DB) });
 * @throws {AskanceError} `invalid_config` if `db` is not a D1 binding.
 */
export function d1Store<Prepared>(db: D1Binding<Prepared>): Store {
  if (typeof db?.prepare !== "function" || typeof db.batch !== "function") {
    throw new AskanceError("invalid_config", "d1Store needs a D1 binding, such as env.DB.");
  }
  const batch: Batch = async (statements) => {
    const bound = statements.map(({ text, values }) => db.prepare(text).bind(...values));
    return (await db.batch(bound)).map(({ results }) => results);
  };
  return { ...sqlStore("D1", db, batch, PAGE_LENGTH), maxPollMs: 10_000 };
}
