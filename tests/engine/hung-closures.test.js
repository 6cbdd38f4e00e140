// `signal` frees a caller from any closure of the host's that hangs.
import assert from "node:assert/strict";
import { approve, createAgent } from "askance";
import { z } from "zod";
import { calls, deferred, GATED, has, LEASE_MS } from "../support/engine.js";
import { inMockTime, never, within } from "../support/time.js";

const script = [calls("pay"), "Done."];
const peers = (more) => ({ post() {}, listen: () => () => {}, ...more });

/** Makes a call that hangs, aborts it, and gives the run's status or the error's code. */
async function freed(call) {
  const [reached, halt] = [deferred(), new AbortController()];
  const hang = () => never(reached.resolve());
  const ending = call(hang, halt.signal).then(
    (run) => run?.status,
    (error) => error.code,
  );
  await reached.promise;
  halt.abort();
  return within(1200, ending);
}

/** Not the world's own, whose calls are waited for when the test ends. */
const agentWith = (w, { tool, ...settings }) =>
  createAgent({
    model: w.model(script),
    tools: [w.tool("pay", { ...GATED, ...tool })],
    store: w.store,
    now: () => w.time,
    ...settings,
  });

const WHILE_RESUMING = {
  load: [(hang, store) => ({ store: { ...store, load: hang } }), "store_failed"],
  save: [(hang, store) => ({ store: { ...store, save: hang } }), "store_failed"],
  authorize: [(hang) => ({ authorize: hang }), "forbidden"],
  validator: [(hang) => ({ tool: { input: z.object({}).refine(hang) } }), "running"],
  tool: [(hang) => ({ tool: { execute: hang } }), "running"],
  model: [(hang) => ({ model: hang }), "running"],
  notify: [(hang) => ({ notify: hang }), /running|completed/],
  summarize: [(hang) => ({ compact: { atTokens: 1, summarize: hang } }), "running"],
  "peers.hold": [
    (hang, store) => ({ store: { ...store, peers: peers({ hold: hang }) } }),
    "running",
  ],
};

for (const [closure, [configure, ending]] of Object.entries(WHILE_RESUMING)) {
  inMockTime(`signal frees resume from a hung ${closure}, and the run can go on`, async (w) => {
    const healthy = agentWith(w, {});
    const run = await healthy.run("Go.");
    const answer = approve(run.pending[0]);
    const resume = (hang, signal) =>
      agentWith(w, configure(hang, w.store)).resume(run, answer, { signal });
    has({ ending: await freed(resume) }, { ending });
    const { status } = await healthy.resume(run, answer);
    assert.deepEqual(
      [status, w.ran],
      [closure === "tool" ? "awaiting_input" : "completed", ["pay"]],
    );
  });
}

const WHILE_RUNNING = {
  validator: (hang) => ({ tool: { input: z.object({}).refine(hang) } }),
  predicate: (hang) => ({ tool: { requiresConfirmation: hang } }),
  "output's validator": (hang) => ({ model: () => ({ text: "1" }), output: z.any().refine(hang) }),
};

for (const [closure, configure] of Object.entries(WHILE_RUNNING)) {
  inMockTime(`signal frees run from a hung ${closure}, which opens no gate`, async (w) => {
    const run = (hang, signal) => agentWith(w, configure(hang)).run("Go.", { signal });
    assert.deepEqual([await freed(run), w.ran], ["running", []]);
  });
}

inMockTime("signal frees run from a hung onInputRequired", async (w) => {
  const run = (onInputRequired, signal) => agentWith(w, {}).run("Go.", { onInputRequired, signal });
  assert.equal(await freed(run), "awaiting_input");
});

inMockTime("signal frees run from a store that hangs once the tool has started", async (w) => {
  const run = (hang, signal) => {
    const save = (change) => (w.ran.length > 0 ? hang() : w.store.save(change));
    const tool = { requiresConfirmation: false };
    return agentWith(w, { tool, store: { ...w.store, save } }).run("Go.", { signal });
  };
  assert.equal(await freed(run), "store_failed");
});

inMockTime("signal frees resume from a hung peers.isHeld", async (w) => {
  const reply = w.latch();
  w.frozen({ script: () => reply.wait() }).run("Go.", { id: "r" });
  await reply.reached;
  const resume = (isHeld, signal) => {
    const store = { ...w.store, peers: peers({ isHeld }) };
    return agentWith(w, { store, leaseMs: LEASE_MS }).resume("r", undefined, { signal });
  };
  assert.deepEqual([await freed(resume), w.asked.length], ["running", 1]);
});

inMockTime("signal ends events whose store hangs", async (w) => {
  const run = await agentWith(w, {}).run("Go.");
  const follow = async (load, signal) => {
    const events = agentWith(w, { store: { ...w.store, load } }).events(run, { signal });
    return { status: await events[Symbol.asyncIterator]().next() };
  };
  has(await freed(follow), { done: true });
});

inMockTime("a hung onEvent or onSaved holds nobody", async (w) => {
  const running = agentWith(w, { onEvent: never }).run("Go.", { onEvent: never, onSaved: never });
  has(await within(0, running), { status: "awaiting_input" });
});
