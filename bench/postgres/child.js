// Holds one library's agent in a process of its own, as a server does, and does the jobs it is sent.
import assert from "node:assert/strict";
import { approvalWorld, FINAL_TEXT, makeHistory, PROMPT } from "../lib/scenario.js";

/**
 * @import { Turn, World } from "../lib/scenario.js"
 *
 * @typedef {object} Adapter
 * @property {(messages: Turn[]) => Promise<unknown>} pause Gives what an approval needs, as JSON.
 * @property {(approval: any) => Promise<string | undefined>} resume Gives the final text.
 *
 * @typedef {(url: string, world: World, options: object) => Promise<Adapter>} Open
 * @typedef {typeof jobs} Jobs
 */

const RUNS_AT_ONCE = 8;

globalThis.fetch = () => {
  console.error("An adapter tried to use the network.");
  process.exit(1);
};

const world = approvalWorld();
/** @type {Adapter} */
let adapter;

/** @param {Turn[]} history */
async function pause(history = []) {
  const approval = await adapter.pause([...history, { role: "user", content: PROMPT }]);
  assert.ok(approval, "it did not pause");
  return approval;
}

/** @param {Turn[]} [history] */
const cycle = async (history) =>
  assert.equal(await adapter.resume(await pause(history)), FINAL_TEXT);

const jobs = {
  /** @param {{ file: string, url: string, options?: object }} subject */
  async open({ file, url, options = {} }) {
    adapter = await (await import(file)).open(url, world, options);
    await cycle();
  },

  /** @param {number} messages */
  async cycle(messages) {
    const history = makeHistory(messages);
    world.toolRuns = 0;
    const began = performance.now();
    await cycle(history);
    const ms = performance.now() - began;
    assert.equal(world.toolRuns, 1);
    return { ms };
  },

  pause: () => pause(),

  /** Gives how often the tool ran. To refuse a repeat is as good as to ignore it. */
  async approve(/** @type {unknown} */ approval) {
    world.toolRuns = 0;
    await adapter.resume(approval).catch(() => {});
    return world.toolRuns;
  },

  /** Gives runs a second. @param {number} ms */
  async saturate(ms) {
    world.toolRuns = 0;
    let runs = 0;
    const began = performance.now();
    const lane = async () => {
      for (; performance.now() - began < ms; runs++) await cycle();
    };
    await Promise.all(Array.from({ length: RUNS_AT_ONCE }, lane));
    assert.equal(world.toolRuns, runs);
    return (1000 * runs) / (performance.now() - began);
  },
};

process.on("disconnect", () => process.exit());
process.on("message", async (/** @type {{ job: keyof Jobs, input: never }} */ { job, input }) =>
  process.send?.({ result: await jobs[job](input) }),
);
