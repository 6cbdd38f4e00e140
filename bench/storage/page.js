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

/** @param {() => Promise<void>} work */
async function inBulk(work) {
  IDBDatabase.prototype.transaction = function (names, mode) {
    return transaction.call(this, names, mode, { durability: "relaxed" });
  };
  await work();
  IDBDatabase.prototype.transaction = transaction;
}

/** @param {string} name @returns {import("./measure.js").Database} */
const open = (name) => ({
  newStore: () => indexedDbStore({ name }),
  bytesWritten: () => written,
  inBulk,
});

/** @param {number} runs */
export const measureHere = (runs) => measure(open, runs);
