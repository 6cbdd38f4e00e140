// The conversation goes on while a review waits.
import assert from "node:assert/strict";
import { approve, askUser, dismiss } from "askance";
import {
  calls,
  faultsIn,
  GATED,
  has,
  inWorld,
  outcomes,
  refused,
  results,
  roles,
  scenario,
  throwing,
  until,
  waiting,
} from "../support/engine.js";
import { CUSTOMER, desk, LEADS, no, refund, refundTool, yes } from "../support/teams.js";

const TOLD = "user assistant tool user assistant assistant tool assistant";

for (const whenPaused of ["supersede", "queue"]) {
  scenario(`a message (${whenPaused}) is answered, and the result is told later`, async (w) => {
    const agent = desk(w);
    const paused = await agent.run("Go.", CUSTOMER);
    const run = await agent.send(paused, "Any news?", { whenPaused });
    has(run, { status: "awaiting_input", pending: paused.pending, text: undefined });
    assert.deepEqual([outcomes(run), run.messages.at(-1).content], [["pending"], "First."]);

    const done = await agent.resume(run, yes(run, "lead-1"));
    has(done, { status: "completed", text: "Second." });
    assert.deepEqual([roles(done), faultsIn(done.messages), w.ran], [TOLD, [], ["refund"]]);
    const [again] = done.messages.at(-3).toolCalls;
    has(again, { name: "refund", arguments: '{"amount":500}' });
    assert.notEqual(again.id, "call_0");
    has(results(done)[1], {
      toolCallId: again.id,
      resultOf: "call_0",
      outcome: "ok",
      content: "refund done",
    });
  });
}

scenario("every other end is told too", async (w) => {
  const agent = desk(w, { ...LEADS, expiry: { afterMs: 1, then: "continue" } });
  for (const [end, outcome, status] of [
    [(run) => agent.resume(run, no(run, "lead-1")), "rejected", "completed"],
    [(run) => agent.resume(run, dismiss(run.pending[0]), CUSTOMER), "dismissed", "completed"],
    [(run) => ++w.time && agent.resume(run), "expired", "completed"],
    [(run) => agent.cancel(run), "cancelled", "cancelled"],
  ]) {
    const run = await end(await agent.send(await agent.run("Go.", CUSTOMER), "Any news?"));
    assert.deepEqual(
      [outcomes(run), run.status, faultsIn(run.messages)],
      [["pending", outcome], status, []],
    );
  }
});

scenario("other open calls are superseded", async (w) => {
  const tools = [w.tool("mail", GATED), refundTool(w), w.tool("look")];
  const agent = desk(w, LEADS, { tools, script: [calls("mail", refund(), "look"), "First."] });
  const run = await agent.send(await agent.run("Go.", CUSTOMER), "No mail.");
  assert.deepEqual(
    [outcomes(run), waiting(run)],
    [["superseded", "pending", "ok"], ["review refund"]],
  );
});

scenario("stop leaves it open, and the approved call then runs", async (w) => {
  const agent = desk(w);
  const run = await agent.stop(await agent.run("Go.", CUSTOMER));
  has(run, { status: "awaiting_input", pauseReason: "review" });
  has(await agent.answer(run, yes(run, "lead-1")), { status: "running" });
  has(await agent.stop(run), { status: "running" });
  assert.deepEqual(await agent.sweep(), [run.id]);
  const done = await agent.get(run);
  has(done, { status: "completed", text: "First.", stopped: undefined });
  assert.deepEqual(outcomes(done), ["pending", "ok"]);
});

scenario("an approved call runs in a failed run, and the model gets new steps", async (w) => {
  const tools = [refundTool(w), w.tool("look")];
  const agent = desk(w, LEADS, {
    tools,
    limits: { steps: 1 },
    script: [calls(refund()), calls("look"), "Paid."],
  });
  const run = await agent.send(await agent.run("Go.", CUSTOMER), "Any news?");
  has(run, { status: "failed", pauseReason: "review" });
  assert.deepEqual(
    (await agent.list({ pending: true })).runs.map(({ id }) => id),
    [run.id],
  );
  await agent.answer(run, yes(run, "lead-1"));
  await agent.sweep();
  has(await agent.get(run), { status: "completed", text: "Paid." });
});

scenario("it starts while the turn waits for the user, and is told after that turn", async (w) => {
  const tools = [refundTool(w), askUser()];
  const script = [calls(refund()), calls(["ask_user", { question: "Why?" }]), "Done."];
  const agent = desk(w, LEADS, { tools, script, order: "strict" });
  let run = await agent.send(await agent.run("Go.", CUSTOMER), "Any news?");
  run = await agent.resume(run, yes(run, "lead-1"));
  assert.deepEqual([w.ran, outcomes(run), run.status], [["refund"], ["pending"], "awaiting_input"]);
  run = await agent.resume(run, { input: "Because." });
  assert.deepEqual(
    results(run).map(({ name }) => name),
    ["refund", "ask_user", "refund"],
  );
});

inWorld("it starts while the model is writing", async (w) => {
  const writing = w.latch();
  const agent = desk(w, LEADS, { script: [calls(refund()), () => writing.wait(), "Paid."] });
  const run = await agent.run("Go.", CUSTOMER);
  const sending = agent.send(run, "Any news?");
  await writing.reached;
  await agent.resume(run, yes(run, "lead-1"));
  await until(() => w.ran.length === 1);
  writing.open("Not yet.");
  const done = await sending;
  assert.deepEqual([roles(done), done.text], [TOLD, "Paid."]);
});

scenario("the same call opens no second review until the model has the result", async (w) => {
  const script = [
    calls(refund(), refund()),
    calls(refund(), refund(7)),
    "Wait.",
    calls(refund()),
    "Done.",
  ];
  const agent = desk(w, async () => LEADS, { script });
  let run = await agent.run("Go.", CUSTOMER);
  assert.equal(run.pending.length, 1);
  run = await agent.send(run, "Again!");
  assert.deepEqual(
    run.pending.map(({ args }) => args.amount),
    [500, 7],
  );
  run = await agent.resume(await agent.send(run, "Well?"), yes(run, "lead-1"));
  assert.deepEqual([run.pending.map(({ args }) => args.amount), w.ran], [[7, 500], ["refund"]]);
});

scenario("nor does one of the same turn, which goes on after the first was paid", async (w) => {
  const agent = desk(w, LEADS, { tool: GATED, script: [calls(refund(), refund()), "Done."] });
  let run = await agent.run("Go.", CUSTOMER);
  run = await agent.resume(run, approve(run.pending[0]));
  run = await agent.resume(run, yes(run, "lead-1"));
  run = await agent.resume(run, approve(run.pending[0]));
  assert.deepEqual(
    [run.status, outcomes(run), w.ran],
    ["completed", ["ok", "pending"], ["refund"]],
  );
});

scenario("a sub-agent lives on, and its answer is told", async (w) => {
  const child = w.agent({
    script: [calls(refund(), "mail"), "Refunded."],
    tools: [refundTool(w), w.tool("mail", GATED)],
  });
  const ask = calls(["child", { input: "Go." }]);
  const agent = w.agent({
    name: "front",
    script: [ask, "Wait.", "Paid."],
    tools: [child.asTool({ name: "child" })],
  });
  for (const interrupt of [(run) => agent.send(run, "Any news?"), agent.stop]) {
    const run = await interrupt(await agent.run("Go.", CUSTOMER));
    assert.deepEqual([outcomes(run), waiting(run)], [["pending"], ["review refund"]]);
    const done = await agent.resume(run, yes(run, "lead-1"));
    has(results(done)[1], { name: "child", resultOf: "call_0", content: "Refunded." });
    assert.equal(done.status, "completed");
  }
  assert.deepEqual(w.ran, ["refund", "refund"]);
});

scenario("a summary restates what is outstanding", async (w) => {
  const agent = desk(w, LEADS, {
    compact: { atTokens: 1, summarize: () => "They talked." },
    script: [calls(refund())],
  });
  await agent.send(await agent.run("Go.", CUSTOMER), "Any news?");
  assert.match(
    w.asked.at(-1).messages[0].content,
    /They talked.\n\nThe call of refund with {"amount":500} is with its approvers/,
  );
});

scenario("the call that is told has none of the fields that a person supplied", async (w) => {
  const agent = desk(w, LEADS, { tool: { userInputFields: ["amount"] } });
  let run = await agent.run("Go.", CUSTOMER);
  run = await agent.send(
    await agent.resume(run, { id: run.pending[0].id, input: { amount: 77 } }),
    "Well?",
  );
  run = await agent.resume(run, yes(run, "lead-1"));
  assert.equal(run.messages.at(-3).toolCalls[0].arguments, "{}");
});

inWorld("the person who chats is never asked, and a bare answer does not count it", async (w) => {
  const tools = [refundTool(w), askUser()];
  const agent = desk(w, LEADS, {
    tools,
    script: [calls(refund(), ["ask_user", { question: "Why?" }])],
  });
  const asked = [];
  const run = await agent.run("Go.", {
    ...CUSTOMER,
    onInputRequired: ({ kind }) => void asked.push(kind),
  });
  assert.deepEqual(asked, ["provide_input"]);
  assert.deepEqual(waiting(await agent.resume(run, { input: "Because." })), ["review refund"]);

  const handle = await desk(w).start("Go.", CUSTOMER);
  await handle.result();
  await refused(handle.resume({ approved: true }), "invalid_answer");
});

scenario(
  "a reviewed call that has lost its tool says so, and the user can still talk",
  async (w) => {
    const run = await desk(w).run("Go.", CUSTOMER);
    await w.agent({ name: "refunds" }).answer(run, yes(run, "lead-1"));
    const stalled = await desk(w, LEADS, { tools: [] }).send(run, "Any news?");
    has(stalled, { status: "running" });
    assert.deepEqual(
      [stalled.error.code, stalled.messages.at(-1).content],
      ["tool_changed", "First."],
    );
    assert.deepEqual(outcomes(await desk(w).resume(run)), ["pending", "ok"]);
  },
);

scenario("a policy that fails on it does not end the conversation", async (w) => {
  const run = await desk(w).send(await desk(w).run("Go.", CUSTOMER), "Any news?");
  const broken = desk(w, LEADS, { policy: throwing(new Error("down")) });
  has(await broken.resume(run, yes(run, "lead-1")), { status: "failed", wakeAt: undefined });
  assert.equal((await broken.send(run, "Hello?")).messages.at(-1).content, "Second.");
  assert.deepEqual(outcomes(await desk(w).resume(run)), ["pending", "ok"]);
});

scenario("250 calls wait out many messages, and are each told once", async (w) => {
  const many = Array.from({ length: 250 }, (_, amount) => refund(amount));
  const agent = desk(w, LEADS, { script: [calls(...many), ...Array(300).fill("Soon.")] });
  let run = await agent.run("Go.", CUSTOMER);
  for (const message of ["Well?", "Now?"]) run = await agent.send(run, message);
  run = await agent.resume(
    run,
    run.pending.map((request) => approve(request, { answeredBy: "ann", roles: ["lead"] })),
  );
  const told = new Set(results(run).flatMap(({ resultOf }) => resultOf ?? []));
  assert.deepEqual([run.status, told.size, w.ran.length], ["completed", 250, 250]);
});
