// A tool's schema changes while its call waits.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { approve, dismiss, reject, respond } from "askance";
import { z } from "zod";
import {
  deploy,
  INPUT,
  PAYMENT,
  paying,
  refusedAlike,
  SCHEMAS,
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

for (const [kind, { upTo, widened, defaulted, amount = 50 }] of Object.entries(SCHEMAS)) {
  const saved = { input: upTo(100) };
  const harmless = { "a looser rule": upTo(1000), "a rule it meets": upTo(50), "a field": widened };
  // A rule that the JSON Schema does not show may as well be one about the person's fields.
  const code = ["JSON Schema", "Zod"].includes(kind) ? "tool_changed" : "invalid_answer";
  const harmful = { "a rule it breaks": upTo(10), "a default": defaulted };

  for (const [when, stage] of Object.entries(STAGES)) {
    const starts = stage.starts ?? 0;
    for (const [change, input] of Object.entries(harmless)) {
      scenario(`a call ${when} goes on when ${kind} gains ${change}`, async (w) => {
        const { run, agent, answer } = await deploy(w, stage, saved, { input });
        has(await agent.resume(run, answer), { status: "completed" });
        assert.deepEqual(
          w.executions.slice(starts).map(({ args }) => args),
          [{ ...PAYMENT, amount }],
        );
      });
    }
    for (const [change, input] of Object.entries(harmful)) {
      scenario(`a call ${when} does not start when ${kind} gains ${change}`, async (w) => {
        const { run, agent, answer } = await deploy(w, stage, saved, { input });
        if (answer) await refusedAlike(agent, run, answer, /"pay" has changed/);
        const ended = await agent.resume(run, answer && dismiss(run.pending[0]));
        assert.deepEqual([ended.status, w.ran.length], ["completed", starts]);
        has(told(w), {
          outcome: starts > 0 ? "unknown" : answer ? "dismissed" : "error",
          content: answer ? /chose not to answer/ : /the tool has changed/,
        });
      });
    }
  }

  const strict = (w, input) =>
    w.agent({
      script: [calls("check", ["pay", PAYMENT]), "Done."],
      tools: [w.tool("check", GATED), w.tool("pay", { input })],
      order: "strict",
    });
  scenario(`a call that waits its turn is checked by today's ${kind}`, async (w) => {
    const run = await strict(w, upTo(100)).run("Go.");
    const ended = await strict(w, upTo(10)).resume(run, approve(run.pending[0]));
    assert.deepEqual([outcomes(ended), w.ran], [["ok", "error"], ["check"]]);
  });

  inWorld(`an idempotent call is not retried against today's ${kind}`, async (w) => {
    const hung = w.latch();
    const pay = (most) =>
      w.tool("pay", { input: upTo(most), idempotent: true, execute: () => hung.wait() });
    w.frozen({ script: SCRIPT, tools: [pay(100)] }).run("Go.", { id: "r" });
    await hung.reached;
    w.time += LEASE_MS;
    await w.agent({ script: SCRIPT, tools: [pay(10)] }).resume("r");
    has(told(w), { outcome: "unknown", content: /may have had its effect.*has changed/ });
    assert.equal(w.ran.length, 1);
  });

  scenario(
    `a call that today's ${kind} refuses can be rejected, or mended by an edit`,
    async (w) => {
      const editable = (most) => paying(w, { ...GATED, allowEdit: true, input: upTo(most) });
      const [first, second] = [await editable(100).run("Go."), await editable(100).run("Go.")];
      const rejected = await editable(10).resume(first, reject(first.pending[0]));
      assert.deepEqual([outcomes(rejected), w.ran], [["rejected"], []]);
      const edit = (amount) => approve(second.pending[0], { args: { ...PAYMENT, amount } });
      await refused(editable(10).resume(second, edit(20)), "invalid_answer");
      let run = await editable(10).resume(second, edit(5));
      // What a transform makes of an edit is shown once more.
      if (amount !== 50 && run.pending[0])
        run = await editable(10).resume(run, approve(run.pending[0]));
      assert.deepEqual(outcomes(run), ["ok"]);
    },
  );

  scenario(`no answer of fields mends what today's ${kind} refuses`, async (w) => {
    const asking = (most) => paying(w, { input: upTo(most), userInputFields: ["to"] });
    const run = await asking(100).run("Go.");
    const answer = respond(run.pending[0], { to: "Bo" });
    await refused(asking(10).answer(run, answer), code, /amount/);
    await refused(asking(10).resume(run, answer), code, /amount/);
    await asking(60).resume(run, answer);
    assert.deepEqual(w.executions[0].args, { amount, to: "Bo" });
  });

  scenario(`no secret mends what today's ${kind} refuses`, async (w) => {
    const asking = (most) => paying(w, { ...GATED, input: upTo(most), secretFields: ["to"] });
    let run = await asking(100).run("Go.");
    run = await asking(100).resume(run, approve(run.pending[0]));
    const answer = respond(run.pending[0], { to: "Bo" });
    await refused(asking(10).resume(run, answer), code, /amount/);
    await asking(60).resume(run, answer);
    assert.deepEqual(w.executions[0].args, { amount, to: "Bo" });
  });
}

scenario(
  "what was shown runs, though a default or a transform would now give another",
  async (w) => {
    const input = (rate) => z.object({ amount: z.number().transform((euros) => euros * rate) });
    const { run, agent, answer } = await deploy(
      w,
      STAGES.pending,
      { input: input(100) },
      { input: input(1000) },
    );
    await agent.resume(run, answer);
    assert.deepEqual(
      [run.pending[0].args, w.executions[0].args],
      [{ amount: 5000 }, { amount: 5000 }],
    );
  },
);

scenario("a schema may move between JSON Schema and Zod, but not drop an argument", async (w) => {
  const [whole, part] = [
    z.object({ amount: z.number(), to: z.string() }),
    z.object({ to: z.string() }),
  ];
  const run = await paying(w, GATED).run("Go.");
  await refusedAlike(paying(w, { ...GATED, input: part }), run, approve(run.pending[0]), /change/);
  await paying(w, { ...GATED, input: whole }).answer(run, approve(run.pending[0]));
  await paying(w, { ...GATED, input: INPUT }).resume(run);
  assert.deepEqual(w.executions[0].args, PAYMENT);
});

scenario("one answer that no longer fits refuses its whole batch", async (w) => {
  const script = [calls(["pay", { ...PAYMENT, amount: 1 }], ["pay", PAYMENT]), "Done."];
  const agent = (most) =>
    paying(w, { ...GATED, input: SCHEMAS["an async refinement"].upTo(most) }, { script });
  const run = await agent(100).run("Go.");
  const [small, large] = run.pending;
  await refusedAlike(agent(10), run, [approve(small), approve(large)]);
  const ended = await agent(10).resume(run, [approve(small), reject(large)]);
  assert.deepEqual(outcomes(ended), ["ok", "rejected"]);
});

const fixture = (name) =>
  readFileSync(new URL(`../fixtures/format-1/snapshots/${name}.json`, import.meta.url), "utf8");

function released(w, options, name = "pay") {
  const tools = [w.tool(name, { allowEdit: true, ...options }), w.tool("echo")];
  return w.agent({ script: () => "Done.", tools });
}

for (const [kind, upTo] of Object.entries({
  "JSON Schema": (maximum) => object({ amount: { type: "number", maximum } }),
  Zod: (most) => z.object({ amount: z.number().max(most) }),
})) {
  inWorld(`a pending call of format 1 is held to today's ${kind}`, async (w) => {
    const run = await w.agent().restore(fixture("confirmation"));
    await refusedAlike(released(w, { input: upTo(1) }), run, approve(run.pending[0]), /amount/);
    await released(w, { input: upTo(20) }).resume(run, approve(run.pending[0]));
    assert.deepEqual(w.executions[0].args, { amount: 12.5 });
  });

  inWorld(`an edit of format 1 that today's ${kind} refuses is asked again`, async (w) => {
    const run = await w.agent().restore(fixture("running-approved"));
    const asked = await released(w, { input: upTo(1) }).resume(run);
    assert.deepEqual([waiting(asked), w.ran], [["confirmation pay"], []]);
    has(asked.pending[0].issues[0], { path: "/args/amount" });
  });

  inWorld(`a call of format 1 that is approved without its tool is held to ${kind}`, async (w) => {
    const run = await w.agent().restore(fixture("confirmation"));
    await w.agent().answer(run, approve(run.pending[0]));
    await released(w, { input: upTo(1) }).resume(run);
    has(told(w), { outcome: "error", content: /the tool has changed/ });
  });
}

inWorld("an edit of format 1 needs today's allowEdit", async (w) => {
  const run = await w.agent().restore(fixture("running-approved"));
  const input = object({ amount: { type: "number" } });
  await released(w, { input, allowEdit: false }).resume(run);
  has(told(w), { outcome: "error", content: /no longer takes edited/ });
});

inWorld("a paused tool of format 1 meets a gate that was added", async (w) => {
  const run = await w.agent().restore(fixture("tool-input"));
  const asked = await released(w, GATED, "book").resume(run, respond(run.pending[0], "4A"));
  assert.deepEqual([waiting(asked), w.ran], [["confirmation book"], []]);
});
