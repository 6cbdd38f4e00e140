// No run and no owner holds up a sweep of the others, and `limit` bounds its work.
import assert from "node:assert/strict";
import { approve, createAgent } from "askance";
import { createHandler } from "askance/http";
import { calls, GATED, refused } from "../support/engine.js";
import { eventually, inMockTime, never, pass, within } from "../support/time.js";

const script = [calls("pay"), "Done."];
const named = (owner, count) => Array.from({ length: count }, (_, n) => `${owner}-${1000 + n}`);
const ownerOf = (id) => id.split("-")[0];
const isBad = (id) => ownerOf(id) === "bad";
const paid = (w) =>
  w.executions
    .map(({ ctx }) => ctx.runId)
    .filter((id) => !isBad(id))
    .sort();

/** Leaves runs approved and undriven, due in this order. */
async function due(w, ids) {
  for (const id of ids) {
    const agent = w.agent({ script, tools: [w.tool("pay", GATED)], owner: ownerOf(id) });
    await agent.answer(id, approve((await agent.run("Go.", { id })).pending[0]));
    w.time++;
  }
}

const SWEEPERS = {
  agent: (config) => {
    const agent = createAgent(config);
    return (options) => agent.sweep(options);
  },
  handler: (config) => {
    const handler = createHandler(config, { authenticate: () => undefined });
    return (options) => handler.sweep(undefined, options);
  },
};

for (const [name, make] of Object.entries(SWEEPERS)) {
  /** `load` stands in for the store's, and `execute` for the tool's, in the bad owner's runs. */
  function sweeper(w, { load = w.store.load, execute = () => "paid" } = {}) {
    const pay = (_, { runId }) => (isBad(runId) ? execute() : "paid");
    return make({
      model: w.model(script),
      tools: [w.tool("pay", { ...GATED, execute: pay })],
      store: { ...w.store, load: (id, options) => (isBad(id) ? load : w.store.load)(id, options) },
      now: () => w.time,
    });
  }
  const failing = () => Promise.reject(new Error("bad sector"));
  const damaged = async () => ({ revision: 1, head: "{", log: [] });

  inMockTime(
    `${name}: sweeps take 1,000 runs, the most overdue first, 100 at a time`,
    async (w) => {
      const ids = named("ann", 500).flatMap((id) => [id, id.replace("ann", "bo")]);
      await due(w, ids);
      const sweep = sweeper(w);
      assert.deepEqual(await sweep(), ids.slice(0, 100));
      assert.equal(w.ran.length, 100);
      assert.deepEqual(await sweep({ limit: 1000 }), ids.slice(100));
      assert.deepEqual([await sweep(), w.ran.length], [[], 1000]);
    },
  );

  for (const part of ["execute", "load"]) {
    inMockTime(`${name}: 30 runs that hang in ${part} hold up no others`, async (w) => {
      await due(w, [...named("bad", 30), ...named("ann", 70)]);
      sweeper(w, { [part]: never })();
      await pass(4000);
      assert.deepEqual(paid(w), named("ann", 70));
    });
  }

  inMockTime(`${name}: a run that still hangs does not fill the next sweep too`, async (w) => {
    await due(w, ["bad-1", "ann-1"]);
    const sweep = sweeper(w, { load: never });
    sweep({ limit: 1 });
    await pass(2000);
    assert.deepEqual(await within(2000, sweep({ limit: 1 })), ["ann-1"]);
  });

  inMockTime(`${name}: a slow run is waited for, and reported`, async (w) => {
    await due(w, ["bad-1", "ann-1"]);
    const execute = () => new Promise((done) => setTimeout(done, 5000));
    assert.deepEqual(await eventually(sweeper(w, { execute })()), ["bad-1", "ann-1"]);
  });

  inMockTime(
    `${name}: a failing run is reported, and starves no sweep of a new process`,
    async (w) => {
      await due(w, ["bad-1", "ann-1", "ann-2"]);
      const sweeping = sweeper(w, { load: failing })({ limit: 1 });
      await refused(eventually(sweeping), "store_failed", /bad sector/);
      assert.deepEqual(paid(w), ["ann-1"]);
    },
  );

  for (const [what, load, most] of [
    ["unreadable", damaged, 100],
    ["failing", failing, 20],
  ]) {
    inMockTime(`${name}: ${what} runs cost a bounded effort, and are got past`, async (w) => {
      await due(w, [...named("bad", most * 2), ...named("ann", 10)]);
      const read = new Set();
      const sweep = sweeper(w, { load: (id) => load(read.add(id)) });
      for (const round of [1, 2, 3]) {
        await eventually(Promise.allSettled([sweep({ limit: 10 })]));
        assert.equal(read.size, most * Math.min(round, 2));
      }
      assert.deepEqual(paid(w), named("ann", 10));
    });
  }
}
