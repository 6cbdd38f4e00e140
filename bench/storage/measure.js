// What is measured in each store. It runs unchanged in Node and in a page.
import { createAgent, tool } from "askance";
import { median } from "../lib/figures.js";
import { FINAL_TEXT, makeHistory, PROMPT } from "../lib/scenario.js";
import { searchCosts } from "./searches.js";
import { check, medianMs } from "./timing.js";

/** @import { Store } from "askance" */
/**
 * @typedef {object} Database
 * @property {() => Store} newStore
 * @property {() => number} bytesWritten So far.
 * @property {(work: () => Promise<void>) => Promise<void>} inBulk Works without waiting for the disk.
 *
 * @typedef {{ messages: number, stepMs: number, stepBytes: number, loadMs: number }} HistoryCost
 * @typedef {{ histories: HistoryCost[], searches: import("./searches.js").SearchCost[] }} Costs
 */

const SIZES = [100, 1000, 10_000];
const STEPS = 100;

const ping = tool({
  name: "ping",
  description: "Ping",
  input: { type: "object" },
  execute: () => "pong",
});

const CALL = { toolCalls: [{ name: "ping", arguments: {} }] };

/**
 * A step lasts from one model call to the next: it saves a reply, runs a tool and saves its result.
 * @param {Database} database
 * @param {number} messages
 * @returns {Promise<HistoryCost>}
 */
async function historyCost({ newStore, bytesWritten }, messages) {
  /** @type {number[]} */
  const times = [];
  /** @type {number[]} */
  const sizes = [];
  let last = { at: 0, bytes: 0 };
  let calls = 0;
  function model() {
    const [at, bytes] = [performance.now(), bytesWritten()];
    if (calls++ > 0) {
      times.push(at - last.at);
      sizes.push(bytes - last.bytes);
    }
    last = { at: performance.now(), bytes };
    return calls > STEPS ? { text: FINAL_TEXT } : CALL;
  }
  const limits = { steps: STEPS + 1 };
  const agent = createAgent({ model, tools: [ping], store: newStore(), limits });
  const long = await agent.run([...makeHistory(messages), { role: "user", content: PROMPT }]);
  check(long.text === FINAL_TEXT && times.length === STEPS, `The run is ${long.status}.`);

  // A new agent on a new store has nothing cached.
  const loadMs = await medianMs(async () => {
    const run = await createAgent({ store: newStore() }).get(long.id);
    check(run?.messages.length === long.messages.length, "The loaded run lacks messages.");
  });
  const stepBytes = sizes.reduce((sum, size) => sum + size) / STEPS;
  return { messages, stepMs: median(times), stepBytes, loadMs };
}

/** @param {(name: string) => Database} open Makes an empty one. @param {number} runs @returns {Promise<Costs>} */
export async function measure(open, runs) {
  // Or the first size would pay for compiling the code.
  for (const round of [1, 2, 3]) await historyCost(open(`warm-up-${round}`), 100);
  const histories = [];
  for (const size of SIZES) histories.push(await historyCost(open(`history-${size}`), size));
  return { histories, searches: await searchCosts(open("searches"), runs) };
}
