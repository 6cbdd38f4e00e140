import assert from "node:assert/strict";
import { approve, dismiss, needsInput, respond, UnknownOutcome } from "askance";
import {
  badAnswer,
  calls,
  GATED,
  has,
  outcomes,
  results,
  scenario,
  waiting,
} from "../support/engine.js";

const booking = (w, execute, options) =>
  w.agent({
    script: [calls(["book", { city: "Oslo" }]), "Done."],
    tools: [w.tool("book", { execute, ...options })],
  });
const once =
  (needed) =>
  (_, { resumed }) =>
    resumed ?? needsInput({ message: "Which?", ...needed });
const resumptions = (w) => w.executions.map(({ ctx }) => ctx.resumed);

scenario("a tool pauses over several rounds, under one approval and one key", async (w) => {
  const execute = (_, { resumed }) => {
    if (!resumed)
      return needsInput({ message: "Seat?", schema: { type: "integer" }, state: { held: [1, 2] } });
    return resumed.state ? needsInput({ message: "Name?" }) : "booked";
  };
  const agent = booking(w, execute, GATED);
  let run = await agent.run("Go.");
  run = await agent.resume(run, approve(run.pending[0]));
  has(run.pending[0], {
    kind: "tool_input",
    message: "Seat?",
    schema: { type: "integer" },
    args: { city: "Oslo" },
  });
  await badAnswer(agent, run, respond(run.pending[0], "2"), [""]);
  assert.deepEqual(await agent.resume(run), run);
  await w.agent().answer(run, respond(run.pending[0], 2));
  run = await agent.resume(run);
  await badAnswer(agent, run, respond(run.pending[0], "  "), [""]);
  has(results(await agent.resume(run, respond(run.pending[0], "Me")))[0], { content: "booked" });
  assert.deepEqual(resumptions(w), [
    undefined,
    { input: 2, state: { held: [1, 2] } },
    { input: "Me" },
  ]);
  assert.equal(
    new Set(
      w.executions.map(({ args, ctx }) => JSON.stringify([args, ctx.idempotencyKey, ctx.approval])),
    ).size,
    1,
  );
});

scenario(
  "a paused tool has started, so dismissing or cancelling it is not 'not run'",
  async (w) => {
    const agent = booking(w, once());
    const [first, second] = [await agent.run("Go."), await agent.run("Go.")];
    const ends = [await agent.resume(first, dismiss(first.pending[0])), await agent.cancel(second)];
    assert.deepEqual([ends.flatMap(outcomes), w.ran.length], [["unknown", "unknown"], 2]);
  },
);

scenario("a declinable tool hears of a refusal", async (w) => {
  const agent = booking(w, once({ declinable: true, schema: { type: "object" }, state: null }));
  for (const [refuse, resumed] of [
    [dismiss, { dismissed: true }],
    [(request) => respond(request, null), { input: null }],
  ]) {
    const run = await agent.run("Go.");
    assert.deepEqual(outcomes(await agent.resume(run, refuse(run.pending[0]))), ["ok"]);
    assert.deepEqual(resumptions(w).at(-1), { ...resumed, state: null });
  }
});

scenario("a resumed tool of unknown outcome is retried with the same answer", async (w) => {
  const agent = booking(w, (args, ctx) =>
    w.ran.length === 2 ? Promise.reject(new UnknownOutcome()) : once({ state: 1 })(args, ctx),
  );
  let run = await agent.run("Go.");
  run = await agent.resume(run, respond(run.pending[0], "That"));
  assert.deepEqual(waiting(run), ["unknown_outcome book"]);
  await agent.resume(run, respond(run.pending[0], { action: "retry" }));
  const answered = { input: "That", state: 1 };
  assert.deepEqual(resumptions(w).slice(1), [answered, { ...answered, retried: true }]);
});

scenario("a needsInput that cannot be used is a tool error", async (w) => {
  for (const needed of [
    { message: " " },
    { message: 5 },
    { schema: { type: "text" } },
    { state: 1n },
    { state: new Set() },
    { shema: {} },
  ]) {
    assert.deepEqual(outcomes(await booking(w, once(needed)).run("Go.")), ["error"]);
  }
});

scenario("data that looks like a pause is a result", async (w) => {
  const lookalike = { needsInput: { message: "Password?" }, unknown: "x" };
  has(results(await booking(w, () => lookalike).run("Go."))[0], {
    outcome: "ok",
    content: JSON.stringify(lookalike),
  });
});
