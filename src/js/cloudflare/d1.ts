import { AskanceError } from "../error.js";
import { sqlStore } from "../stores/sql/index.js";
import type { Store } from "../types/store.js";

/** The part of a `D1Database` that the store uses. */
export interface D1Binding<Prepared = unknown> {
  prepare(sql: string): { bind(...values: unknown[]): Prepared };
  batch(statements: Prepared[]): Promise<{ results: unknown[] }[]>;
}

/** Keeps runs in tables named `askance_*`. Each load, save or list is one round trip. */
export function d1Store<Prepared>(db: D1Binding<Prepared>): Store {
  if (typeof db?.prepare !== "function" || typeof db.batch !== "function") {
    throw new AskanceError("invalid_config", "d1Store needs a D1 binding, such as env.DB.");
  }
  const store = sqlStore("D1", db, async (statements) => {
    const bound = statements.map(({ text, values }) => db.prepare(text).bind(...values));
    return (await db.batch(bound)).map(({ results }) => results);
  });
  return { ...store, maxPollMs: 10_000 };
}
