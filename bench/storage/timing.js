import { median } from "../lib/figures.js";

/** The small store, with which the large one is compared. */
export const FEW_RUNS = 1000;

const READS = 15;

/** @param {boolean} holds @param {string} fault */
export function check(holds, fault) {
  if (!holds) throw new Error(fault);
}

/** @param {() => Promise<void>} work */
export async function medianMs(work) {
  const times = [];
  while (times.length < READS) {
    const began = performance.now();
    await work();
    times.push(performance.now() - began);
  }
  return median(times);
}
