// `instructions` as a function, and a tool's `ctx.owner`.
import assert from "node:assert/strict";
import { mock } from "node:test";
import { approve } from "askance";
import {
  calls,
  GATED,
  has,
  inWorld,
  object,
  refused,
  scenario,
  throwing,
} from "../support/engine.js";

scenario("they are asked before each model call, and never saved", async (w) => {
  const seen = [];
  const instructions = async (run) => seen.push(run) && `Serve ${run.context.user}.`;
  const tools = [w.tool("pay", GATED)];
  const agent = w.agent({ owner: "acme", instructions, tools, script: [calls("pay"), "Done."] });
  const run = await agent.run("Go.", { metadata: { plan: "pro" }, context: { user: "first" } });
  await agent.resume(run, approve(run.pending[0]), { context: { user: "second" } });

  assert.deepEqual(
    w.asked.map(({ instructions }) => instructions),
    ["Serve first.", "Serve second."],
  );
  assert.deepEqual(seen[1], {
    runId: run.id,
    owner: "acme",
    metadata: { plan: "pro" },
    context: { user: "second" },
  });
  assert.equal(w.executions[0].ctx.owner, "acme");
  assert.doesNotMatch(await agent.snapshot(run), /Serve/);
});

inWorld("a sub-agent has its own, with the root's run", async (w) => {
  const child = w.agent({
    instructions: ({ owner, context }) => `${owner} ${context}`,
    script: ["Found."],
  });
  const tools = [child.asTool({ name: "search" })];
  const script = [calls(["search", { input: "Find it." }]), "Done."];
  await w.agent({ owner: "acme", tools, script }).run("Go.", { context: 7 });
  assert.deepEqual(
    w.asked.map(({ instructions }) => instructions),
    [undefined, "acme 7", undefined],
  );
});

inWorld("what the output schema adds comes after them, and they may be absent", async (w) => {
  const instructions = ({ context }) => context;
  const agent = w.agent({ instructions, output: object({}), script: ["{}"] });
  await agent.run("Go.", { context: "Be brief." });
  await agent.run("Go.");
  assert.match(w.asked[0].instructions, /^Be brief\.\n\nGive your final reply as JSON/);
  assert.match(w.asked[1].instructions, /^Give your final reply as JSON/);
});

inWorld("a throw fails the run without its words, and the run can be resumed", async (w) => {
  const logged = mock.method(console, "error", () => {}, { times: 1 });
  const cause = new Error("db.internal is down");
  const instructions = ({ context }) => context ?? throwing(cause)();
  const agent = w.agent({ instructions, script: ["Done."] });
  const run = await agent.run("Go.");
  assert.deepEqual(run.error, {
    code: "model_failed",
    message: "The instructions function threw.",
  });
  assert.deepEqual([w.asked, logged.mock.calls[0].arguments[1]], [[], cause]);
  has(await agent.resume(run, undefined, { context: "Be brief." }), { text: "Done." });
});

inWorld("anything but text is refused", async (w) => {
  const run = await w.agent({ instructions: () => ["Be brief."], script: ["Done."] }).run("Go.");
  has(run.error, { code: "invalid_config", message: /must return a string/ });
  await refused(w.agent({ instructions: 7 }).list(), "invalid_config", /a string, or a function/);
});

inWorld("a stop while they are awaited spares the model call", async (w) => {
  const latch = w.latch();
  const agent = w.agent({ instructions: () => latch.wait(), script: ["Done."] });
  const running = agent.run("Go.", { id: "r" });
  await latch.reached;
  await agent.stop("r");
  latch.open("Be brief.");
  has(await running, { stopped: true });
  await new Promise(setImmediate);
  assert.deepEqual(w.asked, []);
});
