// A tool's `enabled`.
import assert from "node:assert/strict";
import { mock } from "node:test";
import { approve, askUser, needsInput, respond, tool } from "askance";
import { z } from "zod";
import {
  badAnswer,
  calls,
  GATED,
  has,
  inWorld,
  LEASE_MS,
  object,
  outcomes,
  refused,
  results,
  scenario,
  waiting,
} from "../support/engine.js";
import { CUSTOMER, desk, LEADS, yes } from "../support/teams.js";

const logged = mock.method(console, "error", () => {});

/** It throws for a driver that has no context. */
const enabled = ({ context }) => context.isAdmin;
const [ADMIN, GUEST] = [true, false].map((isAdmin) => ({ context: { isAdmin } }));
const UNAVAILABLE = "Not run: the tool is not available now.";

const shown = (w) => w.asked.map(({ tools }) => tools.map(({ name }) => name).join(" "));
const contents = (run) => results(run).map(({ content }) => content);
const payer = (w, options, more) =>
  w.agent({
    tools: [w.tool("pay", { enabled, ...options })],
    script: [calls("pay"), "Done."],
    ...more,
  });

scenario("a tool that is not enabled does not exist for the model", async (w) => {
  const tools = [
    w.tool("look"),
    w.tool("pay", { enabled, ...GATED, input: object({ to: { type: "string" } }) }),
    w.tool("mail", { enabled: async () => true }),
    askUser({ enabled }),
    tool({ name: "external", enabled }),
  ];
  const wanted = [calls("pay", "ask_user", "external", "typo", "mail"), "Done."];
  const run = await w.agent({ tools, script: wanted }).run("Go.", GUEST);
  assert.deepEqual(shown(w), ["look mail", "look mail"]);
  assert.deepEqual(contents(run), [
    ...["pay", "ask_user", "external", "typo"].map(
      (name) => `There is no tool "${name}". The tools are: look, mail.`,
    ),
    "mail done",
  ]);
  assert.deepEqual([run.settled, w.ran], [[], ["mail"]]);
});

inWorld("it is told of the run, and only true enables", async (w) => {
  const seen = [];
  const tools = [true, "false", 1, undefined].map((verdict, index) =>
    w.tool(`t${index}`, { enabled: (run) => seen.push(run) && verdict }),
  );
  const agent = w.agent({ owner: "acme", tools, script: [calls("t0"), "Done."] });
  const { id } = await agent.run("Go.", { metadata: { plan: "pro" }, context: 7 });
  assert.deepEqual(shown(w), ["t0", "t0"]);
  // Each tool before each of the two model calls, and the one that was called before its start.
  assert.deepEqual(
    seen,
    Array(9).fill({ runId: id, owner: "acme", metadata: { plan: "pro" }, context: 7 }),
  );
});

inWorld("its arguments are still validated", async (w) => {
  const run = await payer(w, { input: object({ to: { type: "string" } }) }).run("Go.", ADMIN);
  assert.match(contents(run)[0], /the arguments are not valid/);
  assert.deepEqual(w.ran, []);
});

inWorld("one that is withdrawn while the model writes asks nobody", async (w) => {
  const input = object({ pin: { type: "string" } });
  const tools = [
    w.tool("gated", { enabled, ...GATED }),
    w.tool("filled", { enabled, input, userInputFields: ["pin"] }),
    askUser({ enabled }),
  ];
  const withdraw = (_, { context }) => {
    context.isAdmin = false;
    return calls("gated", "filled", ["ask_user", { question: "Why?" }]);
  };
  const run = await w
    .agent({ tools, script: [withdraw, "Done."] })
    .run("Go.", { context: { isAdmin: true } });
  assert.deepEqual([contents(run), run.settled, w.ran], [Array(3).fill(UNAVAILABLE), [], []]);
});

const WAITS = {
  "a confirmation": [GATED, approve],
  "an edit": [{ ...GATED, allowEdit: true }, (request) => approve(request, { args: { to: "b" } })],
  "a field": [
    { input: z.object({ pin: z.string() }), userInputFields: ["pin"] },
    (request) => respond(request, { pin: "1234" }),
  ],
  "a secret": [
    { input: z.object({ pin: z.string() }), secretFields: ["pin"] },
    (request) => respond(request, { pin: "1234" }),
  ],
};

for (const [wait, [options, answer]] of Object.entries(WAITS)) {
  scenario(`after ${wait}, the context of whoever drives decides`, async (w) => {
    const agent = payer(w, options);
    const [first, second] = [await agent.run("Go.", ADMIN), await agent.run("Go.", ADMIN)];
    const denied = await agent.resume(first, answer(first.pending[0]), GUEST);
    assert.deepEqual([outcomes(denied), w.ran], [["denied"], []]);
    const allowed = await agent.resume(second, answer(second.pending[0]), ADMIN);
    assert.deepEqual([outcomes(allowed), w.ran], [["ok"], ["pay"]]);
  });
}

inWorld("the tool's own validator can still refuse an answer", async (w) => {
  const input = z.object({ pin: z.string().refine(async (pin) => pin === "1234") });
  const agent = payer(w, { input, userInputFields: ["pin"] });
  const run = await agent.run("Go.", ADMIN);
  await badAnswer(agent, run, respond(run.pending[0], { pin: "0" }), ["/pin"]);
});

scenario("a tool that paused itself is not called again", async (w) => {
  const agent = payer(w, { execute: () => needsInput({ message: "Code?" }) });
  const run = await agent.run("Go.", ADMIN);
  const ended = await agent.resume(run, respond(run.pending[0], "1234"), GUEST);
  assert.deepEqual([outcomes(ended), w.ran], [["unknown"], ["pay"]]);
});

scenario("a call that waited its turn is asked about again", async (w) => {
  const tools = [w.tool("first", GATED), w.tool("pay", { enabled, ...GATED })];
  const agent = w.agent({ order: "strict", tools, script: [calls("first", "pay"), "Done."] });
  const run = await agent.run("Go.", ADMIN);
  assert.deepEqual(outcomes(await agent.resume(run, approve(run.pending[0]), GUEST)), [
    "ok",
    "denied",
  ]);
});

scenario("a standing approval does not enable it", async (w) => {
  const script = [calls("pay"), "Paid.", calls("pay"), "No."];
  const agent = payer(w, { ...GATED, allowRemember: true }, { script });
  const run = await agent.run("Go.", ADMIN);
  await agent.resume(run, approve(run.pending[0], { remember: true }), ADMIN);
  assert.deepEqual(outcomes(await agent.send(run, "Again.", GUEST)), ["ok", "error"]);
  assert.deepEqual(w.ran, ["pay"]);
});

scenario("a deploy that adds it holds for a call that waits", async (w) => {
  const run = await payer(w, { ...GATED, enabled: undefined }).run("Go.");
  assert.deepEqual(contents(await payer(w, GATED).resume(run, approve(run.pending[0]), GUEST)), [
    UNAVAILABLE,
  ]);
});

scenario("a sweep for which it throws fails the run, and keeps the approval", async (w) => {
  const agent = payer(w, GATED);
  const run = await agent.run("Go.", ADMIN);
  await agent.answer(run, approve(run.pending[0], { answeredBy: "customer" }));
  await agent.sweep();
  const error = { code: "policy_failed", message: 'Could not tell whether "pay" is enabled.' };
  has(await agent.get(run), { status: "failed", error });
  assert.ok(logged.mock.calls.at(-1).arguments[1] instanceof TypeError);
  assert.deepEqual([await agent.sweep(), w.ran], [[], []]);

  has(await agent.resume(run, undefined, ADMIN), { status: "completed" });
  assert.deepEqual(
    w.executions.map(({ ctx }) => ctx.approval.answeredBy),
    ["customer"],
  );
});

scenario("a throw before a model call fails the run", async (w) => {
  const agent = payer(w);
  const run = await agent.run("Go.");
  has(run.error, { code: "policy_failed", message: /"pay"/ });
  assert.deepEqual(w.asked, []);
  assert.deepEqual(outcomes(await agent.resume(run, undefined, ADMIN)), ["ok"]);
});

scenario(
  "an approver's drive keeps the votes if it throws, and a refusal is on record",
  async (w) => {
    const agent = desk(w, LEADS, { tool: { enabled } });
    const start = () => agent.run("Go.", { ...CUSTOMER, ...ADMIN });
    const [kept, withdrawn] = [await start(), await start()];
    has(await agent.resume(kept, yes(kept, "lead-1")), { status: "failed", pending: [] });
    assert.deepEqual(outcomes(await agent.resume(kept, undefined, ADMIN)), ["ok"]);
    w.time++;
    await agent.resume(withdrawn, yes(withdrawn, "lead-1"), GUEST);

    const record = [];
    for await (const { outcome } of w.agent({ name: "refunds" }).decisions()) record.push(outcome);
    assert.deepEqual([record, w.ran], [["ok", "denied"], ["refund"]]);
  },
);

for (const level of ["the sub-agent's tool", "the sub-agent itself"]) {
  scenario(`a sub-agent's call cannot start once ${level} is withdrawn`, async (w) => {
    const isInner = level.endsWith("tool");
    const child = payer(w, { ...GATED, enabled: isInner ? enabled : undefined });
    const tools = [child.asTool({ name: "clerk", enabled: isInner ? undefined : enabled })];
    const agent = w.agent({ tools, script: [calls(["clerk", { input: "Pay." }]), "Done."] });
    const run = await agent.run("Go.", ADMIN);
    assert.deepEqual(waiting(run), ["confirmation pay"]);
    has(await agent.resume(run, approve(run.pending[0]), GUEST), { status: "completed" });
    assert.deepEqual([w.asked[2].messages.at(-1).content, w.ran], [UNAVAILABLE, []]);
    assert.deepEqual(shown(w).slice(2), isInner ? ["", "clerk"] : ["pay", ""]);
  });
}

inWorld("a driver that takes over asks for itself, and then validates", async (w) => {
  const latch = w.latch();
  let asks = 0;
  const input = object({ to: { type: "string" } });
  const hanging = w.tool("pay", { input, enabled: () => ++asks === 1 || latch.wait() });
  const script = [calls("pay"), "Done."];
  const first = w.frozen({ tools: [hanging], script }).run("Go.", { id: "r" });
  await latch.reached;
  w.time += LEASE_MS;
  const run = await payer(w, { input }).resume("r", undefined, ADMIN);
  latch.open(true);
  await first;
  assert.match(contents(run)[0], /the arguments are not valid/);
  assert.deepEqual(w.ran, []);
});

inWorld("summarize is not shown it either", async (w) => {
  const given = [];
  const summarize = (_, { tools }) => given.push(tools.map(({ name }) => name)) && "So far.";
  const tools = [w.tool("look"), w.tool("pay", { enabled })];
  const script = () => ({ text: "Done.", usage: { input: 100, output: 1 } });
  const agent = w.agent({ tools, script, compact: { atTokens: 50, summarize } });
  await agent.send(await agent.run("Go.", GUEST), "More.", GUEST);
  assert.deepEqual(given, [["look"]]);
});

inWorld("it must be a function", async (w) => {
  for (const value of [false, null]) {
    const agent = payer(w, { enabled: value });
    await refused(agent.run("Go."), "invalid_config", /"pay": enabled must be a function/);
  }
});
