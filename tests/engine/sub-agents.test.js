import assert from "node:assert/strict";
import { approve, askUser, reject, respond } from "askance";
import { z } from "zod";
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
  waiting,
} from "../support/engine.js";

const task = (name, input = "Do it.") => [name, { input }];
const costing = (reply) => ({ ...reply, usage: { input: 10, output: 1 } });
const parentOf = (w, child, options, toolOptions) =>
  w.agent({
    script: [calls(task("sub")), "Done."],
    tools: [w.agent(child).asTool({ name: "sub", ...toolOptions })],
    ...options,
  });
const payer = (w, more) => ({
  script: [calls("pay"), "Paid."],
  tools: [w.tool("pay", GATED)],
  ...more,
});

scenario(
  "a grandchild's request has its path; its talk stays its own and its usage adds up",
  async (w) => {
    const script = (call, text) => [costing(calls(call)), costing({ text })];
    const inner = w.agent({
      ...payer(w),
      script: script("pay", "Inner."),
      instructions: "Be inner.",
    });
    const middle = w.agent({
      script: script(task("inner", "Pay it."), "Middle."),
      tools: [inner.asTool({ name: "inner" })],
    });
    const root = w.agent({
      script: script(task("middle"), "Root."),
      tools: [middle.asTool({ name: "middle" })],
    });
    const run = await root.run("Go.", { metadata: { tenant: "t" } });
    has(run.pending[0], { tool: "pay", path: ["middle", "inner"] });
    has(w.asked[2], {
      instructions: "Be inner.",
      messages: [{ role: "user", content: "Pay it." }],
    });
    const done = await root.resume(run, approve(run.pending[0]), { context: "c" });
    has(done, { text: "Root.", usage: { input: 60, output: 6 } });
    assert.deepEqual(
      [roles(done), results(done)[0].content],
      ["user assistant tool assistant", "Middle."],
    );
    has(w.executions[0].ctx, { runId: run.id, context: "c", metadata: { tenant: "t" } });
    has(
      w.events.find(({ type, tool }) => type === "tool_finished" && tool === "pay"),
      { path: ["middle", "inner"] },
    );
    assert.equal((await root.list()).runs.length, 1);
  },
);

scenario("parallel calls of one child pause and continue apart", async (w) => {
  const script = [
    ({ messages }) => calls(["ask_user", { question: messages[0].content }]),
    ({ messages }) => `${messages[0].content} ${messages[2].content}`,
  ];
  const agent = parentOf(
    w,
    { script, tools: [askUser()] },
    { script: [calls(task("sub", "A?"), task("sub", "B?")), "Done."] },
  );
  const run = await agent.run("Go.");
  const [a, b] = run.pending;
  has(await agent.resume(run, respond(b, "b")), { pending: [a] });
  assert.deepEqual(
    results(await agent.resume(run, respond(a, "a"))).map(({ content }) => content),
    ["A? a", "B? b"],
  );
});

scenario("a sub-agent may itself be gated, and needs a task", async (w) => {
  const agent = parentOf(w, payer(w), {}, { ...GATED, allowEdit: true });
  const run = await agent.run("Go.");
  assert.deepEqual([waiting(run), w.asked.length], [["confirmation sub"], 1]);
  assert.deepEqual(
    waiting(await agent.resume(run, approve(run.pending[0], { args: { input: "Edited." } }))),
    ["confirmation pay"],
  );
  assert.equal(w.asked[1].messages[0].content, "Edited.");
  assert.deepEqual(
    outcomes(await parentOf(w, payer(w), { script: [calls(task("sub", " ")), "Oh."] }).run("Go.")),
    ["error"],
  );
});

for (const [how, status, end] of [
  ["cancel", "cancelled", (agent, run) => agent.cancel(run)],
  ["stop", "completed", (agent, run) => agent.stop(run)],
  ["send", "completed", (agent, run) => agent.send(run, "Never mind.")],
  [
    "reject and stop",
    "completed",
    (agent, run) => agent.resume(run, reject(run.pending[0], { stop: true })),
  ],
]) {
  scenario(`${how} reaches a paused child`, async (w) => {
    const agent = parentOf(w, payer(w));
    const run = await agent.run("Go.");
    const ended = await end(agent, run);
    assert.deepEqual(
      [ended.status, ended.pending, ended.settled.length, outcomes(ended)],
      [status, [], 1, ["unknown"]],
    );
    await refused(
      agent.resume(run, approve(run.pending[0])),
      how === "cancel" ? "run_ended" : "already_settled",
    );
    assert.deepEqual(w.ran, []);
  });
}

scenario("the nearest expiry reaches a child", async (w) => {
  const expiry = (afterMs, then) => ({ expiry: { afterMs, then } });
  for (const [child, root, status] of [
    [{}, expiry(5, "cancel"), "cancelled"],
    [expiry(5, "continue"), expiry(99, "cancel"), "completed"],
  ]) {
    const agent = parentOf(w, payer(w, child), root);
    const run = await agent.run("Go.");
    w.time += 5;
    assert.deepEqual(
      [await agent.sweep(), (await agent.get(run)).status, w.ran],
      [[run.id], status, []],
    );
  }
});

scenario("a child whose model is down fails the run, which resumes in the child", async (w) => {
  const down = parentOf(w, payer(w, { script: [calls("pay"), new Error("down")] }));
  const run = await down.run("Go.");
  has(await down.resume(run, approve(run.pending[0])), { status: "failed" });
  assert.deepEqual(
    [results(await parentOf(w, payer(w)).resume(run))[0].content, w.ran],
    ["Paid.", ["pay"]],
  );
});

scenario("a child's step limit and output are told to its parent", async (w) => {
  const looping = { script: () => calls("look"), tools: [w.tool("look")], limits: { steps: 2 } };
  has(results(await parentOf(w, looping).run("Go."))[0], {
    outcome: "error",
    content: /limit of 2/,
  });
  const typed = { script: ["No JSON.", '{"n": "1"}'], output: z.object({ n: z.number() }) };
  has(results(await parentOf(w, typed).run("Go."))[0], { outcome: "ok", content: '{"n":1}' });
});

scenario("a child's own authorize must agree, and its changed tool is tool_changed", async (w) => {
  const run = await parentOf(w, payer(w)).run("Go.");
  const answer = approve(run.pending[0]);
  await refused(
    parentOf(w, payer(w, { authorize: () => false }), { authorize: () => true }).resume(
      run,
      answer,
    ),
    "forbidden",
  );
  await refused(parentOf(w, payer(w, { tools: [] })).resume(run, answer), "tool_changed");
  assert.deepEqual(await w.agent().get(run), run);
});

inWorld("a child's tool whose driver went silent is not run again", async (w) => {
  const slow = w.latch();
  const tools = [
    w
      .agent(payer(w, { tools: [w.tool("pay", { execute: () => slow.wait() })] }))
      .asTool({ name: "sub" }),
  ];
  const config = { script: [calls(task("sub")), "Done."], tools };
  const stale = w.frozen(config).run("Go.", { id: "r" });
  await slow.reached;
  w.time += LEASE_MS;
  has((await w.agent(config).resume("r")).pending[0], { kind: "unknown_outcome", path: ["sub"] });
  slow.open("paid");
  await stale;
  assert.deepEqual([(await w.agent(config).resume("r")).text, w.ran], ["Done.", ["pay"]]);
});

for (const method of ["cancel", "stop"]) {
  inWorld(`${method} reaches a child's model in flight`, async (w) => {
    const model = w.latch();
    const signals = [];
    const script = (_, { signal }) => signals.push(signal) && model.wait();
    const running = parentOf(w, { script }).run("Go.", { id: "r" });
    await model.reached;
    await w.agent()[method]("r");
    assert.deepEqual([outcomes(await running), signals[0].aborted], [["unknown"], true]);
  });
}
