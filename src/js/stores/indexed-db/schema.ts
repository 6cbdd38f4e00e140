// The object stores, and how those of an earlier release become today's.
import type { Change } from "../../types/store.js";
import { filingsOf, INDEXES, type Keys, keysOf } from "../listing.js";

export const VERSION = 2;

/** The index that `find` reads. */
export const FILINGS = "filings";

export interface Row extends Keys {
  readonly id: string;
  readonly revision: number;
  readonly head: string;
  /** As JSON. */
  readonly summary: string;
  /** The length of the log. */
  readonly entries: number;
  readonly filings: readonly (readonly [key: string, rank: number, id: string])[];
}

export const indexedFields = (summary: Change["summary"]): Keys & Pick<Row, "filings"> => ({
  ...keysOf(summary),
  filings: filingsOf(summary).map(([key, rank]) => [key, rank, summary.id]),
});

/** Makes whatever is missing. It is one transaction, so a failure leaves the old version whole. */
export function upgrade({ result: db, transaction }: IDBOpenDBRequest): void {
  if (!db.objectStoreNames.contains("runs")) {
    db.createObjectStore("runs", { keyPath: "id" });
    db.createObjectStore("log");
  }
  const runs = (transaction as IDBTransaction).objectStore("runs");
  for (const fields of INDEXES) {
    if (!runs.indexNames.contains(fields.join()))
      runs.createIndex(fields.join(), [...fields, "id"]);
  }
  runs.createIndex(FILINGS, FILINGS, { multiEntry: true });

  const request = runs.openCursor();
  request.onsuccess = () => {
    const cursor = request.result;
    cursor?.update(reindexed(cursor.value));
    cursor?.continue();
  };
}

function reindexed(row: Row): Row {
  try {
    return { ...row, ...indexedFields(JSON.parse(row.summary)) };
  } catch {
    // One damaged row must not keep the database from opening.
    return row;
  }
}
