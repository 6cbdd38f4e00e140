import assert from "node:assert/strict";
import { approve, createAgent, dismiss, reject, tool } from "askance";
import { z } from "zod";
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
  waiting,
} from "../support/engine.js";

const input = z.object({ amount: z.number(), memo: z.string().default("none") });
const pay = (amount) => ["pay", { amount }];
const paying = (w, script, options) =>
  w.agent({ script, tools: [w.tool("pay", { ...GATED, input, ...options })] });

scenario("an approved call runs, and knows who approved it", async (w) => {
  const agent = paying(w, [calls(pay(5)), "Paid."]);
  const run = await agent.run("Pay.");
  const [request] = run.pending;
  has(run, { status: "awaiting_input", pauseReason: "confirmation", text: undefined });
  has(request, { status: "pending", message: /pay/, callId: "call_0", requestedAt: w.time });
  assert.deepEqual([request.schema.required, w.ran], [["approved"], []]);

  w.time += 5;
  const signature = { note: "just once", answeredBy: "u1" };
  const done = await agent.resume(run, approve(request, signature));
  has(done, { status: "completed", text: "Paid.", pending: [], pauseReason: undefined });
  has(done.settled[0], { ...signature, status: "answered", answeredAt: w.time, schema: undefined });
  assert.deepEqual(w.executions[0].ctx.approval, {
    ...signature,
    requestId: request.id,
    answeredAt: w.time,
  });
  assert.match(results(done)[0].content, /just once.*pay done/s);
});

scenario("gated calls are asked together, and in sequence", async (w) => {
  const agent = paying(w, [calls(pay(1), pay(2)), calls(pay(3)), "Paid."]);
  const rounds = [];
  let run = await agent.run("Pay.");
  while (run.status === "awaiting_input") {
    rounds.push(run.pending.map(({ args }) => args.amount));
    run = await agent.resume(
      run,
      run.pending.map((request) => approve(request)),
    );
  }
  assert.deepEqual(
    [rounds, outcomes(run)],
    [
      [[1, 2], [3]],
      ["ok", "ok", "ok"],
    ],
  );
  assert.equal(new Set(w.executions.map(({ ctx }) => ctx.idempotencyKey)).size, 3);
});

scenario("a predicate gates by the validated arguments, and may word the request", async (w) => {
  const requiresConfirmation = async (args, { context }) => {
    const verdict = args.amount > context.max && {
      message: `Pay ${args.amount}?`,
      details: { memo: args.memo },
    };
    args.amount = "changed by the predicate";
    return verdict;
  };
  const agent = paying(w, [calls(pay(5), pay(500))], { requiresConfirmation });
  const run = await agent.run("Pay.", { context: { max: 100 } });
  assert.deepEqual(
    w.executions.map(({ args }) => args.amount),
    [5],
  );
  has(run.pending[0], {
    message: "Pay 500?",
    details: { memo: "none" },
    args: { amount: 500, memo: "none" },
  });
});

scenario("edit and remember are opt-in, and a decision may not contradict itself", async (w) => {
  const plain = paying(w, [calls(pay(1))]);
  const run = await plain.run("Pay.");
  await badAnswer(plain, run, approve(run.pending[0], { remember: true }), ["/remember"]);
  await badAnswer(plain, run, approve(run.pending[0], { arguments: {} }), ["/arguments"]);
  const lax = paying(w, [calls(pay(1))], { allowEdit: true, allowRemember: true });
  await badAnswer(lax, run, approve(run.pending[0], { args: { amount: 2 } }), ["/args"]);
  const next = await lax.run("Pay.");
  await badAnswer(lax, next, approve(next.pending[0], { stop: true }), ["/stop"]);
  await badAnswer(lax, next, reject(next.pending[0], { remember: true }), ["/remember"]);
});

for (const [kind, schema] of [
  ["Zod", input],
  [
    "JSON Schema",
    object({ amount: { type: "number" }, memo: { type: "string", default: "none" } }, ["amount"]),
  ],
]) {
  scenario(`an edit gets its defaults, even through an agent without tools: ${kind}`, async (w) => {
    const agent = paying(w, [calls(pay(1)), "Paid."], { input: schema, allowEdit: true });
    const run = await agent.run("Pay.");
    await badAnswer(w.agent(), run, approve(run.pending[0], { args: { amount: "2" } }), [
      "/args/amount",
    ]);
    await w.agent().answer(run, approve(run.pending[0], { args: { amount: 2 } }));
    has(await agent.resume(run), { status: "completed" });
    assert.deepEqual(
      [w.executions[0].args, w.executions[0].ctx.approval.edited],
      [{ amount: 2, memo: "none" }, true],
    );
  });
}

scenario(
  "an edit that validation refuses or rewrites later is put to the person again",
  async (w) => {
    const strict = z.object({
      amount: z
        .number()
        .refine((n) => n !== 13, "unlucky")
        .transform(Math.abs),
    });
    const agent = paying(w, [calls(pay(1)), "Paid."], { input: strict, allowEdit: true });
    let run = await agent.run("Pay.");
    await w.agent().answer(run, approve(run.pending[0], { args: { amount: 13 } }));
    run = await agent.resume(run);
    assert.deepEqual(run.pending[0].issues, [{ path: "/args/amount", message: "unlucky" }]);
    run = await agent.resume(run, approve(run.pending[0], { args: { amount: -7 } }));
    assert.deepEqual([run.pending[0].args, w.ran], [{ amount: 7 }, []]);
    const done = await agent.resume(run, approve(run.pending[0]));
    assert.deepEqual(w.executions[0].args, { amount: 7 });
    assert.match(results(done)[0].content, /edited.*7/);
  },
);

scenario("remember lasts for this tool and this run, while the tool allows it", async (w) => {
  const script = [calls(pay(1)), calls(pay(2)), "Paid.", calls(pay(3))];
  const agent = paying(w, script, { allowRemember: true });
  const run = await agent.run("Pay.");
  has(await agent.resume(run, approve(run.pending[0], { remember: true })), { text: "Paid." });
  has(w.executions[1].ctx.approval, { remembered: true, requestId: run.pending[0].id });
  assert.deepEqual(waiting(await agent.run("Another run.")), ["confirmation pay"]);
  assert.deepEqual(waiting(await paying(w, script).send(run, "More.")), ["confirmation pay"]);
});

scenario("reject and stop ends the run, runs nothing more, and send reopens it", async (w) => {
  const agent = paying(w, [calls(pay(1), pay(2), pay(3)), "Hello again."]);
  const run = await agent.run("Pay.");
  const done = await agent.resume(run, [
    approve(run.pending[0]),
    reject(run.pending[1], { stop: true }),
  ]);
  has(done, { status: "completed", stopped: true, pending: [] });
  assert.deepEqual(
    [outcomes(done), w.ran, w.asked.length],
    [["cancelled", "rejected", "cancelled"], [], 1],
  );
  has(await agent.send(run, "Hello."), { text: "Hello again.", stopped: undefined });
});

scenario("only a rejection blocks a repeat, and only of the same call", async (w) => {
  const sameOnceDefaulted = ["pay", { amount: 1, memo: "none" }];
  const agent = paying(w, [calls(pay(1), pay(2)), calls(sameOnceDefaulted, pay(2), pay(3))]);
  const run = await agent.run("Pay.");
  const next = await agent.resume(run, [reject(run.pending[0]), dismiss(run.pending[1])]);
  assert.deepEqual(outcomes(next), ["rejected", "dismissed", "rejected"]);
  assert.deepEqual(
    next.pending.map(({ args }) => args.amount),
    [2, 3],
  );
});

scenario("a call is tool_changed under another schema, but can still be rejected", async (w) => {
  const script = [calls(pay(1)), "Not paid."];
  const run = await paying(w, script).run("Pay.");
  const changed = paying(w, script, { input: z.object({ amount: z.string() }) });
  await refused(changed.resume(run, approve(run.pending[0])), "tool_changed", /pay/);
  assert.equal(
    roles(await changed.resume(run, reject(run.pending[0]))),
    "user assistant tool assistant",
  );
  assert.deepEqual(w.ran, []);
});

scenario("a reworded schema is the same tool", async (w) => {
  const script = [calls(pay(1)), "Paid."];
  const run = await paying(w, script).run("Pay.");
  const reworded = z.object({
    memo: z.string().default("none"),
    amount: z.number().describe("In euros."),
  });
  has(await paying(w, script, { input: reworded }).resume(run, approve(run.pending[0])), {
    text: "Paid.",
  });
});

scenario(
  "a held call keeps its gate if the tool loses it, and gets one that the tool gains",
  async (w) => {
    const agent = (b, c) =>
      w.agent({
        script: [calls("a", "b", "c")],
        order: "strict",
        tools: [w.tool("a", GATED), w.tool("b", b), w.tool("c", c)],
      });
    let run = await agent(GATED, {}).run("Go.");
    for (const next of ["b", "c"]) {
      run = await agent({}, GATED).resume(run, approve(run.pending[0]));
      assert.deepEqual(waiting(run), [`confirmation ${next}`]);
    }
  },
);

inWorld("a gate or authorize that is a method of a class is refused, not dropped", (w) => {
  class Pay {
    name = "pay";
    execute = () => assert.fail("ran unasked");
    requiresConfirmation() {
      return true;
    }
  }
  class Inbox {
    store = w.store;
    authorize() {
      return false;
    }
  }
  const refusal = { code: "invalid_config", message: /plain object/ };
  assert.throws(() => tool(new Pay()), refusal);
  assert.throws(() => createAgent(new Inbox()), refusal);
});
