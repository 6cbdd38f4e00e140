// Repeated execution, mixed batches and broken transcripts.
import assert from "node:assert/strict";
import { approve, reject } from "askance";
import {
  calls,
  GATED,
  has,
  outcomes,
  refused,
  reported,
  results,
  roles,
  throwing,
  waiting,
} from "../../support/engine.js";

const paying = (w, script = [calls("pay"), "Paid."]) =>
  w.agent({ script, tools: [w.tool("pay", GATED)] });

reported("Finished sibling runs again on resume", async (w) => {
  const tools = [
    w.tool("log_event", { execute: () => `entry ${w.ran.length}` }),
    w.tool("send_email", GATED),
  ];
  const script = [calls("log_event", "send_email"), "Sent."];
  const run = await w.agent({ script, tools }).run("Go.");
  await w.agent({ script, tools }).resume(run.id, approve(run.pending[0]));
  assert.deepEqual(w.ran, ["log_event", "send_email"]);
  assert.equal(results(w.asked[1])[0].content, "entry 1");
});

reported("Double click or two workers", async (w) => {
  const run = await paying(w).run("Go.");
  const [request] = run.pending;
  await Promise.all([
    paying(w).resume(run, approve(request)),
    paying(w).resume(run, approve(request)),
    refused(paying(w).resume(run, reject(request)), "already_settled"),
  ]);
  has(await paying(w).get(run), { status: "completed", text: "Paid." });
  assert.deepEqual([w.ran, w.asked.length], [["pay"], 2]);
});

reported("Failure or cancel just after the approved tool ran", async (w) => {
  const down = paying(w, [calls("pay"), new Error("down")]);
  const run = await down.run("Go.");
  const failed = await down.resume(run, approve(run.pending[0]));
  has(failed, { status: "failed", error: { code: "model_failed", message: "down" } });
  has(await paying(w).resume(run), { status: "completed", error: undefined });
  assert.deepEqual(w.ran, ["pay"]);
});

reported("Approval spent, run never started; retry refused", async (w) => {
  const agent = paying(w);
  const run = await agent.run("Go.");
  const [request] = run.pending;
  has(await agent.answer(run, approve(request)), { status: "running", pending: [] });
  assert.deepEqual(w.ran, []);
  const done = await agent.resume(run, approve(request));
  assert.equal(done.status, "completed");
  assert.deepEqual(await agent.resume(run, approve(request)), done);
  await refused(agent.resume(run, reject(request)), "already_settled");
  assert.deepEqual(w.ran, ["pay"]);
});

reported("One gated call gates the whole batch", async (w) => {
  const tools = [w.tool("get_status"), w.tool("restart", GATED)];
  const run = await w.agent({ script: [calls("get_status", "restart")], tools }).run("Go.");
  assert.deepEqual([waiting(run), w.ran], [["confirmation restart"], ["get_status"]]);
});

reported("Rejecting one call drops the rest", async (w) => {
  const tools = [w.tool("a", GATED), w.tool("b", GATED), w.tool("c")];
  const agent = w.agent({ script: [calls("a", "b", "c"), "Done."], tools });
  const run = await agent.run("Go.");
  await agent.resume(run, [reject(run.pending[0]), approve(run.pending[1])]);
  assert.deepEqual(
    [w.ran, outcomes(w.asked[1])],
    [
      ["c", "b"],
      ["rejected", "ok", "ok"],
    ],
  );
});

reported("Partial answers finish the run or are forgotten", async (w) => {
  const config = {
    script: [calls("a", "b"), "Done."],
    tools: [w.tool("a", GATED), w.tool("b", GATED)],
  };
  const run = await w.agent(config).run("Go.");
  const [a, b] = run.pending;
  has(await w.agent(config).resume(run, approve(a)), { status: "awaiting_input", pending: [b] });
  w.time += 86_400_000;
  assert.deepEqual(await w.agent(config).sweep(), []);
  has(await w.agent(config).resume(run, approve(b)), { text: "Done." });
  assert.deepEqual([w.ran, w.asked.length], [["a", "b"], 2]);
});

reported("Later calls overtake the gated one", async (w) => {
  const tools = [w.tool("read"), w.tool("write", GATED), w.tool("run_tests")];
  const script = [calls("read", "write", "run_tests"), "Done."];
  const run = await w.agent({ script, tools, order: "strict" }).run("Go.");
  // The turn keeps its order, even under an agent that has another.
  await w.agent({ script, tools }).resume(run);
  assert.deepEqual(w.ran, ["read"]);
  await w.agent({ script, tools }).resume(run, approve(run.pending[0]));
  assert.deepEqual(w.ran, ["read", "write", "run_tests"]);
});

reported("Approved call reaches the provider with no result", async (w) => {
  const tools = [w.tool("create", { ...GATED, execute: throwing(new Error("disk full")) })];
  const agent = w.agent({ script: [calls("create"), "It failed."], tools });
  const run = await agent.run("Go.");
  const done = await agent.resume(run, approve(run.pending[0]));
  assert.equal(roles(done), "user assistant tool assistant");
  has(results(done)[0], { outcome: "error", content: "disk full" });
});

reported("New message while approval is pending", async (w) => {
  const agent = paying(w);
  const run = await agent.run("Go.");
  const done = await agent.send(run, "Yes, but use a different subject.");
  assert.equal(roles(done), "user assistant tool user assistant");
  has(results(done)[0], { outcome: "superseded", content: /^Not run/ });
  has(done.messages[3], { content: "Yes, but use a different subject." });
  await refused(agent.resume(run, approve(run.pending[0])), "already_settled", /superseded/);
  assert.deepEqual([w.ran, done.settled[0].status], [[], "superseded"]);
});

reported("Results of one batch are split up", async (w) => {
  const script = [{ text: "Both.", ...calls("slow", "fast") }, "Done."];
  const agent = w.agent({ script, tools: [w.tool("slow", GATED), w.tool("fast")] });
  const run = await agent.run("Go.");
  await agent.resume(run, approve(run.pending[0]));
  assert.deepEqual(w.asked[1].messages.slice(0, 2), run.messages);
  assert.deepEqual(
    results(w.asked[1]).map(({ content }) => content),
    ["slow done", "fast done"],
  );
});
