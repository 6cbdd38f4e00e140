import { AskanceError } from "../error.js";
import { sqlStore } from "../stores/sql/index.js";
import type { Store } from "../types/store.js";

/** The part of a `DurableObjectStorage` that the store uses. */
export interface DurableSqlStorage {
  readonly sql: { exec(sql: string, ...values: unknown[]): { toArray(): unknown[] } };
  transactionSync<T>(work: () => T): T;
}

/** Keeps runs in a Durable Object's own SQLite database, in tables named `askance_*`. */
export function durableObjectStore(storage: DurableSqlStorage): Store {
  if (typeof storage?.sql?.exec !== "function") {
    throw new AskanceError(
      "invalid_config",
      "durableObjectStore needs the ctx.storage of a class listed in new_sqlite_classes.",
    );
  }
  return sqlStore("Durable Object", storage, (statements) =>
    storage.transactionSync(() =>
      statements.map(({ text, values }) => storage.sql.exec(text, ...values).toArray()),
    ),
  );
}
