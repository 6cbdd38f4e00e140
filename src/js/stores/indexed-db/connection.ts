// Opening the database, and transactions as promises.
import { AskanceError } from "../../error.js";
import { newerFormat, storeFailure } from "../failure.js";
import { INDEXES } from "../listing.js";

const VERSION = 1;

export interface Tables {
  readonly runs: IDBObjectStore;
  readonly log: IDBObjectStore;
}

/** `work` may await only its own requests: anything else ends the transaction early. */
export type Transact = <T>(
  mode: "readonly" | "readwrite",
  work: (tables: Tables) => Promise<T>,
) => Promise<T>;

export const resultOf = <T>(request: IDBRequest<T>): Promise<T> =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** Opens the database on first use, and again whenever the connection was lost. */
export function connect(name: string): Transact {
  let connection: Promise<IDBDatabase> | undefined;

  async function begin(mode: IDBTransactionMode, mayReopen: boolean): Promise<IDBTransaction> {
    connection ??= open(name);
    const used = connection;
    try {
      return (await used).transaction(["runs", "log"], mode, { durability: "strict" });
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

async function open(name: string): Promise<IDBDatabase> {
  if (!globalThis.indexedDB) throw new Error("it is not available here; use another store");
  const request = indexedDB.open(name, VERSION);
  request.onupgradeneeded = () => {
    const runs = request.result.createObjectStore("runs", { keyPath: "id" });
    for (const fields of INDEXES) runs.createIndex(fields.join(), [...fields, "id"]);
    request.result.createObjectStore("log");
  };
  const db = await resultOf(request);
  db.onversionchange = () => db.close();
  return db;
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
