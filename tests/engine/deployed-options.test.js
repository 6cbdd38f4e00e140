// The options of a tool or an agent change while a call waits. The stricter setting holds.
import assert from "node:assert/strict";
import { approve, askUser, dismiss, reject, respond, tool } from "askance";
import {
  deploy,
  INPUT,
  PAYMENT,
  paying,
  refusedAlike,
  SCRIPT,
  STAGES,
  told,
} from "../support/deploys.js";
import {
  calls,
  GATED,
  has,
  inWorld,
  LEASE_MS,
  object,
  outcomes,
  refused,
  scenario,
  waiting,
} from "../support/engine.js";

const EDIT = { args: { ...PAYMENT, amount: 5 } };
const approving = (agent, run, options) => agent.resume(run, approve(run.pending[0], options));

for (const [when, stage] of Object.entries(STAGES)) {
  const starts = stage.starts ?? 0;
  scenario(`a call ${when} goes on when only harmless options change`, async (w) => {
    const after = { description: "New.", allowEdit: true, idempotent: true, timeoutMs: LEASE_MS };
    const { run, agent, answer } = await deploy(w, stage, {}, after);
    await agent.resume(run, answer);
    assert.deepEqual([told(w).outcome, w.ran.length], ["ok", starts + 1]);
  });

  for (const option of ["userInputFields", "secretFields"]) {
    scenario(`a call ${when} cannot use the model's value for new ${option}`, async (w) => {
      const { run, agent, answer } = await deploy(w, stage, {}, { [option]: ["to"] });
      if (answer) await refusedAlike(agent, run, answer, /"to" must now be asked/);
      has(await agent.resume(run, answer && dismiss(run.pending[0])), { status: "completed" });
      assert.equal(w.ran.length, starts);
    });
  }

  if (starts === 0) continue;
  for (const gate of [true, () => true]) {
    scenario(`a call ${when} meets a new gate that is a ${typeof gate}`, async (w) => {
      const { run, agent, answer } = await deploy(w, stage, {}, { requiresConfirmation: gate });
      const asked = await agent.resume(run, answer);
      assert.deepEqual([waiting(asked), w.ran.length], [["confirmation pay"], 1]);
      assert.deepEqual(outcomes(await agent.resume(run, reject(asked.pending[0]))), ["unknown"]);
    });
  }
}

const GATES = { none: false, passing: () => false, asking: () => true, always: true };
for (const [before, after, asks] of [
  ["none", "always", true],
  ["none", "asking", true],
  ["none", "passing", false],
  ["always", "none", true],
  ["always", "passing", true],
  ["asking", "none", true],
  ["passing", "asking", true],
  ["passing", "passing", false],
]) {
  scenario(`a call that waits its turn, with the gate ${before} and then ${after}`, async (w) => {
    const agent = (gate) =>
      w.agent({
        script: [calls("check", "pay"), "Done."],
        tools: [w.tool("check", GATED), w.tool("pay", { requiresConfirmation: GATES[gate] })],
        order: "strict",
      });
    const run = await approving(agent(after), await agent(before).run("Go."));
    assert.deepEqual(
      [waiting(run), w.ran],
      asks ? [["confirmation pay"], ["check"]] : [[], ["check", "pay"]],
    );
  });
}

scenario("a gate that is taken away leaves its request open", async (w) => {
  const run = await paying(w, GATED).run("Go.");
  assert.deepEqual([(await paying(w).resume(run)).pending, w.ran], [run.pending, []]);
});

scenario("an edit needs allowEdit both then and now", async (w) => {
  const [open, closed] = [true, false].map((allowEdit) => paying(w, { ...GATED, allowEdit }));
  await refused(approving(open, await closed.run("Go."), EDIT), "invalid_answer");
  const run = await open.run("Go.");
  await refusedAlike(closed, run, approve(run.pending[0], EDIT), /edited/);
  await open.answer(run, approve(run.pending[0], EDIT));
  await closed.resume(run);
  has(told(w), { outcome: "error", content: /no longer takes edited/ });
  assert.deepEqual(w.ran, []);
});

function remembering(w) {
  const script = [calls("pay"), calls("check"), calls("pay"), "Done."];
  const tools = (allowRemember) => [
    w.tool("pay", { ...GATED, allowRemember }),
    w.tool("check", GATED),
  ];
  return [true, false].map((allows) => w.agent({ script, tools: tools(allows) }));
}

scenario("a standing approval needs allowRemember when asked, given and used", async (w) => {
  const [open, closed] = remembering(w);
  await refused(approving(open, await closed.run("Go."), { remember: true }), "invalid_answer");
  for (const [giving, using, asks] of [
    [open, open, []],
    [open, closed, ["confirmation pay"]],
    [closed, open, ["confirmation pay"]],
  ]) {
    const run = await approving(giving, await open.run("Go."), { remember: true });
    assert.deepEqual(waiting(await approving(using, run)), asks);
  }
});

for (const [option, answers] of [
  ["userInputFields", ["user_input pay", "confirmation pay"]],
  ["secretFields", ["user_input pay"]],
]) {
  scenario(`new ${option} that the call lacks are asked for`, async (w) => {
    const input = object({ ...INPUT.properties, memo: { type: "string" } }, INPUT.required);
    const after = { input, [option]: ["memo"] };
    const { agent, answer, run: paused } = await deploy(w, STAGES.pending, {}, after);
    let run = await agent.resume(paused, answer);
    for (const expected of answers) {
      assert.deepEqual([waiting(run), w.ran], [[expected], []]);
      const input = expected === "user_input pay" ? { memo: "Rent" } : { approved: true };
      run = await agent.resume(run, respond(run.pending[0], input));
    }
    assert.deepEqual(w.executions[0].args, { ...PAYMENT, memo: "Rent" });
  });
}

scenario("an answer is not blamed for a field that its request never had", async (w) => {
  const run = await paying(w, { userInputFields: ["to"] }).run("Go.");
  const input = object({ ...INPUT.properties, memo: { type: "string" } });
  const agent = paying(w, { input, userInputFields: ["to", "memo"] });
  await refusedAlike(agent, run, respond(run.pending[0], { to: "Bo" }), /memo/);
});

scenario("a field stays the person's when its tool gives it to the model", async (w) => {
  const run = await paying(w, { userInputFields: ["to"] }).run("Go.");
  await paying(w).resume(run, respond(run.pending[0], { to: "Bo" }));
  assert.deepEqual(w.executions[0].args, { ...PAYMENT, to: "Bo" });
});

for (const [before, after] of [
  [{ secretFields: ["to"] }, { userInputFields: ["to"] }],
  [{ secretFields: ["to"] }, {}],
  [{ userInputFields: ["to"] }, { secretFields: ["to"] }],
]) {
  const [from, to] = [before, after].map((options) => Object.keys(options)[0] ?? "neither");
  scenario(`a value is not saved when its field moves from ${from} to ${to}`, async (w) => {
    const run = await paying(w, before).run("Go.");
    const agent = paying(w, after);
    await refused(agent.resume(run, respond(run.pending[0], { to: "hunter2" })), "tool_changed");
    assert.doesNotMatch(await agent.snapshot(run), /hunter2/);
    assert.deepEqual(outcomes(await agent.resume(run, dismiss(run.pending[0]))), ["dismissed"]);
  });
}

for (const [before, after, asks] of [
  [true, true, []],
  [true, false, ["unknown_outcome pay"]],
  [false, true, ["unknown_outcome pay"]],
]) {
  inWorld(`an orphaned call, with idempotent ${before} and then ${after}`, async (w) => {
    const hung = w.latch();
    const tools = [w.tool("pay", { input: INPUT, idempotent: before, execute: () => hung.wait() })];
    w.frozen({ script: SCRIPT, tools }).run("Go.", { id: "r" });
    await hung.reached;
    w.time += LEASE_MS;
    const run = await paying(w, { idempotent: after }).resume("r");
    assert.deepEqual([waiting(run), w.ran.length], [asks, 2 - asks.length]);
  });
}

for (const [before, after] of [
  [1, undefined],
  [undefined, 1],
  [1, LEASE_MS],
]) {
  scenario(`the shorter timeout holds, of ${before} and then ${after}`, async (w) => {
    const execute = w.latch().wait;
    const agent = (timeoutMs) => paying(w, { ...GATED, timeoutMs, execute: () => execute() });
    const run = await approving(agent(after), await agent(before).run("Go."));
    assert.deepEqual(waiting(run), ["unknown_outcome pay"]);
  });
}

const expiry = (afterMs, then = "continue") => ({ expiry: { afterMs, then } });
for (const [change, before, after, status] of [
  ["added", {}, expiry(10), "completed"],
  ["removed", expiry(10), {}, "completed"],
  ["shortened", expiry(99), expiry(10), "completed"],
  ["lengthened", expiry(10), expiry(99), "completed"],
  ["made to cancel", expiry(10), expiry(10, "cancel"), "cancelled"],
  ["made to continue", expiry(10, "cancel"), expiry(10), "cancelled"],
]) {
  for (const holder of ["tool", "agent"]) {
    scenario(`the stricter deadline holds when the ${holder}'s is ${change}`, async (w) => {
      const agent = (options) =>
        holder === "tool" ? paying(w, { ...GATED, ...options }) : paying(w, GATED, options);
      const run = await agent(before).run("Go.");
      w.time += 10;
      await refused(approving(agent(after), run), "already_settled", /expired/);
      const ended = await agent(after).resume(run);
      assert.deepEqual([ended.status, outcomes(ended), w.ran], [status, ["expired"], []]);
    });
  }
}

for (const [before, after] of [
  ["eager", "strict"],
  ["strict", "eager"],
]) {
  scenario(`no call overtakes when the order goes from ${before} to ${after}`, async (w) => {
    const tools = [w.tool("check", GATED), w.tool("pay", GATED)];
    const agent = (order) => w.agent({ script: [calls("check", "pay"), "Done."], tools, order });
    const { id, pending } = await agent(before).run("Go.");
    const run = await agent(after).resume(
      id,
      pending.slice(1).map((request) => approve(request)),
    );
    assert.deepEqual([waiting(run), w.ran], [["confirmation check"], []]);
  });
}

for (const [what, tools] of [
  ["gone", []],
  ["one that only asks", [askUser({ name: "pay" })]],
]) {
  scenario(`an agent with a model takes no approval for a tool that is ${what}`, async (w) => {
    const run = await paying(w, GATED).run("Go.");
    const agent = w.agent({ script: SCRIPT, tools });
    await refusedAlike(agent, run, approve(run.pending[0]), /"pay" is gone/);
    assert.deepEqual(outcomes(await agent.resume(run, reject(run.pending[0]))), ["rejected"]);
  });
}

scenario(
  "a call that was handed over takes its result, whatever its tool has become",
  async (w) => {
    const outside = w.agent({ script: SCRIPT, tools: [tool({ name: "pay", input: INPUT })] });
    const input = object({ iban: { type: "string" } });
    for (const agent of [paying(w, { ...GATED, input }), w.agent({ script: SCRIPT })]) {
      const run = await outside.run("Go.");
      assert.deepEqual((await agent.resume(run)).pending, run.pending);
      const ended = await agent.resume(run, respond(run.pending[0], { result: "Paid." }));
      assert.deepEqual([outcomes(ended), w.ran], [["ok"], []]);
    }
  },
);

scenario("an approved call is handed over when its tool loses execute", async (w) => {
  const run = await paying(w, GATED).run("Go.");
  const outside = w.agent({ script: SCRIPT, tools: [tool({ name: "pay", input: INPUT })] });
  assert.deepEqual(waiting(await approving(outside, run)), ["external_tool pay"]);
});

scenario("today's authorize, owner, notify, instructions and output apply", async (w) => {
  const run = await paying(w, GATED, { owner: "ann" }).run("Go.");
  await refused(approving(paying(w, GATED, { authorize: () => false }), run), "forbidden");
  await refused(approving(paying(w, GATED, { owner: "bo" }), run), "unknown_run");
  const notices = [];
  const agent = paying(w, GATED, {
    script: [SCRIPT[0], "Done.", '{"paid":true}'],
    instructions: "Be brief.",
    output: object({ paid: { type: "boolean" } }),
    notify: ({ status }) => notices.push(status),
  });
  has(await approving(agent, run), { output: { paid: true }, owner: "ann" });
  assert.match(w.asked.at(-1).instructions, /^Be brief/);
  assert.deepEqual(notices, ["answered"]);
});

scenario("today's step limit and compact count what came before the deploy", async (w) => {
  const run = await paying(w, GATED).run("Go.");
  const failed = await approving(paying(w, GATED, { limits: { steps: 1 } }), run);
  assert.deepEqual([failed.error.code, w.ran], ["step_limit", ["pay"]]);
  const compact = { atTokens: 1, summarize: () => "Ann is paid." };
  await paying(w, GATED, { compact, script: () => "Done." }).resume(run);
  assert.match(w.asked.at(-1).messages[0].content, /Ann is paid/);
});
