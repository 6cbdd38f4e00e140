// What a running tool reports, and who hears it.
import assert from "node:assert/strict";
import { needsInput, respond } from "askance";
import { z } from "zod";
import {
  badAnswer,
  calls,
  has,
  inWorld,
  object,
  results,
  scenario,
  until,
} from "../support/engine.js";

const isProgress = ({ type }) => type === "tool_progress";
const reports = (w) => w.events.filter(isProgress).map(({ progress }) => progress);
const working = (w, execute, more) => ({
  script: [calls("work"), "Done."],
  tools: [w.tool("work", { execute, ...more })],
});

scenario("a report is an event between the call's start and end, and is not saved", async (w) => {
  const agent = w.agent(working(w, (_, ctx) => ctx.progress({ step: "halfway" })));
  const run = await agent.run("Go.");
  const ofTool = w.events.filter(({ type }) => type.startsWith("tool_"));
  assert.deepEqual(
    ofTool.map(({ type }) => type),
    ["tool_started", "tool_progress", "tool_finished"],
  );
  const call = { runId: run.id, callId: "call_0", tool: "work" };
  assert.deepEqual(ofTool[1], { type: "tool_progress", ...call, progress: { step: "halfway" } });
  assert.doesNotMatch(await agent.snapshot(run), /halfway/);

  w.executions[0].ctx.progress("too late");
  await agent.send(run, "Thanks.");
  assert.equal(reports(w).length, 1);
});

inWorld("a generator's value is reported while it works, and its result is not", async (w) => {
  const latch = w.latch();
  async function* execute() {
    yield "first";
    yield "second";
    await latch.wait();
    yield "result";
  }
  const running = w.agent(working(w, execute)).run("Go.");
  await until(() => reports(w).length === 2);
  latch.open();
  assert.equal(results(await running)[0].content, "result");
  assert.deepEqual(reports(w), ["first", "second"]);
});

inWorld("a sub-agent's report has its path", async (w) => {
  const helper = w.agent(working(w, (_, ctx) => ctx.progress(1)));
  const tools = [helper.asTool({ name: "helper", description: "Helps." })];
  await w.agent({ script: [calls(["helper", { input: "Go." }]), "Done."], tools }).run("Go.");
  has(w.events.find(isProgress), { path: ["helper"], tool: "work", progress: 1 });
});

inWorld("a secret is masked in a report", async (w) => {
  const execute = ({ token }, ctx) => ctx.progress({ using: `Bearer ${token}`, [token]: 1 });
  const input = object({ token: { type: "string" } });
  const agent = w.agent(working(w, execute, { input, secretFields: ["token"] }));
  const run = await agent.run("Go.");
  await agent.resume(run, respond(run.pending[0], { token: "tok-93f1c7d2" }));
  assert.deepEqual(reports(w), [{ using: "Bearer [secret]", "[secret]": 1 }]);
});

inWorld("a report that cannot be shown says why, and the tool goes on", async (w) => {
  const execute = (_, { progress }) => ["x".repeat(2 ** 20), new Map()].forEach(progress);
  has(results(await w.agent(working(w, execute)).run("Go."))[0], { outcome: "ok" });
  assert.deepEqual(reports(w), [
    "The progress cannot be shown: it is larger than the limit of 1 MB.",
    "The progress cannot be shown: it holds an instance of Map, which JSON cannot.",
  ]);
});

inWorld("of a flood, the first reports and the latest are told", async (w) => {
  function execute(_, ctx) {
    for (let count = 0; count < 1e6; count++) ctx.progress(count);
  }
  await w.agent(working(w, execute)).run("Go.");
  assert.deepEqual(reports(w), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 999_999]);
});

inWorld("a generator that never waits can still be timed out", async (w) => {
  function* execute() {
    for (;;) yield "busy";
  }
  const run = await w.agent(working(w, execute, { timeoutMs: 5 })).run("Go.");
  has(run, { pauseReason: "unknown_outcome" });
});

for (const where of ["this process", "another tab"]) {
  inWorld(`watch and events show the running calls' reports in ${where}`, async (w) => {
    const listeners = new Set();
    const post = (message) => {
      for (const listener of listeners) listener(structuredClone(message));
    };
    const listen = (listener) => listeners.add(listener) && (() => listeners.delete(listener));
    const store = { ...w.store, peers: { post, listen: () => () => {} } };
    const [begun, first, second] = [w.latch(), w.latch(), w.latch()];
    const reporting = (latch) => async (_, ctx) => {
      await begun.wait();
      ctx.progress("old");
      ctx.progress("new");
      await latch.wait();
    };
    const tools = [
      w.tool("a", { execute: reporting(first) }),
      w.tool("b", { execute: reporting(second) }),
    ];
    const agent = w.agent({ store, script: [calls("a", "b"), "Done."], tools });
    const running = agent.run("Go.", { id: "r" });
    await begun.reached;

    const other = { ...w.store, peers: { post() {}, listen } };
    const follower = w.agent({ store: where === "this process" ? store : other });
    let view;
    const unwatch = follower.watch("r", (next) => {
      view = next;
    });
    const heard = [];
    const hearing = (async () => {
      for await (const event of follower.events("r")) {
        heard.push(event);
        if (event.status === "completed") break;
      }
    })();
    const shows = (wanted) =>
      until(() => String(view?.progress?.map((each) => each.tool + each.progress)) === wanted);

    await until(() => view && heard.length > 0);
    begun.open();
    await shows("anew,bnew");
    assert.deepEqual(view.progress[0], { callId: "call_0", tool: "a", progress: "new" });
    first.open();
    await shows("bnew");
    second.open();
    await Promise.all([running, hearing, until(() => view.run.status === "completed")]);
    unwatch();
    assert.equal("progress" in view, false);
    assert.equal(heard.filter(isProgress).length, 4);
  });
}

inWorld("a reader who falls behind is not kept every report", async (w) => {
  const latch = w.latch();
  async function execute(_, ctx) {
    await latch.wait();
    for (let count = 0; count < 10; count++) ctx.progress(count);
    await until(() => reports(w).length === 400);
  }
  const script = [calls(...Array(40).fill("work")), "Done."];
  const agent = w.agent({ ...working(w, execute), script });
  const running = agent.run("Go.", { id: "r" });
  await latch.reached;
  const events = agent.events("r");
  await events.next();
  latch.open();
  await running;
  const heard = [];
  for await (const event of events) {
    if (isProgress(event)) heard.push(event.progress);
    if (event.status === "completed") break;
  }
  assert.ok(heard.length <= 140, `${heard.length} were kept`);
  assert.equal(heard.filter((count) => count === 9).length, 40);
});

scenario("needsInput takes a Zod schema", async (w) => {
  const schema = z.object({ seats: z.int().max(4) });
  const execute = (_, { resumed }) =>
    resumed?.input ?? needsInput({ message: "How many?", schema });
  const agent = w.agent(working(w, execute));
  const run = await agent.run("Go.");
  await badAnswer(agent, run, respond(run.pending[0], { seats: 5 }));
  const done = await agent.resume(run, respond(run.pending[0], { seats: 2 }));
  assert.equal(results(done)[0].content, '{"seats":2}');
});
