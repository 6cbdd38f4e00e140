// What it costs to find runs among a few, and then among many. One run in ten waits for a review,
// and half of those wait for the approver who looks. The others were approved and are completed.
import { approve, createAgent, memoryStore, tool } from "askance";
import { FINAL_TEXT, PROMPT } from "../lib/scenario.js";
import { check, FEW_RUNS, medianMs } from "./timing.js";

/** @import { Change, Store } from "askance" */
/** @import { Database } from "./measure.js" */
/** @typedef {{ what: string, fewMs: number, manyMs: number }} SearchCost */

const NAME = "refunds";
/** Run `n` is saved `n` milliseconds after this. */
const START = 1_800_000_000_000;
const PAGE = 50;
const SAVES_AT_ONCE = 500;

/**
 * Gives a function that makes the save of a real run anew, with another id and time.
 * @param {string} role Who reviews it.
 * @param {boolean} isApproved
 */
async function copierOfRun(role, isApproved) {
  const store = memoryStore();
  const requiresReview = { approvers: { roles: [role] } };
  const agent = createAgent({
    name: NAME,
    store,
    now: () => START,
    tools: [tool({ name: "refund", requiresReview, execute: () => "Refunded." })],
    model: ({ messages }) =>
      messages.length === 1 ? { toolCalls: [{ name: "refund" }] } : { text: FINAL_TEXT },
  });
  const { id, pending } = await agent.run(PROMPT, { actor: "customer" });
  const answers = pending.map((request) => approve(request, { answeredBy: "bo", roles: [role] }));
  if (isApproved) await agent.resume(id, answers);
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
  /** @param {number} n @returns {Change} */
  return (n) =>
    JSON.parse(change.replaceAll(id, crypto.randomUUID()).replaceAll(`${START}`, `${START + n}`));
}

/** Gives a function that fills the database up to a number of runs. @param {Database} database */
async function fillerOf({ newStore, inBulk }) {
  const completed = await copierOfRun("lead", true);
  const [forLeads, forOthers] = [
    await copierOfRun("lead", false),
    await copierOfRun("finance", false),
  ];
  /** @param {number} n */
  const copy = (n) => (n % 10 ? completed : n % 20 ? forOthers : forLeads)(n);
  const store = newStore();
  let saved = 0;
  /** @param {number} runs */
  return async (runs) => {
    // The database is opened first, so that the saves of each round begin together.
    await store.list({ limit: 1 });
    await inBulk(async () => {
      while (saved < runs) {
        const length = Math.min(SAVES_AT_ONCE, runs - saved);
        const results = await Promise.all(Array.from({ length }, () => store.save(copy(saved++))));
        check(results.every(Boolean), "A run was not saved.");
      }
    });
  };
}

/** Each is given the number of runs. @param {() => Store} newStore */
function searchesOn(newStore) {
  const agent = () => createAgent({ name: NAME, store: newStore() });
  let prunedTo = START;
  /** @type {Record<string, (runs: number) => Promise<void>>} */
  const searches = {
    async "`inbox`: an approver's first 50"() {
      const { items } = await agent().inbox({ actor: "ana", roles: ["lead"], limit: PAGE });
      check(items.length === PAGE, "The inbox is short.");
    },
    async "`list`: the first 50 that wait"() {
      const { runs } = await agent().list({ status: "awaiting_input", limit: PAGE });
      check(runs.length === PAGE, "The page is short.");
    },
    async "`decisions`: the latest 90"(runs) {
      let count = 0;
      for await (const _ of agent().decisions({ since: START + runs - 100 })) count++;
      check(count === 90, `There are ${count} decisions.`);
    },
    async "`prune`: the oldest 9"() {
      prunedTo += 10;
      const ids = await agent().prune({ updatedBefore: prunedTo, statuses: ["completed"] });
      check(ids.length === 9, `${ids.length} runs were pruned.`);
    },
  };
  return Object.entries(searches);
}

/** @param {Database} database @param {number} runs @returns {Promise<SearchCost[]>} */
export async function searchCosts(database, runs) {
  const [fill, searches] = [await fillerOf(database), searchesOn(database.newStore)];
  /** @param {number} size */
  async function timesAmong(size) {
    await fill(size);
    const times = [];
    for (const [, search] of searches) {
      // Or the small store would pay for compiling the code, and flatter the ratio.
      await medianMs(() => search(size));
      times.push(await medianMs(() => search(size)));
    }
    return times;
  }
  const [few, many] = [await timesAmong(FEW_RUNS), await timesAmong(runs)];
  return searches.map(([what], at) => ({ what, fewMs: few[at] ?? NaN, manyMs: many[at] ?? NaN }));
}
