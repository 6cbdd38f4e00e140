// Runs in the page. It watches IndexedDB from below, where the store cannot tell.
import { indexedDbStore } from "askance";
import { measure } from "./measure.js";

const { put } = IDBObjectStore.prototype;
const { transaction } = IDBDatabase.prototype;

/** A page cannot see the disk, so this counts the values that are put. All of them are ASCII. */
let written = 0;
IDBObjectStore.prototype.put = function (value, key) {
  written += (typeof value === "string" ? value : JSON.stringify(value)).length;
  return put.call(this, value, key);
};

/** Saves that begin together share one transaction. @param {() => Promise<void>} work */
async function inBulk(work) {
  /** @type {IDBTransaction | undefined} */
  let shared;
  IDBDatabase.prototype.transaction = function (names, mode) {
    if (!shared) {
      shared = transaction.call(this, names, mode, { durability: "relaxed" });
      shared.addEventListener("complete", () => {
        shared = undefined;
      });
    }
    return handleOn(shared);
  };
  await work();
  IDBDatabase.prototype.transaction = transaction;
}

/** As much of a transaction as a save uses, with handlers of its own. @param {IDBTransaction} shared */
function handleOn(shared) {
  const handle = /** @type {IDBTransaction} */ ({ objectStore: shared.objectStore.bind(shared) });
  shared.addEventListener("complete", (event) => handle.oncomplete?.(event));
  shared.addEventListener("abort", (event) => handle.onabort?.(event));
  return handle;
}

/** @param {string} name @returns {import("./measure.js").Database} */
const open = (name) => ({
  newStore: () => indexedDbStore({ name }),
  bytesWritten: () => written,
  inBulk,
});

/** @param {number} runs */
export const measureHere = (runs) => measure(open, runs);
