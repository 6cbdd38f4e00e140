// A standing approval dies with the approval that gave it.
import assert from "node:assert/strict";
import { approve, dismiss, reject, respond, tool } from "askance";
import { z } from "zod";
import { calls, GATED, inWorld, outcomes, scenario, until, waiting } from "../support/engine.js";

const OPTIONS = { ...GATED, allowEdit: true, allowRemember: true };
const pay = (amount) => ["pay", { amount }];
const script = [calls(pay(1)), calls(pay(2)), "Done."];
const upTo = (most) => z.object({ amount: z.number().refine(async (amount) => amount <= most) });
const paying = (w, options, settings) =>
  w.agent({
    script,
    tools: [w.tool("pay", { ...OPTIONS, input: upTo(9), ...options })],
    ...settings,
  });
const always = ({ pending }, args) =>
  approve(pending[0], { remember: true, ...(args && { args }) });

function assertAsksAgain(w, { pending }) {
  assert.deepEqual([pending.map(({ args }) => args), w.ran], [[{ amount: 2 }], []]);
}

scenario("one that is given with a valid edit stands", async (w) => {
  const run = await paying(w).run("Go.");
  assert.deepEqual(outcomes(await paying(w).resume(run, always(run, { amount: 5 }))), ["ok", "ok"]);
});

scenario("it dies with an edit that is shown again and rejected", async (w) => {
  const input = z.object({ amount: z.number().transform((amount) => Math.min(amount, 9)) });
  const agent = paying(w, { input });
  let run = await agent.run("Go.");
  run = await agent.resume(run, always(run, { amount: 50 }));
  assertAsksAgain(w, await agent.resume(run, reject(run.pending[0])));
});

scenario("it dies with an edit that the driver finds invalid", async (w) => {
  let run = await paying(w).run("Go.");
  await w.agent().answer(run, always(run, { amount: 50 }));
  run = await paying(w).resume(run);
  assertAsksAgain(w, await paying(w).resume(run, reject(run.pending[0])));
});

scenario("it dies with a call that a deploy closes", async (w) => {
  const run = await paying(w).run("Go.");
  await w.agent().answer(run, always(run));
  const input = z.object({ amount: z.number().refine((amount) => amount > 1) });
  assertAsksAgain(w, await paying(w, { input }).resume(run));
});

scenario("it dies with a call that is stopped before its start", async (w) => {
  const agent = paying(w);
  const run = await agent.run("Go.");
  await agent.answer(run, always(run));
  await agent.stop(run);
  assertAsksAgain(w, await agent.send(run, "Go on."));
});

for (const [how, close] of Object.entries({
  superseded: (agent, run) => agent.send(run, "No, wait."),
  dismissed: (agent, run) => agent.resume(run, dismiss(run.pending[0])),
  expired: (agent, run, w) => {
    w.time += 10;
    return agent.resume(run);
  },
})) {
  scenario(`it dies with a call that is ${how} while it waits for a secret`, async (w) => {
    const input = z.object({ amount: z.number(), pin: z.string() });
    const expiry = { afterMs: 10, then: "continue" };
    const agent = paying(w, { input, secretFields: ["pin"], expiry });
    let run = await agent.run("Go.");
    run = await close(agent, await agent.resume(run, always(run)), w);
    assert.deepEqual(waiting(run), ["confirmation pay"]);
  });
}

inWorld("no sibling uses it while its edit is being validated", async (w) => {
  const [sibling, edit] = [w.latch(), w.latch()];
  const checks = { 1: () => true, 2: () => sibling.wait(), 50: () => edit.wait() };
  const input = z.object({ amount: z.number().refine(async (amount) => checks[amount]()) });
  const agent = paying(w, { input }, { script: [calls(pay(1), pay(2)), "Done."] });
  const opened = w.latch();
  const onEvent = ({ request }) => request && opened.open();
  const driving = agent.run("Go.", { id: "r", onEvent });
  await opened.wait();
  await w.agent().answer("r", always(await agent.get("r"), { amount: 50 }));
  await edit.reached;
  sibling.open(true);
  await until(async () => (await agent.get("r")).pending.length > 0);
  edit.open(false);
  assert.deepEqual([waiting(await driving), w.ran], [["confirmation pay", "confirmation pay"], []]);
});

scenario("it outlives an error of the tool, wherever that runs", async (w) => {
  const failing = paying(w, { execute: () => assert.fail("Declined.") });
  let run = await failing.run("Go.");
  assert.deepEqual(outcomes(await failing.resume(run, always(run))), ["error", "error"]);

  const outside = w.agent({ script, tools: [tool({ name: "pay", input: upTo(9), ...OPTIONS })] });
  run = await outside.run("Go.");
  run = await outside.resume(run, always(run));
  run = await outside.resume(run, respond(run.pending[0], { error: "Declined." }));
  assert.deepEqual(waiting(run), ["external_tool pay"]);
});
