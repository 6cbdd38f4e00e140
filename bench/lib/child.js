// Holds one bundle in a process of its own, and times the jobs it is sent. Each checks its result.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { FINAL_TEXT, makeHistory, PROMPT } from "./scenario.js";

/** @import { Adapter, Turn } from "./scenario.js" */
/** @typedef {{ ms: number, stateBytes?: number }} Sample */
/** @typedef {keyof typeof jobs} Job */

globalThis.fetch = () => {
  console.error("An adapter tried to use the network.");
  process.exit(1);
};

const url = pathToFileURL(process.argv[2] ?? "").href;

/** @returns {Promise<Adapter>} */
const load = () => import(url);

/** @param {Turn[]} history @param {string} paused @param {Awaited<ReturnType<Adapter["resume"]>>} ending */
function checkCycle(history, paused, { text, toolRuns, state }) {
  assert.equal(text, FINAL_TEXT);
  assert.equal(toolRuns, 1);
  assert.ok(state.includes(FINAL_TEXT), "the final state lacks the final text");
  for (const json of [paused, state]) {
    JSON.parse(json);
    assert.equal(new Set(json.match(/Message \d+:/g)).size, history.length, "history was lost");
  }
}

/** @satisfies {Record<string, (size: number) => Promise<Sample>>} */
const jobs = {
  /** From the import to the first pause. For Askance, that reads and compiles the wasm. */
  async cold() {
    const began = performance.now();
    const adapter = await load();
    const paused = await adapter.start([], PROMPT);
    const ms = performance.now() - began;
    checkCycle([], paused, await adapter.resume(paused));
    return { ms };
  },

  async cycle(messages) {
    const adapter = await load();
    const history = makeHistory(messages);
    const began = performance.now();
    const paused = await adapter.start(history, PROMPT);
    const ending = await adapter.resume(paused);
    const ms = performance.now() - began;
    checkCycle(history, paused, ending);
    return { ms, stateBytes: Buffer.byteLength(paused) };
  },

  async kept() {
    const { serve } = await load();
    assert.ok(serve);
    const began = performance.now();
    const { text, toolRuns } = await serve();
    const ms = performance.now() - began;
    assert.deepEqual([text, toolRuns], [FINAL_TEXT, 1]);
    return { ms };
  },

  async loop(steps) {
    const adapter = await load();
    const began = performance.now();
    const { text, toolRuns } = await adapter.loop(steps);
    const ms = performance.now() - began;
    assert.equal(text, FINAL_TEXT);
    assert.equal(toolRuns, steps);
    return { ms: ms / steps };
  },

  /** With no library: the messages alone, written as JSON and read again. */
  async floor(size) {
    const messages = [...makeHistory(size), { role: "user", content: PROMPT }];
    // This also flattens the strings.
    const stateBytes = Buffer.byteLength(JSON.stringify(messages));
    const began = performance.now();
    JSON.parse(JSON.stringify(messages));
    return { ms: performance.now() - began, stateBytes };
  },
};

process.on("message", (/** @type {{ job: Job, size: number }} */ { job, size }) =>
  jobs[job](size).then(
    (sample) => process.send?.({ sample }),
    (error) => process.send?.({ error: String(error?.message ?? error) }),
  ),
);
process.on("disconnect", () => process.exit());
