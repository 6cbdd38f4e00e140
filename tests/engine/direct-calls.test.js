// `agent.call`: one tool through the gate, with no model.
import assert from "node:assert/strict";
import { approve, reject, respond, UnknownOutcome } from "askance";
import {
  GATED,
  has,
  inWorld,
  object,
  refused,
  scenario,
  throwing,
  waiting,
} from "../support/engine.js";
import { CUSTOMER, refundTool, TWO_LEADS, yes } from "../support/teams.js";

const input = object({ amount: { type: "number" } });
const paying = (w, options, settings) =>
  w.agent({ tools: [w.tool("pay", { input, ...options })], ...settings });
const FIVE = { amount: 5 };

inWorld("a call with no gate completes with its result", async (w) => {
  const run = await paying(w).call("pay", FIVE, { metadata: { order: 7 }, context: "ctx" });
  has(run, {
    status: "completed",
    result: { outcome: "ok", content: "pay done" },
    text: undefined,
  });
  has(w.executions[0].ctx, { metadata: { order: 7 }, context: "ctx" });
});

scenario("a gated call waits, and no model is asked even if there is one", async (w) => {
  for (const [answer, outcome] of [
    [approve, "ok"],
    [reject, "rejected"],
  ]) {
    const agent = paying(w, GATED, { script: ["Hello."] });
    const run = await agent.call("pay", FIVE);
    has(run, { status: "awaiting_input", result: undefined });
    has((await agent.resume(run, answer(run.pending[0]))).result, { outcome });
  }
  assert.deepEqual([w.ran, w.asked], [["pay"], []]);
});

scenario("it is answered by an agent with no tools, and swept by one with no model", async (w) => {
  const run = await paying(w, GATED).call("pay", FIVE);
  await w.agent().answer(run, approve(run.pending[0]));
  assert.deepEqual([await w.agent().sweep(), await paying(w, GATED).sweep()], [[], [run.id]]);
  assert.deepEqual(w.ran, ["pay"]);
});

scenario("it passes the policy and a review, which a stop leaves open", async (w) => {
  const policy = ({ args }) => (args.amount > 900 ? { deny: "Too much." } : undefined);
  const agent = w.agent({ name: "desk", policy, tools: [refundTool(w, TWO_LEADS)] });
  has((await agent.call("refund", { amount: 901 }, CUSTOMER)).result, { outcome: "denied" });
  const run = await agent.stop(await agent.call("refund", FIVE, CUSTOMER));
  has(run, { status: "awaiting_input", result: undefined });
  const done = await agent.resume(run, [yes(run, "lead-1"), yes(run, "lead-2")]);
  has(done, { status: "completed", result: { outcome: "ok", content: "refund done" } });
});

inWorld("the same key gives the same run, however many race", async (w) => {
  const call = (args) =>
    paying(w, {}, { store: { ...w.store } }).call("pay", args, { idempotencyKey: "k" });
  const [first] = await Promise.all([
    call(FIVE),
    call(FIVE),
    refused(call({ amount: 6 }), "invalid_input", /another call/),
  ]);
  has(await call({ amount: 5.0 }), { id: first.id, status: "completed" });
  await refused(call({ amount: 6 }), "invalid_input", /another call/);
  assert.deepEqual(w.ran, ["pay"]);
});

inWorld("a tool that is not enabled cannot be called", async (w) => {
  const { result } = await paying(w, { enabled: () => false }).call("pay", FIVE);
  assert.deepEqual([result.outcome === "ok", w.ran], [false, []]);
});

inWorld("the key of a conversation is no call's", async (w) => {
  const agent = paying(w, {}, { script: ["Hello."] });
  await agent.run("Hi.", { idempotencyKey: "k" });
  await refused(agent.call("pay", FIVE, { idempotencyKey: "k" }), "invalid_input");
});

scenario("a start with no result is put to a person, also when the call is repeated", async (w) => {
  const agent = paying(w, { execute: throwing(new UnknownOutcome()) });
  await agent.call("pay", FIVE, { idempotencyKey: "k" });
  const run = await agent.call("pay", FIVE, { idempotencyKey: "k" });
  assert.deepEqual([waiting(run), w.ran], [["unknown_outcome pay"], ["pay"]]);
  const { result } = await agent.resume(
    run,
    respond(run.pending[0], { action: "succeeded", result: "Paid." }),
  );
  assert.deepEqual(result, { outcome: "ok", content: "Paid." });
});

inWorld("arguments that do not fit are its result, and misuse is thrown", async (w) => {
  const agent = paying(w, {}, { script: [] });
  const run = await agent.call("pay", { amount: "many" });
  has(run.result, { outcome: "error", content: /\/amount/ });
  for (const args of [["gone"], [7], [], ["pay", "5"], ["pay", null], ["pay", { amount: 5n }]]) {
    await refused(agent.call(...args), "invalid_input");
  }
  await refused(agent.send(run, "Hi."), "invalid_input", /one call/);
  assert.deepEqual([(await agent.list()).runs.length, w.ran], [1, []]);
});
