// The subjects take turns, so that a busy moment of the machine falls on all of them.
import { Failure } from "../../scripts/lib/shell.js";
import { median } from "./figures.js";
import { Timeout } from "./host.js";

/** @import { Sample } from "./child.js" */
/**
 * @typedef {{ median: number, min: number, max: number, samples: number, stateBytes?: number }} Summary
 * @typedef {Record<string, Summary | null>} Summaries By name; `null` if a job ran out of time.
 */

/** A subject takes no more samples of a measure once it has spent this long on it. */
const BUDGET_MS = 6_000;

/**
 * @template {{ name: string }} Subject
 * @param {Subject[]} subjects
 * @param {{ warmup?: number, rounds: number, budgetMs?: number }} plan
 * @param {(subject: Subject) => Promise<Sample>} take
 * @returns {Promise<Summaries>}
 */
export async function interleave(subjects, { warmup = 0, rounds, budgetMs = BUDGET_MS }, take) {
  const tallies = subjects.map((subject) => ({
    subject,
    samples: /** @type {Sample[]} */ ([]),
    spentMs: 0,
    timedOut: false,
  }));
  for (let round = 0; round < warmup + rounds; round++) {
    const first = round % tallies.length;
    for (const tally of [...tallies.slice(first), ...tallies.slice(0, first)]) {
      if (tally.timedOut || tally.spentMs > budgetMs) continue;
      const began = performance.now();
      try {
        const sample = await take(tally.subject);
        if (round < warmup) continue;
        tally.samples.push(sample);
        tally.spentMs += performance.now() - began;
      } catch (error) {
        if (!(error instanceof Timeout)) throw new Failure(`${tally.subject.name}: ${error}`);
        tally.timedOut = true;
      }
    }
  }
  return Object.fromEntries(
    tallies.map(({ subject, samples, timedOut }) => [
      subject.name,
      timedOut ? null : summarize(samples),
    ]),
  );
}

/** @param {Sample[]} samples @returns {Summary} */
function summarize(samples) {
  const times = samples.map(({ ms }) => ms);
  return {
    median: median(times),
    min: Math.min(...times),
    max: Math.max(...times),
    samples: times.length,
    stateBytes: samples[0]?.stateBytes,
  };
}
