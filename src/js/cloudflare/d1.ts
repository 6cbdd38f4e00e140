import { AskanceError } from "../error.js";
import { sqlStore } from "../stores/sql/index.js";
import type { Batch } from "../stores/sql/statement.js";
import type { Store } from "../types/store.js";

/** The part of a `D1Database` that the store uses. */
export interface D1Binding<Prepared = unknown> {
  prepare(sql: string): { bind(...values: unknown[]): Prepared };
  batch(statements: Prepared[]): Promise<{ results: unknown[] }[]>;
}

/** In characters, of up to 4 bytes each. D1 refuses a result of over 50 MB. */
const PAGE_LENGTH = 8_000_000;

/** Keeps runs in tables named `askance_*`. Each call is one round trip, but for a very long log. */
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
