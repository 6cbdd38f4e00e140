// stop, cancel and signal, at rest and in flight.
import assert from "node:assert/strict";
import { approve, needsInput, UnknownOutcome } from "askance";
import {
  calls,
  GATED,
  has,
  inWorld,
  LEASE_MS,
  outcomes,
  refused,
  results,
  roles,
  scenario,
  until,
  waiting,
} from "../support/engine.js";

const paying = (w) => w.agent({ script: [calls("pay"), "Done."], tools: [w.tool("pay", GATED)] });

scenario("cancel is final", async (w) => {
  const agent = paying(w);
  const run = await agent.run("Go.");
  const ended = await w.agent().cancel(run, { reason: "Stale." });
  has(ended, {
    status: "cancelled",
    cancelReason: "Stale.",
    pending: [],
    text: undefined,
    wakeAt: undefined,
  });
  has(results(ended)[0], { outcome: "cancelled", content: /^Not run/ });
  await refused(agent.resume(run, approve(run.pending[0])), "run_ended");
  await refused(agent.send(run, "Hello?"), "run_ended");
  for (const method of ["cancel", "stop", "resume"])
    assert.deepEqual(await agent[method](run), ended);
  assert.deepEqual([ended.settled[0].status, w.ran], ["cancelled", []]);
});

for (const method of ["cancel", "stop"]) {
  scenario(`${method} keeps an approved call from starting`, async (w) => {
    const run = await paying(w).run("Go.");
    await w.agent().answer(run, approve(run.pending[0]));
    await w.agent()[method](run);
    const ended = await paying(w).resume(run, approve(run.pending[0]));
    assert.deepEqual([outcomes(ended), w.ran, w.asked.length], [["cancelled"], [], 1]);
  });
}

scenario("stop and cancel end a failed run, and leave a completed one as it is", async (w) => {
  const down = w.agent({ script: [new Error("down")] });
  has(await down.stop(await down.run("Go.")), {
    status: "completed",
    stopped: true,
    error: undefined,
  });
  has(await down.cancel(await down.run("Go.")), { status: "cancelled", error: undefined });
  const done = await w.agent({ script: ["Done."] }).run("Go.");
  assert.deepEqual(await down.stop(done), done);
  await refused(down.cancel(done), "run_ended");
});

/** Starts the run "r", whose model writes a little and then waits. */
async function thinking(w, agentOf, options) {
  const model = w.latch();
  const seen = {};
  const script = (_, { emit, signal }) => {
    seen.signal = signal;
    emit("Half a");
    // It ignores its signal, as a careless model would.
    return model.wait();
  };
  const running = agentOf({ script, tools: [w.tool("pay")] }).run("Go.", { id: "r", ...options });
  await model.reached;
  return { running, model, signal: seen.signal };
}

/** Starts the run "r", whose first tool waits. */
async function executing(w, agentOf, { heedsSignal, ...options } = {}) {
  const slow = w.latch();
  const tools = [
    w.tool("slow", { execute: (_, { signal }) => slow.wait(heedsSignal && signal) }),
    w.tool("next"),
  ];
  const config = { script: [calls("slow", "next"), "Done."], tools, order: "strict" };
  const running = agentOf(config).run("Go.", { id: "r", ...options });
  await slow.reached;
  return { running, slow, config, signal: w.executions[0].ctx.signal };
}

for (const [where, place] of [
  ["in this process", (w) => (config) => w.agent({ pollMs: LEASE_MS, ...config })],
  ["in another process", (w) => (config) => w.elsewhere(config)],
]) {
  inWorld(`stop keeps the partial text of a model ${where}`, async (w) => {
    const { running, signal } = await thinking(w, place(w));
    const stopped = await place(w)().stop("r");
    has(stopped, { status: "completed", stopped: true, text: "Half a" });
    assert.deepEqual(
      [await running, signal.aborted, roles(stopped)],
      [stopped, true, "user assistant"],
    );
  });

  inWorld(`cancel reaches a model ${where}`, async (w) => {
    const { running, signal } = await thinking(w, place(w));
    const ended = await w.agent().cancel("r");
    assert.deepEqual([await running, signal.aborted, roles(ended)], [ended, true, "user"]);
    has(
      w.events.findLast(({ id }) => !id),
      { type: "draft_dropped" },
    );
  });

  inWorld(`stop lets a started tool finish ${where}, and starts no other`, async (w) => {
    const { running, slow, signal } = await executing(w, place(w));
    await w.agent().stop("r");
    slow.open("finished");
    const run = await running;
    has(run, { status: "completed", stopped: true });
    assert.deepEqual(
      [outcomes(run), w.ran, signal.aborted, w.asked.length],
      [["ok", "cancelled"], ["slow"], false, 1],
    );
  });

  inWorld(`cancel reaches a tool ${where}, whose result is still put on record`, async (w) => {
    const { running, slow, signal } = await executing(w, place(w));
    const ended = await w.agent().cancel("r");
    assert.deepEqual(
      [await running, signal.aborted, outcomes(ended)],
      [ended, true, ["unknown", "cancelled"]],
    );
    slow.open("finished anyway");
    has(await until(() => w.events.find(({ type }) => type === "late_result")), {
      outcome: "ok",
      content: "finished anyway",
    });
    has(await w.agent().get("r"), { status: "cancelled", messages: ended.messages });
  });
}

inWorld("stop does not wait for a silent driver beyond its lease", async (w) => {
  const { running, model } = await thinking(w, (config) => w.frozen(config));
  const stopping = w.elsewhere().stop("r");
  await until(async () => JSON.parse((await w.store.load("r")).head).stopped);
  w.time += LEASE_MS;
  has(await stopping, { status: "completed", stopped: true });
  model.open(calls("pay"));
  assert.deepEqual([roles(await running), w.ran], ["user", []]);
});

inWorld("calls in a reply that crosses a stop do not run", async (w) => {
  const { running, model } = await thinking(w, (config) => w.frozen(config));
  const stopping = w.elsewhere().stop("r");
  await until(async () => JSON.parse((await w.store.load("r")).head).stopped);
  model.open(calls("pay"));
  assert.deepEqual(
    [outcomes(await running), (await stopping).status, w.ran],
    [["cancelled"], "completed", []],
  );
});

inWorld("a signal halts the model call, and the run resumes at once", async (w) => {
  const halt = new AbortController();
  const { running, signal } = await thinking(w, (config) => w.agent(config), {
    signal: halt.signal,
  });
  halt.abort("leaving");
  has(await running, { status: "running", wakeAt: w.time });
  assert.equal(signal.reason, "leaving");
  assert.equal(roles(await w.agent({ script: ["Done."] }).resume("r")), "user assistant");
});

inWorld("a tool that a signal interrupts has an unknown outcome", async (w) => {
  const halt = new AbortController();
  const { running, config } = await executing(w, (config) => w.agent(config), {
    signal: halt.signal,
    heedsSignal: true,
  });
  halt.abort();
  await running;
  assert.deepEqual(
    [waiting(await w.agent(config).resume("r")), w.ran],
    [["unknown_outcome slow"], ["slow"]],
  );
});

inWorld(
  "a tool that outlives the signal keeps its result, and its driver starts no more",
  async (w) => {
    const halt = new AbortController();
    const { running, slow, config } = await executing(w, (config) => w.agent(config), {
      signal: halt.signal,
    });
    halt.abort();
    await running;
    slow.open("finished");
    await until(async () => results(await w.agent().get("r")).length > 0);
    assert.deepEqual(w.ran, ["slow"]);
    assert.deepEqual(outcomes(await w.agent(config).resume("r")), ["ok", "ok"]);
  },
);

scenario("under an aborted signal, input is saved and nothing is driven", async (w) => {
  const options = { signal: AbortSignal.abort() };
  has(await paying(w).run("Go.", { id: "r", ...options }), { status: "running" });
  assert.equal(w.asked.length, 0);
  const { pending } = await paying(w).resume("r");
  has(await paying(w).resume("r", approve(pending[0]), options), {
    status: "running",
    pending: [],
  });
  assert.deepEqual(w.ran, []);
});

inWorld("a signal that comes while the answer is being saved starts no tool", async (w) => {
  const run = await paying(w).run("Go.");
  const halt = new AbortController();
  await paying(w).resume(run, approve(run.pending[0]), {
    signal: halt.signal,
    onSaved: () => halt.abort(),
  });
  assert.deepEqual(w.ran, []);
  assert.deepEqual(outcomes(await paying(w).resume(run)), ["ok"]);
});

inWorld("a tool that pauses or is unsure after a stop opens no request", async (w) => {
  for (const ending of [
    () => needsInput({ message: "?" }),
    () => Promise.reject(new UnknownOutcome()),
  ]) {
    const { running, slow } = await executing(w, (config) => w.agent(config));
    await w.agent().stop("r");
    slow.open(ending());
    const run = await running;
    assert.deepEqual(
      [run.status, run.pending, outcomes(run)],
      ["completed", [], ["unknown", "cancelled"]],
    );
    await w.agent().delete("r");
    w.executions.length = 0;
  }
});
