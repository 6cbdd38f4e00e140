// `policy`, and the scope of a standing approval.
import assert from "node:assert/strict";
import { approve, askUser, needsInput, respond } from "askance";
import {
  badAnswer,
  calls,
  GATED,
  has,
  inWorld,
  LEASE_MS,
  outcomes,
  refused,
  results,
  scenario,
  throwing,
  waiting,
} from "../support/engine.js";
import { CUSTOMER, desk, LEADS, refund, refundTool, yes } from "../support/teams.js";

const frozen = () => ({ deny: "The account is frozen." });

scenario("it is asked before anyone else, and before the start", async (w) => {
  const steps = [];
  const policy = ({ approval }) =>
    void steps.push(approval ? `policy ${approval.answeredBy}` : "policy");
  const requiresConfirmation = () => steps.push("confirmation") > 0;
  const agent = desk(w, () => steps.push("review") && LEADS, {
    policy,
    tool: { requiresConfirmation },
  });
  let run = await agent.run("Go.", CUSTOMER);
  run = await agent.resume(run, approve(run.pending[0], { answeredBy: "customer" }));
  await agent.resume(run, yes(run, "lead-1"));
  assert.deepEqual(steps, [
    "policy",
    "confirmation",
    "policy customer",
    "review",
    "review",
    "policy lead-1",
  ]);
});

inWorld("it is told about the call, once for one that does not wait", async (w) => {
  const seen = [];
  const agent = desk(w, false, { owner: "acme", policy: (call) => void seen.push(call) });
  const { id } = await agent.run("Go.", { metadata: { plan: "pro" }, context: 7 });
  assert.equal(seen.length, 1);
  has(seen[0], {
    tool: "refund",
    args: { amount: 500 },
    path: [],
    runId: id,
    owner: "acme",
    metadata: { plan: "pro" },
    context: 7,
    approval: undefined,
  });
});

scenario("it denies any call, and the model reads why", async (w) => {
  const tools = [refundTool(w), w.tool("look"), askUser()];
  const script = [calls(refund(), "look", ["ask_user", { question: "Why?" }]), "Sorry."];
  const run = await desk(w, LEADS, { policy: frozen, tools, script }).run("Go.", CUSTOMER);
  assert.deepEqual([outcomes(run), run.settled, w.ran], [["denied", "denied", "denied"], [], []]);
  assert.equal(results(run)[0].content, "Not run: The account is frozen.");
});

scenario("one that allows a question lets it be asked", async (w) => {
  const script = [calls(["ask_user", { question: "Why?" }]), "Done."];
  const agent = desk(w, false, { policy() {}, tools: [askUser()], script });
  assert.deepEqual(outcomes(await agent.resume(await agent.run("Go."), { input: "So." })), ["ok"]);
});

inWorld("anything but nothing denies, and a throw's text is kept nowhere", async (w) => {
  const given = [
    null,
    false,
    true,
    "allow",
    {},
    { allow: true },
    { deny: "" },
    { deny: false },
    () => {},
    1n,
    new Map(),
  ];
  for (const policy of [
    ...given.map((verdict) => async () => verdict),
    throwing(new Error("db://secret")),
  ]) {
    const agent = desk(w, false, { policy });
    const run = await agent.run("Go.");
    assert.deepEqual(outcomes(run), ["denied"]);
    assert.doesNotMatch(await agent.snapshot(run), /secret/);
  }
  await refused(
    desk(w, false, { policy: frozen, name: undefined }).run("Go."),
    "invalid_config",
    /name/,
  );
});

scenario("it can deny what was approved while it waited", async (w) => {
  const run = await desk(w).run("Go.", CUSTOMER);
  const done = await desk(w, LEADS, { policy: frozen }).resume(run, yes(run, "lead-1"));
  assert.deepEqual([outcomes(done), w.ran], [["denied"], []]);
});

scenario("a call that had started is unknown, not denied", async (w) => {
  const tool = { execute: () => needsInput({ message: "Which card?" }) };
  const run = await desk(w, false, { tool }).run("Go.");
  const done = await desk(w, false, { tool, policy: frozen }).resume(
    run,
    respond(run.pending[0], "Visa"),
  );
  has(results(done)[0], { outcome: "unknown", content: /frozen/ });
});

scenario("a throw after an approval fails the run, which keeps the approval", async (w) => {
  for (const [rule, tool] of [[LEADS], [false, GATED]]) {
    const run = await desk(w, rule, { tool }).run("Go.", CUSTOMER);
    const broken = desk(w, rule, { tool, policy: throwing(new Error("db://secret")) });
    const failed = await broken.resume(run, yes(run, "lead-1"));
    assert.deepEqual(
      [failed.status, failed.error.code, await broken.sweep()],
      ["failed", "policy_failed", []],
    );
    assert.doesNotMatch(await broken.snapshot(run), /secret/);
    assert.deepEqual(outcomes(await desk(w, rule, { tool, policy() {} }).resume(run)), ["ok"]);
  }
});

inWorld("what it said to a driver that died does not count", async (w) => {
  const thinking = w.latch();
  const dying = w.frozen({
    name: "refunds",
    script: [calls(refund())],
    policy() {},
    tools: [refundTool(w, () => thinking.wait())],
  });
  const { id } = await dying.start("Go.");
  await thinking.reached;
  w.time += 2 * 3_600_000;
  const heir = desk(w, () => false, { store: { ...w.store }, policy: frozen });
  assert.deepEqual([outcomes(await heir.resume(id)), w.ran], [["denied"], []]);
});

inWorld(
  "a policy that kills each driver fails the run, though the check before it passes",
  async (w) => {
    const settings = { name: "refunds", script: ["Paid."], tools: [refundTool(w, () => LEADS)] };
    const run = await desk(w).run("Go.", CUSTOMER);
    await desk(w).answer(run, yes(run, "lead-1"));
    for (let drivers = 0; drivers < 5; drivers++) {
      const hung = w.latch();
      w.frozen({ ...settings, policy: () => hung.wait() }).resume(run);
      await hung.reached;
      w.time += LEASE_MS;
    }
    await desk(w).sweep();
    const failed = await desk(w).get(run);
    assert.deepEqual([failed.status, failed.error?.code, w.ran], ["failed", "interrupted", []]);
    assert.deepEqual(outcomes(await desk(w).resume(run)), ["ok"]);
  },
);

scenario("every policy on a sub-agent's path applies", async (w) => {
  const onRefund = ({ tool, path }) =>
    tool === "refund" ? { deny: `Not in ${path}.` } : undefined;
  for (const [outer, inner] of [
    [onRefund, () => {}],
    [undefined, onRefund],
  ]) {
    const child = w.agent({
      policy: inner,
      script: [calls(refund()), "Denied."],
      tools: [refundTool(w, false)],
    });
    const script = [calls(["child", { input: "Go." }]), "Done."];
    await w
      .agent({ name: "front", policy: outer, script, tools: [child.asTool({ name: "child" })] })
      .run("Go.");
    assert.deepEqual(
      [w.asked.at(-2).messages.at(-1).content, w.ran],
      ["Not run: Not in child.", []],
    );
  }
});

const mail = (to, text = "") => ["mail", { to, text }];
const mailing = (w, allowRemember) =>
  w.agent({
    script: [calls(mail("ann")), calls(mail("ann", "again")), calls(mail("bob")), "Done."],
    tools: [w.tool("mail", { ...GATED, input: { type: "object" }, allowRemember })],
  });
const always = (run) => approve(run.pending[0], { remember: true });

scenario("a standing approval covers only calls of the same scope", async (w) => {
  const agent = mailing(w, ({ to }) => `to ${to}`);
  let run = await agent.run("Go.");
  has(run.pending[0], { scope: "to ann" });
  run = await agent.resume(run, always(run));
  assert.deepEqual([w.ran.length, run.pending[0].scope], [2, "to bob"]);
});

scenario("with no scope, none is offered", async (w) => {
  for (const scope of [throwing(new Error("no")), () => undefined, () => 7]) {
    const run = await mailing(w, scope).run("Go.");
    await badAnswer(mailing(w, scope), run, always(run));
  }
});

scenario("one that was given before a deploy changed the scopes covers nothing", async (w) => {
  for (const [before, after] of [
    [true, () => ""],
    [() => "", true],
  ]) {
    const run = await mailing(w, before).run("Go.");
    const next = await mailing(w, after).resume(run, always(run));
    assert.deepEqual([outcomes(next), waiting(next)], [["ok"], ["confirmation mail"]]);
  }
});

scenario("a tool is given the details that its confirmation showed", async (w) => {
  const agent = desk(w, false, {
    tool: { requiresConfirmation: () => ({ message: "Pay?", details: { total: 5 } }) },
  });
  const run = await agent.run("Go.");
  await agent.resume(run, approve(run.pending[0]));
  has(w.executions[0].ctx.approval, { details: { total: 5 }, votes: undefined });
});
