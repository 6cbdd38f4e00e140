// The measurements. A subject is a library with two processes on one server.
import { median } from "../lib/figures.js";
import { interleave } from "../lib/sample.js";
import { startMeter } from "./meter.js";
import { Worker } from "./worker.js";

/**
 * @typedef {{ name: string, file: string, options?: object }} Library
 * @typedef {{ library: Library, name: string, first: Worker, second: Worker }} Subject
 * @typedef {{ rounds: number, saturateMs: number }} Plan
 * @typedef {Awaited<ReturnType<typeof measure>>} Results
 */

export const SIZES = [0, 1000];
export const APPROVALS = 20;

/** @param {Library[]} libraries @param {string} url @param {Plan} plan */
export async function measure(libraries, url, { rounds, saturateMs }) {
  /** @type {Subject[]} */
  const subjects = libraries.map((library) => {
    return { library, name: library.name, first: new Worker(), second: new Worker() };
  });
  try {
    const results = [];
    for (const subject of subjects) {
      const traffic = await trafficOf(subject.library, url);
      const { first, second } = subject;
      await Promise.all(
        [first, second].map((each) => each.call("open", { ...subject.library, url })),
      );
      const executions = await executionsOf(subject);
      // This also warms both processes up, for the times below.
      await Promise.all([first, second].map((each) => each.call("saturate", saturateMs / 2)));
      const one = await first.call("saturate", saturateMs);
      const two = await Promise.all(
        [first, second].map((each) => each.call("saturate", saturateMs)),
      );
      const runsPerSecond = [one, two.reduce((a, b) => a + b)];
      results.push({ name: subject.name, traffic, executions, runsPerSecond });
    }
    /** @type {import("../lib/sample.js").Summaries[]} */
    const times = [];
    for (const size of SIZES) {
      const plan = { warmup: 2, rounds, budgetMs: 3000 };
      times.push(await interleave(subjects, plan, ({ first }) => first.call("cycle", size)));
    }
    return results.map((each) => ({
      ...each,
      ms: times.map((by) => by[each.name]?.median ?? NaN),
    }));
  } finally {
    await Promise.all(subjects.flatMap(({ first, second }) => [first.close(), second.close()]));
  }
}

/** For each size, the medians of three cycles. @param {Library} library @param {string} url */
async function trafficOf(library, url) {
  const meter = await startMeter(url);
  const worker = new Worker();
  try {
    await worker.call("open", { ...library, url: meter.url });
    const bySize = [];
    for (const size of SIZES) {
      /** @type {ReturnType<typeof meter.take>[]} */
      const samples = [];
      for (meter.take(); samples.length < 3; samples.push(meter.take())) {
        await worker.call("cycle", size);
      }
      /** @param {keyof (typeof samples)[number]} count */
      const usual = (count) => median(samples.map((sample) => sample[count]));
      bySize.push({
        statements: usual("statements"),
        sent: usual("sent"),
        received: usual("received"),
      });
    }
    return bySize;
  } finally {
    await worker.close();
  }
}

/** How often the tool runs when each approval reaches both processes. @param {Subject} subject */
async function executionsOf({ first, second }) {
  const executions = { together: 0, inTurn: 0 };
  for (let count = 0; count < APPROVALS; count++) {
    const [racing, repeated] = [await first.call("pause"), await first.call("pause")];
    const runs = await Promise.all([first, second].map((each) => each.call("approve", racing)));
    executions.together += runs.reduce((a, b) => a + b);
    for (const each of [first, second]) executions.inTurn += await each.call("approve", repeated);
  }
  return executions;
}
