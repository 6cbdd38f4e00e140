import { AskanceError } from "../error.js";
import { sqlStore } from "../stores/sql/index.js";
import type { Store } from "../types/store.js";

/** A Durable Object's `ctx.storage`. Only the parts that `durableObjectStore` uses are listed. */
export interface DurableSqlStorage {
  readonly sql: { exec(sql: string, ...values: unknown[]): { toArray(): unknown[] } };
  transactionSync<T>(work: () => T): T;
}

/**
 * Creates a store that keeps runs in the SQLite database of your own Durable Object, in tables
 * named `askance_*`. List the object's class in `new_sqlite_classes`. To get one object for each
 * run, use `createDurableHandler` instead.
 *
 * @example
 * const agent = createAgent({ model, tools, store: durableObjectStore(state.storage) });
 * @throws {AskanceError} `invalid_config` if `storage` has no SQLite database.
 */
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
