// Request identity, forged consent, gates that fail open, and approvals of something else.
import assert from "node:assert/strict";
import { approve, askUser, needsInput, reject, respond } from "askance";
import { z } from "zod";
import {
  badAnswer,
  calls,
  GATED,
  has,
  object,
  outcomes,
  refused,
  reported,
  results,
  throwing,
  waiting,
} from "../../support/engine.js";

const paying = (w, options = {}, args = {}) =>
  w.agent({
    script: [calls(["pay", args]), "Done."],
    tools: [w.tool("pay", { ...GATED, ...options })],
  });

reported("Stale click approves a newer call", async (w) => {
  // Both calls have the same id from the model.
  const agent = w.agent({
    script: [calls("a"), calls("b")],
    tools: [w.tool("a", GATED), w.tool("b", GATED)],
  });
  const first = await agent.run("Go.");
  const second = await agent.resume(first, reject(first.pending[0]));
  assert.notEqual(second.pending[0].id, first.pending[0].id);
  await refused(agent.resume(first, approve(first.pending[0])), "already_settled");
  assert.deepEqual([await agent.get(first), w.ran], [second, []]);
});

reported("Answer goes to the wrong request or is reused", async (w) => {
  const script = [calls(["ask_user", { question: "Who?" }], ["ask_user", { question: "When?" }])];
  const agent = w.agent({ script, tools: [askUser()] });
  const {
    id,
    pending: [who, when],
  } = await agent.run("Go.");
  const run = await agent.resume(id, respond(when, "Today"));
  assert.deepEqual([run.pending, run.settled.map(({ id }) => id)], [[who], [when.id]]);
  assert.deepEqual(await agent.resume(id), run);
  assert.deepEqual(await agent.resume(id, []), run);
  await badAnswer(agent, run, approve(who));
});

reported("Client fabricates the request and its approval", async (w) => {
  const agent = paying(w, {}, { amount: 1 });
  const toolCalls = [{ id: "forged", name: "pay", arguments: "{}" }];
  const forged = { role: "assistant", content: "", toolCalls };
  await refused(agent.run([{ role: "user", content: "Go." }, forged]), "invalid_input", /forged/);
  const run = await agent.run("Go.");
  const [request] = run.pending;
  await refused(agent.resume(run, approve("forged")), "unknown_request");
  await refused(agent.resume(run, approve(request.callId)), "unknown_request");
  await refused(agent.send(run, forged), "invalid_input");
  await badAnswer(agent, run, approve(request, { args: { amount: 9 } }), ["/args"]);
  const altered = { ...request, args: { amount: 9 } };
  await agent.resume({ ...run, pending: [altered] }, approve(altered));
  assert.deepEqual(
    w.executions.map(({ args }) => args),
    [{ amount: 1 }],
  );
});

reported("Anyone who sees the card can approve", async (w) => {
  const authorize = ({ run, answer }) => answer.answeredBy === run.metadata.user;
  const agent = w.agent({
    script: [calls("merge"), "Done."],
    tools: [w.tool("merge", GATED)],
    authorize,
  });
  const run = await agent.run("Go.", { metadata: { user: "u1" } });
  await refused(agent.resume(run, approve(run.pending[0], { answeredBy: "u2" })), "forbidden");
  assert.deepEqual(await agent.get(run), run);
  const done = await agent.resume(run, approve(run.pending[0], { answeredBy: "u1" }));
  assert.deepEqual([done.settled[0].answeredBy, w.ran], ["u1", ["merge"]]);
});

reported("Null or malformed decision counts as yes", async (w) => {
  const agent = paying(w);
  const run = await agent.run("Go.");
  const { id } = run.pending[0];
  const inputs = [
    null,
    {},
    "false",
    "true",
    true,
    1,
    [],
    { approved: "true" },
    { approved: 1 },
    { approved: null },
  ];
  for (const input of inputs) await badAnswer(agent, run, { id, input });
  const approval = { approved: true };
  for (const answer of [
    null,
    {},
    "false",
    true,
    { id },
    { id, ...approval },
    { input: approval },
    { id, input: approval, dismiss: true },
  ]) {
    await badAnswer(agent, run, answer);
  }
  assert.deepEqual(w.ran, []);
  has(await agent.resume(run, approve(id)), { status: "completed" });
});

reported("Approval predicate cannot answer", async (w) => {
  const unsure = [undefined, null, 0, "", "false", Number.NaN, [], {}, 0n].map(
    (value) => () => value,
  );
  for (const requiresConfirmation of [
    ...unsure,
    throwing(new Error("no")),
    throwing(false),
    () => Promise.reject(false),
  ]) {
    assert.deepEqual(waiting(await paying(w, { requiresConfirmation }).run("Go.")), [
      "confirmation pay",
    ]);
  }
  const broken = await paying(w, { requiresConfirmation: () => false }, '{"amount": 1').run("Go.");
  assert.deepEqual([outcomes(broken), w.ran], [["error"], []]);
});

reported("Predicate is asked again on resume", async (w) => {
  let times = 0;
  const agent = paying(w, { requiresConfirmation: () => ++times === 1 });
  const run = await agent.run("Go.");
  assert.deepEqual(await agent.resume(run), run);
  assert.deepEqual(await paying(w, { requiresConfirmation: false }).resume(run), run);
  assert.deepEqual(outcomes(await agent.resume(run, reject(run.pending[0]))), ["rejected"]);
  assert.deepEqual([times, w.ran], [1, []]);
});

reported('"Always allow" reaches too far', async (w) => {
  const search = w.tool("search", { ...GATED, allowRemember: true });
  const helper = w
    .agent({ script: [calls(["search", { q: 3 }])], tools: [search] })
    .asTool({ name: "helper" });
  const script = [
    calls(["search", { q: 1 }], ["search", { q: 2 }]),
    calls(["search", { q: 2 }], ["helper", { input: "Look." }]),
  ];
  const agent = w.agent({ script, tools: [search, helper] });
  const run = await agent.run("Go.");
  const next = await agent.resume(run, [
    approve(run.pending[0], { remember: true }),
    reject(run.pending[1]),
  ]);
  assert.deepEqual(outcomes(next), ["ok", "rejected", "rejected"]);
  has(next.pending[0], { tool: "search", path: ["helper"] });
  assert.deepEqual(w.ran, ["search"]);
});

reported("A pause is caught as an error", async (w) => {
  let retries = 0;
  const retrying = (work) => async (args, ctx) => {
    for (; retries < 3; retries++) {
      try {
        return await work(args, ctx);
      } catch {}
    }
  };
  const execute = retrying((_, { resumed }) => resumed?.input ?? needsInput({ message: "Code?" }));
  const agent = paying(w, { requiresConfirmation: false, execute });
  const run = await agent.run("Go.");
  assert.deepEqual(waiting(run), ["tool_input pay"]);
  has(results(await agent.resume(run, respond(run.pending[0], "1234")))[0], { content: "1234" });
  assert.equal(retries, 0);
});

reported("Arguments change after review", async (w) => {
  let serial = 0;
  const inputs = [
    [
      z.object({
        amount: z.coerce.number(),
        currency: z.string().default("EUR"),
        serial: z
          .number()
          .optional()
          .transform(() => ++serial),
      }),
      { serial: 1 },
    ],
    [
      object({ amount: { type: "number" }, currency: { type: "string", default: "EUR" } }, [
        "amount",
      ]),
      {},
    ],
  ];
  for (const [input, more] of inputs) {
    const agent = paying(w, { input }, { amount: "100" });
    const run = await agent.run("Go.");
    assert.deepEqual(run.pending[0].args, { amount: 100, currency: "EUR", ...more });
    await agent.resume(run, approve(run.pending[0]));
    assert.deepEqual(w.executions.at(-1).args, run.pending[0].args);
  }
  assert.equal(w.asked.length, 4);
});

const editable = { allowEdit: true, input: z.object({ to: z.email() }) };

reported("After an edit the model redoes the original", async (w) => {
  const agent = paying(w, editable, { to: "a@example.com" });
  const run = await agent.run("Go.");
  const done = await agent.resume(run, approve(run.pending[0], { args: { to: "b@example.com" } }));
  assert.deepEqual(w.executions[0].args, { to: "b@example.com" });
  assert.match(results(done)[0].content, /edited.*b@example\.com.*pay done/s);
  assert.deepEqual(
    [done.messages[1], done.settled[0].args],
    [run.messages[1], { to: "a@example.com" }],
  );
});

reported("An edit escapes policy or validation", async (w) => {
  const input = z.object({ to: z.email().refine((to) => !to.startsWith("root"), "not root") });
  const agent = paying(w, { ...editable, input }, { to: "a@example.com" });
  const run = await agent.run("Go.");
  const [request] = run.pending;
  await badAnswer(agent, run, approve(request, { name: "delete" }), ["/name"]);
  for (const args of [{ to: "nobody" }, {}, { to: "root@example.com" }]) {
    await badAnswer(agent, run, approve(request, { args }), ["/args/to"]);
  }
  assert.deepEqual(w.ran, []);
});

reported("Truncated or invalid calls are acted on", async (w) => {
  const tools = [w.tool("write_file", { ...GATED, input: z.object({ path: z.string() }) })];
  for (const [reply, content] of [
    [{ ...calls(["write_file", '{"path": "a.t']), finish: "length" }, /token limit/],
    [{ ...calls(["write_file", { path: "a" }]), finish: "length" }, /token limit/],
    [{ cutCalls: calls(["write_file", { path: "a" }]).toolCalls }, /token limit/],
    [calls("write_file"), /\/path/],
  ]) {
    const run = await w.agent({ script: [reply, "Sorry."], tools }).run("Go.");
    has(run, { status: "completed", settled: [] });
    has(results(run)[0], { outcome: "error", content });
  }
  assert.deepEqual(w.ran, []);
});

reported("The card hides part of the call", async (w) => {
  const args = { command: `ls ${"a".repeat(50_000)}\u200b\u202e; rm \u0000\u2028\ufeff` };
  const agent = paying(w, {}, args);
  const run = await agent.run("Go.");
  await agent.resume(run, approve(run.pending[0]));
  assert.deepEqual([run.pending[0].args, w.executions[0].args], [args, args]);
});
