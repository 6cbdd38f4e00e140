// Opening the database, and transactions as promises.
import { AskanceError } from "../../error.js";
import { newerFormat, storeFailure } from "../failure.js";
import { upgrade, VERSION } from "./schema.js";

/** How long another tab may keep the database from opening before calls fail. */
const BLOCKED_MS = 10_000;

export interface Tables {
  readonly runs: IDBObjectStore;
  readonly log: IDBObjectStore;
}

/** `work` may await only its own requests: anything else ends the transaction early. */
export type Transact = <T>(
  mode: "readonly" | "readwrite",
  work: (tables: Tables) => Promise<T>,
) => Promise<T>;

interface Connection {
  readonly db: Promise<IDBDatabase>;
  isBlocked(): Promise<boolean>;
}

export const resultOf = <T>(request: IDBRequest<T>): Promise<T> =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** Opens the database on first use, and again whenever the connection was lost. */
export function connect(name: string): Transact {
  let connection: Connection | undefined;

  async function begin(mode: IDBTransactionMode, mayReopen: boolean): Promise<IDBTransaction> {
    connection ??= open(name);
    const used = connection;
    // The request is kept, since another would only queue behind it.
    if (await used.isBlocked()) {
      throw new Error("another tab keeps it from being upgraded; close this site's other tabs");
    }
    try {
      return (await used.db).transaction(["runs", "log"], mode, { durability: "strict" });
    } catch (error) {
      if (connection === used) connection = undefined;
      // Closed by the browser, or by us for another tab's upgrade or deletion.
      if (mayReopen && nameOf(error) === "InvalidStateError") return begin(mode, false);
      throw error;
    }
  }

  return async (mode, work) => {
    try {
      return await complete(await begin(mode, true), work);
    } catch (cause) {
      throw explain(name, cause);
    }
  };
}

function open(name: string): Connection {
  if (!globalThis.indexedDB) throw new Error("it is not available here; use another store");
  const request = indexedDB.open(name, VERSION);
  request.onupgradeneeded = () => upgrade(request);
  const db = resultOf(request).then((opened) => {
    opened.onversionchange = () => opened.close();
    return opened;
  });
  // By the clock, because only the first request in the browser's queue is told that it is blocked.
  const waited = new Promise((resolve) => {
    const timer = setTimeout(resolve, BLOCKED_MS);
    db.then(resolve, resolve).then(() => clearTimeout(timer));
  });
  return { db, isBlocked: () => waited.then(() => request.readyState === "pending") };
}

/** Data is saved when its transaction completes, not when its request succeeds. */
async function complete<T>(
  transaction: IDBTransaction,
  work: (tables: Tables) => Promise<T>,
): Promise<T> {
  const committed = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error ?? new Error("it was aborted"));
  });
  const tables = { runs: transaction.objectStore("runs"), log: transaction.objectStore("log") };
  try {
    return (await Promise.all([work(tables), committed]))[0];
  } catch (error) {
    try {
      transaction.abort();
    } catch {
      // It has ended already.
    }
    throw error;
  }
}

const nameOf = (error: unknown) => (error as Error | undefined)?.name;

function explain(name: string, cause: unknown): AskanceError {
  const database = `The IndexedDB database ${JSON.stringify(name)}`;
  if (nameOf(cause) === "VersionError") return newerFormat(database);
  if (nameOf(cause) !== "QuotaExceededError") return storeFailure(database, cause);
  const message = `${database} is over this site's storage quota. Delete runs or free disk space.`;
  return new AskanceError("store_failed", message, { cause });
}
