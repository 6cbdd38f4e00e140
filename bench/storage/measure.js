// What is measured in each store. It runs unchanged in Node and in a page.
import { createAgent, memoryStore, tool } from "askance";
import { median } from "../lib/figures.js";
import { FINAL_TEXT, makeHistory, PROMPT } from "../lib/scenario.js";

/** @import { Store } from "askance" */
/**
 * @typedef {object} Database
 * @property {() => Store} newStore
 * @property {() => number} bytesWritten So far.
 * @property {(work: () => Promise<void>) => Promise<void>} inBulk Works without waiting for the disk.
 *
 * @typedef {{ messages: number, stepMs: number, stepBytes: number, loadMs: number }} HistoryCost
 * @typedef {{ histories: HistoryCost[], inboxMs: number }} Costs
 */

const SIZES = [100, 1000, 10_000];
const STEPS = 100;
const READS = 15;
const PAGE = 50;
const PAUSED_ONE_IN = 10;
const SAVES_AT_ONCE = 100;

/** @param {boolean} holds @param {string} fault */
function check(holds, fault) {
  if (!holds) throw new Error(fault);
}

/** @param {() => Promise<void>} work */
async function medianMs(work) {
  const times = [];
  while (times.length < READS) {
    const began = performance.now();
    await work();
    times.push(performance.now() - began);
  }
  return median(times);
}

/** @param {boolean} requiresConfirmation */
const ping = (requiresConfirmation) =>
  tool({
    name: "ping",
    description: "Ping",
    input: { type: "object" },
    requiresConfirmation,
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
  const agent = createAgent({ model, tools: [ping(false)], store: newStore(), limits });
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

/** Gives a function that makes the save of a real run anew, under another id. @param {boolean} paused */
async function copierOfRun(paused) {
  const store = memoryStore();
  const model = () => (paused ? CALL : { text: FINAL_TEXT });
  const { id, createdAt } = await createAgent({ model, tools: [ping(true)], store }).run(PROMPT);
  const [stored, { runs }] = [await store.load(id), await store.list({})];
  const { revision, head, log } = stored ?? {};
  const change = JSON.stringify({
    id,
    expected: null,
    revision,
    head,
    append: log,
    summary: runs[0],
  });
  /** @param {number} index @returns {import("askance").Change} */
  return (index) => {
    const copy = JSON.parse(change.replaceAll(id, crypto.randomUUID()));
    return { ...copy, summary: { ...copy.summary, createdAt: createdAt + index } };
  };
}

/** @param {Database} database @param {number} runs */
async function inboxMs({ newStore, inBulk }, runs) {
  const [paused, completed] = [await copierOfRun(true), await copierOfRun(false)];
  const store = newStore();
  let saved = 0;
  async function lane() {
    while (saved < runs) {
      const copy = saved % PAUSED_ONE_IN ? completed : paused;
      check(await store.save(copy(saved++)), "A run was not saved.");
    }
  }
  await inBulk(async () => void (await Promise.all(Array.from({ length: SAVES_AT_ONCE }, lane))));

  return medianMs(async () => {
    const page = await createAgent({ store: newStore() }).list({
      status: "awaiting_input",
      limit: PAGE,
    });
    const waiting = page.runs.filter(({ pending }) => pending.length === 1);
    check(waiting.length === Math.min(PAGE, Math.ceil(runs / PAUSED_ONE_IN)), "The page is short.");
  });
}

/** @param {(name: string) => Database} open Makes an empty one. @param {number} runs @returns {Promise<Costs>} */
export async function measure(open, runs) {
  // Or the first size would pay for compiling the code.
  for (const round of [1, 2, 3]) await historyCost(open(`warm-up-${round}`), 100);
  const histories = [];
  for (const size of SIZES) histories.push(await historyCost(open(`history-${size}`), size));
  return { histories, inboxMs: await inboxMs(open("inbox"), runs) };
}
