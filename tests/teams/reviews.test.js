// Who may decide on a reviewed call, and how votes add up.
import assert from "node:assert/strict";
import { approve, dismiss, needsInput, respond, tool, UnknownOutcome } from "askance";
import {
  badAnswer,
  calls,
  GATED,
  has,
  inWorld,
  object,
  outcomes,
  refused,
  results,
  roles,
  scenario,
  throwing,
  waiting,
} from "../support/engine.js";
import {
  as,
  CUSTOMER,
  desk,
  HOUR,
  LEADS,
  no,
  refund,
  refundTool,
  TWO_LEADS,
  voters,
  yes,
} from "../support/teams.js";

scenario("a quorum of distinct approvers lets the call run once", async (w) => {
  const agent = desk(w, async ({ amount }) => ({
    ...TWO_LEADS,
    message: `Refund ${amount}?`,
    details: { risk: 0.3 },
  }));
  const run = await agent.run("Go.", CUSTOMER);
  has(run, { status: "awaiting_input", pauseReason: "review", name: "refunds" });
  has(run.pending[0], {
    message: "Refund 500?",
    ...TWO_LEADS,
    votes: [],
    requestedBy: ["customer"],
  });

  const first = await agent.resume(run, yes(run, "lead-1", { privateNote: "Checked." }));
  assert.deepEqual(await agent.resume(run, yes(run, "lead-1")), first);
  const vote = { by: "lead-1", approved: true, at: w.time, privateNote: "Checked." };
  assert.deepEqual([first.pending[0].votes, w.ran], [[vote], []]);

  const done = await agent.resume(run, yes(run, "lead-2", { note: "Fine." }));
  has(done, { status: "completed", text: "First." });
  assert.equal(roles(done), "user assistant tool assistant");
  assert.equal(
    results(done)[0].content,
    "The approver approved, with the note: Fine.\n\nrefund done",
  );
  has(w.executions[0].ctx.approval, {
    answeredBy: "lead-2",
    votes: done.settled[0].votes,
    details: { risk: 0.3 },
  });

  for (const lead of ["lead-1", "lead-2"]) await agent.resume(run, yes(run, lead));
  await refused(agent.resume(run, yes(run, "lead-3")), "already_settled");
  await refused(agent.resume(run, no(run, "lead-1")), "already_settled");
  await refused(agent.resume(run, yes(run, "clerk-1")), "forbidden");
  assert.deepEqual([voters(done.settled[0]), w.ran], [["+lead-1", "+lead-2"], ["refund"]]);
});

scenario("one rejection settles it, also from someone who had approved", async (w) => {
  const agent = desk(w, TWO_LEADS, { script: [calls(refund()), calls(refund()), "Sorry."] });
  const run = await agent.run("Go.", CUSTOMER);
  await agent.answer(run, yes(run, "lead-1"));
  const done = await agent.resume(
    run,
    no(run, "lead-1", { note: "Too old.", privateNote: "Fraud?" }),
  );
  assert.deepEqual(
    [voters(done.settled[0]), outcomes(done), w.ran],
    [["+lead-1", "-lead-1"], ["rejected", "rejected"], []],
  );
  assert.equal(
    results(done)[0].content,
    "Not run: the approver rejected this call.\nThe approver's note: Too old.",
  );
  assert.doesNotMatch(JSON.stringify(w.asked), /Fraud/);
});

scenario("nobody else may vote, and people and roles never match each other", async (w) => {
  const agent = desk(w, { approvers: { people: ["ann"], roles: ["lead"] } });
  const run = await agent.run("Go.", CUSTOMER);
  for (const signature of [
    {},
    { roles: ["lead"] },
    { answeredBy: " ", roles: ["lead"] },
    { answeredBy: "lead" },
    { answeredBy: "bob", roles: ["ann"] },
    { answeredBy: "customer", roles: ["lead"] },
  ]) {
    await refused(agent.resume(run, approve(run.pending[0], signature)), "forbidden");
  }
  assert.deepEqual(await agent.get(run), run);
  await agent.resume(run, approve(run.pending[0], { answeredBy: "ann" }));
  assert.deepEqual(w.ran, ["refund"]);
});

scenario(
  "the owner, and whoever wrote to the run or confirmed the call, is a requester",
  async (w) => {
    const agent = desk(w, LEADS, {
      owner: "acme",
      tool: GATED,
      script: ["Hello.", calls(refund()), "Done."],
    });
    let run = await agent.run("Hi.", { actor: "lead-1" });
    run = await agent.send(run, "Go.", { actor: "lead-2" });
    run = await agent.resume(run, approve(run.pending[0], { answeredBy: "lead-3" }), {
      actor: "lead-4",
    });
    assert.deepEqual(run.pending[0].requestedBy.toSorted(), [
      "acme",
      "lead-1",
      "lead-2",
      "lead-3",
      "lead-4",
    ]);
    for (const answeredBy of run.pending[0].requestedBy) {
      await refused(
        agent.resume(run, yes(run, "lead-9", { answeredBy })),
        "forbidden",
        /requester/,
      );
    }
    assert.deepEqual(outcomes(await agent.resume(run, yes(run, "lead-5"))), ["ok"]);
  },
);

scenario("voting makes nobody a requester of the next review", async (w) => {
  const agent = desk(w, LEADS, { script: [calls(refund(1)), calls(refund(2)), "Done."] });
  let run = await agent.run("Go.", CUSTOMER);
  run = await agent.resume(run, yes(run, "lead-1"), { actor: "lead-1" });
  has(run.pending[0].earlier[0], {
    args: { amount: 1 },
    status: "answered",
    approved: true,
    outcome: "ok",
  });
  assert.deepEqual(outcomes(await agent.resume(run, yes(run, "lead-1"))), ["ok", "ok"]);
});

scenario("a review that waits sees what becomes of an earlier one", async (w) => {
  const agent = desk(w, LEADS, { script: [calls(refund(1), refund(2)), "Done."] });
  let run = await agent.run("Go.", CUSTOMER);
  has(run.pending[1].earlier[0], { id: run.pending[0].id, status: "pending" });
  run = await agent.resume(run, no(run, "lead-1"));
  has(run.pending[0].earlier[0], { approved: false, outcome: "rejected" });
});

scenario("allowSelf lets a requester vote", async (w) => {
  const agent = desk(w, { ...LEADS, allowSelf: true });
  const run = await agent.run("Go.", { actor: "lead-1" });
  assert.deepEqual(outcomes(await agent.resume(run, yes(run, "lead-1"))), ["ok"]);
});

scenario("a requester may withdraw it, and nobody else", async (w) => {
  const agent = desk(w);
  const run = await agent.run("Go.", CUSTOMER);
  await refused(agent.resume(run, dismiss(run.pending[0])), "forbidden");
  await refused(agent.resume(run, dismiss(run.pending[0], as("lead-1"))), "forbidden");
  const done = await agent.resume(run, dismiss(run.pending[0]), CUSTOMER);
  has(results(done)[0], { outcome: "dismissed", content: "Not run: the user withdrew it." });
  await agent.resume(run, dismiss(run.pending[0], { answeredBy: "customer" }));
});

scenario("it takes no edit, remember or stop", async (w) => {
  const agent = desk(w, LEADS, { tool: { allowEdit: true, allowRemember: true } });
  const run = await agent.run("Go.", CUSTOMER);
  for (const answer of [
    yes(run, "lead-1", { args: { amount: 1 } }),
    yes(run, "lead-1", { remember: true }),
    no(run, "lead-1", { stop: true }),
  ]) {
    await badAnswer(agent, run, answer);
  }
});

scenario(
  "it judges the arguments after an edit, and a standing approval does not skip it",
  async (w) => {
    const tool = { ...GATED, allowEdit: true, allowRemember: true };
    const agent = desk(w, ({ amount }) => amount > 100 && LEADS, {
      tool,
      script: [calls(refund(5)), calls(refund(6)), calls(refund(700)), "Done."],
    });
    let run = await agent.run("Go.", CUSTOMER);
    run = await agent.resume(
      run,
      approve(run.pending[0], { args: { amount: 500 }, remember: true }),
    );
    has(run.pending[0], { kind: "review", args: { amount: 500 } });
    run = await agent.resume(run, yes(run, "lead-1"));
    has(run.pending[0], { kind: "review", args: { amount: 700 } });
    assert.deepEqual(
      w.executions.map(({ args }) => args.amount),
      [500, 6],
    );
    has(w.executions[0].ctx.approval, { edited: true, answeredBy: "lead-1" });
  },
);

scenario("authorize is asked as well", async (w) => {
  const agent = desk(w, LEADS, { authorize: ({ answer }) => answer.answeredBy !== "lead-1" });
  const run = await agent.run("Go.", CUSTOMER);
  await refused(agent.resume(run, yes(run, "lead-1")), "forbidden");
  assert.deepEqual(outcomes(await agent.resume(run, yes(run, "lead-2"))), ["ok"]);
});

const MALFORMED = [
  true,
  null,
  "lead",
  {},
  [],
  { approvers: {} },
  { approvers: ["lead"] },
  { approvers: { roles: "lead" } },
  { approvers: { roles: [""] } },
  { approvers: { people: [undefined] } },
  { approvers: { role: ["lead"] } },
  { ...LEADS, quorum: 0 },
  { ...LEADS, quorum: 1.5 },
  { ...LEADS, quorum: Number.NaN },
  { ...LEADS, quorum: "2" },
  { ...LEADS, quorum: () => 2 },
  { ...LEADS, quorom: 2 },
  { ...LEADS, reminders: [{ afterMs: 0 }] },
  { approvers: { people: ["ann", "ann"] }, quorum: 2 },
  {
    approvers: { people: ["ann"] },
    quorum: 2,
    reminders: [{ afterMs: 9, ...LEADS }],
    expiry: { afterMs: 9, then: "continue" },
  },
];

inWorld("a function that gives anything but false or a rule denies the call", async (w) => {
  const secret = throwing(new Error("db://secret"));
  for (const rule of [...[...MALFORMED, undefined, 0].map((given) => () => given), secret]) {
    const run = await desk(w, rule).run("Go.", CUSTOMER);
    assert.deepEqual([outcomes(run), run.settled], [["denied"], []]);
    assert.doesNotMatch(JSON.stringify(run), /secret/);
  }
  assert.deepEqual(w.ran, []);
});

inWorld("so does a run with no requester, or too few others", async (w) => {
  has(results(await desk(w).run("Go."))[0], { outcome: "denied", content: /no owner or actor/ });
  const alone = desk(w, { approvers: { people: ["customer"] } });
  has(results(await alone.run("Go.", CUSTOMER))[0], { outcome: "denied", content: /too few/ });
  await refused(alone.run("Go.", { actor: "" }), "invalid_input", /actor/);
});

inWorld("a fixed rule that is malformed, or can never be met, is refused", async (w) => {
  for (const rule of MALFORMED)
    await refused(desk(w, rule).run("Go."), "invalid_config", /requiresReview/);
  await refused(desk(w, LEADS, { name: undefined }).run("Go."), "invalid_config", /name/);
  const tool = { secretFields: ["amount"] };
  await refused(desk(w, LEADS, { tool }).run("Go."), "invalid_config", /secretFields/);
  const child = desk(w).asTool({ name: "child" });
  await refused(w.agent({ script: [], tools: [child] }).run("Go."), "invalid_config", /name/);
});

scenario("a retry takes the quorum again, and any other report one approver", async (w) => {
  const agent = desk(w, TWO_LEADS, { tool: { execute: throwing(new UnknownOutcome()) } });
  let run = await agent.run("Go.", CUSTOMER);
  run = await agent.resume(run, [yes(run, "lead-1"), yes(run, "lead-2")]);
  const say = (action, signature) =>
    agent.resume(run, respond(run.pending[0], { action }, signature));
  await refused(say("retry", { answeredBy: "customer" }), "forbidden");
  await refused(agent.resume(run, dismiss(run.pending[0]), CUSTOMER), "forbidden");
  for (let again = 0; again < 2; again++) await say("retry", as("lead-1"));
  assert.equal(w.ran.length, 1);
  run = await say("retry", as("lead-3"));
  assert.deepEqual(
    [w.ran.length, waiting(run), run.pending[0].votes],
    [2, ["unknown_outcome refund"], []],
  );
  const done = await say("succeeded", as("lead-1"));
  has(results(done)[0], { outcome: "ok", content: /The approver confirmed/ });
  await refused(say("succeeded", as("lead-2")), "already_settled");
});

scenario(
  "a reviewed tool's own question, and its external result, go to one approver",
  async (w) => {
    const execute = (_, { resumed }) => resumed?.input ?? needsInput({ message: "Which card?" });
    const external = tool({ name: "refund", input: object({}), requiresReview: TWO_LEADS });
    for (const [options, input] of [
      [{ tool: { execute } }, "Visa"],
      [{ tools: [external] }, { result: "Visa" }],
    ]) {
      const agent = desk(w, TWO_LEADS, options);
      let run = await agent.run("Go.", CUSTOMER);
      run = await agent.resume(run, [yes(run, "lead-1"), yes(run, "lead-2")]);
      await refused(agent.resume(run, respond(run.pending[0], input), CUSTOMER), "forbidden");
      const done = await agent.resume(run, respond(run.pending[0], input, as("lead-3")));
      has(results(done)[0], { outcome: "ok", content: "Visa" });
    }
  },
);

scenario("only its rule's expiry applies", async (w) => {
  const soon = { expiry: { afterMs: 1, then: "cancel" } };
  const agent = desk(w, () => ({ ...LEADS, expiry: { afterMs: HOUR, then: "continue" } }), {
    ...soon,
    tool: soon,
  });
  const run = await agent.run("Go.", CUSTOMER);
  w.time += HOUR - 1;
  assert.deepEqual(waiting(await agent.resume(run)), ["review refund"]);
  w.time += 1;
  await refused(agent.resume(run, yes(run, "lead-1")), "already_settled", /expired/);
  assert.deepEqual(outcomes(await agent.resume(run)), ["expired"]);
});

scenario(
  "a rule that was tightened opens a new review, and a harmless change does not",
  async (w) => {
    const escalating = { approvers: { roles: ["boss"] }, reminders: [{ afterMs: HOUR, ...LEADS }] };
    for (const [rule, isMet] of [
      [TWO_LEADS, false],
      [{ approvers: { roles: ["boss"] } }, false],
      [escalating, false],
      [{ approvers: { people: ["lead-1"] } }, true],
      [() => LEADS, true],
      [false, true],
    ]) {
      const run = await desk(w).run("Go.", CUSTOMER);
      const after = await desk(w, rule).resume(run, yes(run, "lead-1"));
      assert.deepEqual(
        [outcomes(after), waiting(after)],
        isMet ? [["ok"], []] : [[], ["review refund"]],
      );
    }
  },
);

scenario(
  "a rule that was loosened or removed still holds for the calls made under it",
  async (w) => {
    for (const rule of [LEADS, false]) {
      let run = await desk(w, TWO_LEADS, { tool: GATED }).run("Go.", CUSTOMER);
      run = await desk(w, rule).resume(run, approve(run.pending[0]));
      run = await desk(w, rule).resume(run, yes(run, "lead-1"));
      has(run.pending[0], { kind: "review", quorum: 2 });
    }
    const run = await desk(w, () => LEADS, { tool: GATED }).run("Go.", CUSTOMER);
    assert.deepEqual(
      [outcomes(await desk(w, false).resume(run, approve(run.pending[0]))), w.ran],
      [["denied"], []],
    );
  },
);

scenario(
  "a review that was added, or tightened, holds for a call that waited before it",
  async (w) => {
    for (const before of [false, LEADS]) {
      const run = await desk(w, before, { tool: GATED }).run("Go.", CUSTOMER);
      const { pending } = await desk(w, TWO_LEADS).resume(run, approve(run.pending[0]));
      has(pending[0], { kind: "review", quorum: 2 });
    }
  },
);

scenario("votes do not carry over to arguments that were edited after them", async (w) => {
  const editable = { tool: { ...GATED, allowEdit: true } };
  let run = await desk(w, LEADS, { tool: { allowEdit: true } }).run("Go.", CUSTOMER);
  run = await desk(w, LEADS, editable).resume(run, yes(run, "lead-1"));
  run = await desk(w, LEADS, editable).resume(
    run,
    approve(run.pending[0], { args: { amount: 900 } }),
  );
  has(run.pending[0], { kind: "review", args: { amount: 900 }, votes: [] });
});

scenario(
  "any edit voids the votes, even one that leaves the arguments' digest as it was",
  async (w) => {
    const input = object(
      { amount: { type: "number" }, currency: { type: "string", default: "EUR" } },
      ["amount"],
    );
    const tool = { input, allowEdit: true };
    const gated = desk(w, LEADS, { tool: { ...tool, ...GATED } });
    let run = await desk(w, LEADS, { tool }).run("Go.", CUSTOMER);
    run = await gated.resume(run, yes(run, "lead-1"));
    run = await gated.resume(run, approve(run.pending[0], { args: { amount: 500 } }));
    assert.deepEqual([waiting(run), w.ran], [["review refund"], []]);
  },
);

scenario("a sub-agent's call is reviewed on the root", async (w) => {
  const child = w.agent({ script: [calls(refund()), "Refunded."], tools: [refundTool(w)] });
  const agent = w.agent({
    name: "front",
    script: [calls(["child", { input: "Go." }]), "Done."],
    tools: [child.asTool({ name: "child" })],
  });
  const run = await agent.run("Go.", CUSTOMER);
  has(run.pending[0], { kind: "review", path: ["child"] });
  has(results(await agent.resume(run, yes(run, "lead-1")))[0], { content: "Refunded." });
});
