// A call that is about to start, or to start again, when something is in doubt.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { approve, needsInput, respond } from "askance";
import { z } from "zod";
import {
  calls,
  GATED,
  has,
  inWorld,
  LEASE_MS,
  object,
  outcomes,
  scenario,
  waiting,
} from "../support/engine.js";

const script = [calls(["pay", { amount: 5 }]), "Done."];

for (const [kind, wrap] of Object.entries({
  "at once": (check) => ({
    "~standard": {
      validate: (value) => check() && { value },
      jsonSchema: { input: () => object({ amount: { type: "number" } }) },
    },
  }),
  "after a while": (check) => z.object({ amount: z.number() }).refine(async () => check()),
})) {
  scenario(`a validator that throws ${kind} fails the run, and keeps the approval`, async (w) => {
    let isDown = false;
    const input = wrap(() => !isDown || assert.fail("The database is down."));
    const agent = w.agent({ script, tools: [w.tool("pay", { ...GATED, input })] });
    const run = await agent.run("Go.");
    isDown = true;
    const failed = await agent.resume(run, approve(run.pending[0]));
    has(failed.error, { code: "validator_failed", message: /pay.*database is down/ });
    assert.deepEqual([failed.status, w.ran], ["failed", []]);
    isDown = false;
    assert.deepEqual([outcomes(await agent.resume(run)), w.ran], [["ok"], ["pay"]]);
  });
}

inWorld(
  "a start that format 1 saved is not retried unasked, since it may not have been harmless",
  async (w) => {
    const file = new URL("../fixtures/format-1/snapshots/running-tool.json", import.meta.url);
    const input = object({ amount: { type: "number" } });
    const agent = w.agent({
      script,
      tools: [w.tool("pay", { ...GATED, input, idempotent: true })],
    });
    const run = await agent.resume(await agent.restore(readFileSync(file, "utf8")));
    assert.deepEqual([waiting(run), w.ran], [["unknown_outcome pay"], []]);
  },
);

inWorld("an approval does not stand in for the question whether to retry", async (w) => {
  const first = w.latch();
  const version = (options) => ({ script, tools: [w.tool("pay", options)] });
  w.frozen(version({ idempotent: true, execute: () => first.wait() })).run("Go.", { id: "r" });
  await first.reached;
  w.time += LEASE_MS;
  const gated = await w.agent(version({ ...GATED, idempotent: true })).resume("r");
  assert.deepEqual(waiting(gated), ["confirmation pay"]);
  const run = await w.agent(version(GATED)).resume("r", approve(gated.pending[0]));
  assert.deepEqual([waiting(run), w.ran], [["unknown_outcome pay"], ["pay"]]);
});

scenario("a generator that yields a question goes no further until it is answered", async (w) => {
  const paid = [];
  async function* execute(_, { resumed }) {
    if (!resumed) yield needsInput({ message: "Sure?" });
    return paid.push(resumed.input);
  }
  const agent = w.agent({ script, tools: [w.tool("pay", { execute })] });
  const run = await agent.run("Go.");
  assert.deepEqual([waiting(run), paid], [["tool_input pay"], []]);
  await agent.resume(run, respond(run.pending[0], "Yes."));
  assert.deepEqual(paid, ["Yes."]);
});
