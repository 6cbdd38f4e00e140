// Serialization fidelity, lost context, nested agents, and events across a resume.
import assert from "node:assert/strict";
import { approve, askUser, createAgent, respond } from "askance";
import { z } from "zod";
import {
  calls,
  GATED,
  has,
  outcomes,
  refused,
  reported,
  results,
  waiting,
} from "../../support/engine.js";

const writing = (w, script = [calls("write"), "All done."], options = {}) =>
  w.agent({ script, tools: [w.tool("write", GATED)], ...options });

reported("Reasoning signatures are lost", async (w) => {
  const value = [
    { type: "thinking", thinking: "é\u2028", signature: "c2ln".repeat(99) },
    { z: 0.1, a: null },
  ];
  const turn = {
    ...calls(["write", '{ "b":1,  "a":2.0 }'], "write"),
    providerData: { origin: "test", value },
  };
  const agent = writing(w, [turn, "Done."]);
  const run = await agent.run("Go.");
  await agent.resume(
    run,
    run.pending.map((request) => approve(request)),
  );
  const replayed = w.asked[1].messages[1];
  assert.equal(JSON.stringify(replayed.providerData), JSON.stringify(turn.providerData));
  assert.equal(replayed.toolCalls[0].arguments, '{ "b":1,  "a":2.0 }');
});

reported("Big integers change", async (w) => {
  const input = z.object({ id: z.number() });
  const agent = (args) =>
    w.agent({
      script: [calls(["delete", args]), "Done."],
      tools: [w.tool("delete", { ...GATED, input })],
    });
  for (const id of [
    "9007199254740993",
    "-9007199254740993",
    '"9007199254740993"',
    "1e400",
    "123456789012345678901234567890",
  ]) {
    const run = await agent(`{"id":${id}}`).run("Go.");
    assert.deepEqual([id, outcomes(run)], [id, ["error"]]);
    assert.equal(run.messages[1].toolCalls[0].arguments, `{"id":${id}}`);
  }
  const run = await agent('{"id":9007199254740991}').run("Go.");
  assert.deepEqual(run.pending[0].args, { id: Number.MAX_SAFE_INTEGER });
});

reported("Live and restored state behave differently", async (w) => {
  const value = { nested: { list: [1, { deep: true }] }, at: new Date(0) };
  const tools = [
    w.tool("read", { execute: () => value }),
    w.tool("map", { execute: () => new Map([[1, 2]]) }),
    w.tool("write", GATED),
  ];
  const agent = writing(w, [calls("read", "map"), calls("write"), "Done."], { tools });
  const run = await agent.run("Go.");
  const recorded = JSON.stringify(value);
  value.nested.list.push("changed later");
  await agent.resume(run, approve(run.pending[0]));
  has(results(w.asked[2])[0], { outcome: "ok", content: recorded });
  has(results(w.asked[2])[1], { outcome: "error", content: /ran.*Map/ });
  assert.deepEqual(JSON.parse(JSON.stringify(run)), run);
});

reported("State grows quadratically", async (w) => {
  const tools = [w.tool("read", { description: "A long description." }), w.tool("write", GATED)];
  const round = [...Array(10).fill(calls("read")), calls("write")];
  const agent = writing(w, [...round, ...round, ...round], { tools });
  let run = await agent.run("The one task.");
  const snapshots = [await agent.snapshot(run)];
  while (snapshots.length < 3) {
    run = await agent.resume(run, approve(run.pending[0]));
    snapshots.push(await agent.snapshot(run));
  }
  const [a, b, c] = snapshots.map(({ length }) => length);
  assert.ok(c - b <= (b - a) * 1.01, `${a}, ${b}, ${c}`);
  const count = (text) => snapshots[2].split(text).length - 1;
  assert.deepEqual(["The one task.", "read done", "A long description."].map(count), [1, 30, 0]);
});

reported("Upgrade or deploy strands paused runs", async (w) => {
  const run = await writing(w, undefined, { owner: "u1", instructions: "Version 1." }).run("Go.");
  const snapshot = await w.agent().snapshot(run);
  await refused(
    createAgent().restore(JSON.stringify({ ...JSON.parse(snapshot), askance: 3 })),
    "newer_format",
  );
  await refused(createAgent({ owner: "u2" }).restore(snapshot), "forbidden");
  await refused(
    writing(w, undefined, { owner: "u2" }).resume(run, approve(run.pending[0])),
    "unknown_run",
  );
  const tools = [w.tool("new"), w.tool("write", { ...GATED, description: "Reworded." })];
  const upgraded = writing(w, undefined, { owner: "u1", instructions: "Version 2.", tools });
  has(await upgraded.resume(run, approve(run.pending[0])), { status: "completed" });
  assert.deepEqual([w.ran, w.asked[1].instructions], [["write"], "Version 2."]);
});

reported("Two copies share one decision record", async (w) => {
  const agent = writing(w);
  const run = await agent.run("Go.");
  const copy = createAgent({ model: w.model([]), tools: [w.tool("write", GATED)] });
  await copy.restore(await agent.snapshot(run));
  await agent.resume(run, approve(run.pending[0]));
  assert.deepEqual([await copy.resume(run), w.ran], [run, ["write"]]);
  assert.throws(() => Object.assign(run.pending[0].args, { a: 1 }), TypeError);
  assert.throws(() => Object.assign(run.messages[0], { content: "" }), TypeError);
});

reported("Identity vanishes, or credentials get saved", async (w) => {
  const run = await writing(w).run("Go.", {
    metadata: { tenant: "t1" },
    context: { token: "old-token" },
  });
  await writing(w).resume(run, approve(run.pending[0]), { context: { token: "new-token" } });
  has(w.executions[0].ctx, {
    metadata: { tenant: "t1" },
    context: { token: "new-token" },
    runId: run.id,
    callId: "call_0",
  });
  assert.doesNotMatch(await w.agent().snapshot(run), /-token/);
});

reported("The approved tool no longer exists", async (w) => {
  const run = await writing(w).run("Go.");
  const bare = writing(w, undefined, { tools: [] });
  await refused(bare.resume(run, approve(run.pending[0])), "tool_changed", /write/);
  assert.deepEqual(await bare.get(run), run);
  has(await writing(w).resume(run, approve(run.pending[0])), { text: "All done." });
});

reported("Pending requests live only in memory or in an event", async (w) => {
  const config = {
    script: [calls(["ask_user", { question: "Why?" }]), "Thanks."],
    tools: [askUser()],
  };
  let answered;
  const onEvent = ({ type, runId, request }) => {
    if (type === "request_opened")
      answered = w.elsewhere().answer(runId, respond(request, "Because."));
  };
  const run = await w.agent(config).run("Go.", { onEvent });
  has((await answered).settled[0], { message: "Why?", input: "Because." });
  has(await w.agent(config).resume(run), { text: "Thanks." });
});

const delegating = (w) => {
  const child = w.agent({
    script: [calls("look"), calls("delete"), "Deleted it."],
    tools: [w.tool("look"), w.tool("delete", GATED)],
  });
  return w.agent({
    script: [calls(["cleaner", { input: "Clean." }]), "Clean."],
    tools: [child.asTool({ name: "cleaner" })],
  });
};

reported("The child's request never surfaces", async (w) => {
  const run = await delegating(w).run("Go.");
  has(run, { status: "awaiting_input", pauseReason: "confirmation" });
  has(run.pending[0], { tool: "delete", path: ["cleaner"] });
});

reported("Approval restarts the child or goes to the parent", async (w) => {
  const run = await delegating(w).run("Go.");
  const done = await delegating(w).resume(run, approve(run.pending[0]));
  assert.deepEqual(
    [w.ran, results(done).map(({ content }) => content)],
    [["look", "delete"], ["Deleted it."]],
  );
});

reported("Result event is missing or orphaned", async (w) => {
  const run = await writing(w).run("Go.");
  const seen = [];
  await writing(w).resume(run, approve(run.pending[0]), { onEvent: (event) => seen.push(event) });
  const [first] = seen.filter(({ type }) => type === "tool_finished" || type === "text_delta");
  has(first, { type: "tool_finished", callId: "call_0", tool: "write", outcome: "ok" });
  has(seen.at(-1), { type: "status", status: "completed" });
});

reported("The call is announced twice", async (w) => {
  const run = await writing(w).run("Go.");
  for (const _ of [1, 2]) await writing(w).resume(run, approve(run.pending[0]));
  const types = w.events.map(({ type }) => type).filter((type) => /^(tool|request)_/.test(type));
  assert.deepEqual(types, ["request_opened", "request_settled", "tool_started", "tool_finished"]);
  const ids = w.events.flatMap(({ id }) => id ?? []);
  assert.equal(new Set(ids).size, ids.length);
});

reported("A second pause is lost, or a pause looks like completion", async (w) => {
  const agent = writing(w, [
    calls("write"),
    { text: "One more.", ...calls(["write", { again: true }]) },
  ]);
  const run = await agent.run("Go.");
  const next = await agent.resume(run, approve(run.pending[0]));
  has(next, { status: "awaiting_input", text: undefined });
  assert.deepEqual(
    [waiting(next), next.pending[0].args],
    [["confirmation write"], { again: true }],
  );
  has(w.events.at(-1), { type: "status", status: "awaiting_input" });
});
