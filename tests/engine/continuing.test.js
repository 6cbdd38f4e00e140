// The ways to go on with a run: a callback, a handle, a message, a repeated call.
import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { approve, askUser, reject, respond } from "askance";
import { z } from "zod";
import {
  calls,
  GATED,
  has,
  inWorld,
  outcomes,
  refused,
  results,
  roles,
  scenario,
  throwing,
  waiting,
} from "../support/engine.js";

const ask = (question, inputSchema) => ["ask_user", { question, inputSchema }];
const agentOf = (w, ...script) => w.agent({ script, tools: [askUser(), w.tool("pay", GATED)] });

scenario("onInputRequired answers every pause, with the lease released", async (w) => {
  const agent = agentOf(
    w,
    calls(ask("Who?"), "pay"),
    calls(ask("Sure?", { type: "boolean" })),
    "Done.",
  );
  const seen = [];
  const onInputRequired = async (request) => {
    const { status, wakeAt } = await w.agent().get("r");
    seen.push([status, wakeAt]);
    return { "Who?": "Me", "Sure?": false }[request.message] ?? approve(request);
  };
  const run = await agent.run("Go.", { id: "r", onInputRequired, context: "kept" });
  assert.deepEqual(
    results(run).map(({ content }) => content),
    ["Me", "pay done", "false"],
  );
  assert.deepEqual(
    [seen, w.executions[0].ctx.context],
    [Array(3).fill(["awaiting_input", undefined]), "kept"],
  );
});

scenario("onInputRequired may pass, throw or err, and the request stays open", async (w) => {
  const agent = agentOf(w, calls("pay", ask("Who?")));
  const run = await agent.run("Go.", {
    onInputRequired: ({ kind }) => (kind === "confirmation" ? undefined : "Me"),
  });
  assert.deepEqual(waiting(run), ["confirmation pay"]);
  await assert.rejects(
    agent.resume(run, [], { onInputRequired: throwing(new Error("closed")) }),
    /closed/,
  );
  await refused(agent.resume(run, [], { onInputRequired: () => true }), "invalid_answer");
  const halt = new AbortController();
  const never = () => new Promise(() => halt.abort());
  assert.deepEqual(
    await agent.resume(run, [], { onInputRequired: never, signal: halt.signal }),
    run,
  );
});

inWorld("onInputRequired yields to an answer that came first", async (w) => {
  const onInputRequired = async (request) => {
    await w.elsewhere().answer("r", reject(request));
    return approve(request);
  };
  const run = await agentOf(w, calls("pay"), "Done.").run("Go.", { id: "r", onInputRequired });
  assert.deepEqual([run.status, outcomes(run)], ["completed", ["rejected"]]);
});

inWorld(
  "start returns once saved, and its handle takes bare input to a lone request",
  async (w) => {
    const model = w.latch();
    const agent = agentOf(w, () => model.wait(), calls("pay", ask("Who?")), "Done.");
    const handle = await agent.start("Go.");
    has(await agent.get(handle.id), { status: "running" });
    model.open(calls(ask("When?", { type: "object" })));
    await refused(handle.resume("unseen"), "invalid_answer");
    has(await handle.result(), { pauseReason: "provide_input" });
    await handle.resume({ id: "not an answer", hours: 4 });
    const { pending } = await handle.result();
    await refused(handle.resume("ambiguous"), "invalid_answer");
    await handle.resume([approve(pending[0]), respond(pending[1], "Me")]);
    has(await handle.result(), { text: "Done." });
    await refused(agent.start("Again.", { id: handle.id }), "run_exists");
  },
);

inWorld(
  "a handle's bare input goes to the request that it showed, and it can cancel",
  async (w) => {
    const agent = agentOf(w, calls(ask("First?")), calls(ask("Second?")));
    const handle = await agent.start("Go.");
    await agent.resume(await handle.result(), { input: "From elsewhere" });
    await refused(handle.resume("For the first"), "already_settled");
    has(await handle.cancel({ reason: "Stale." }), { status: "cancelled", cancelReason: "Stale." });
  },
);

scenario("a run starts from a history, and send reopens it when completed or failed", async (w) => {
  // A cut through the emoji would leave half of it.
  const long = `${"x".repeat(63)}😀 and more`;
  const history = [
    {
      role: "user",
      content: [
        { type: "text", text: long },
        { type: "image", url: "data:," },
      ],
    },
    { role: "assistant", content: long, toolCalls: [{ id: "old", name: "pay", arguments: "{}" }] },
    { role: "tool", toolCallId: "old", name: "pay", content: long, outcome: "ok" },
    { role: "user", content: "And now?" },
  ];
  const run = await agentOf(w, "", "One.").run(history);
  assert.deepEqual([w.asked[0].messages, w.ran, Object.isFrozen(history[0])], [history, [], false]);
  has(await agentOf(w, "", "", new Error("down")).send(run, "More."), {
    status: "failed",
    text: undefined,
  });
  has(await agentOf(w, "", "", "Two.").send(run, { role: "user", content: "Hello?" }), {
    text: "Two.",
    error: undefined,
  });
});

scenario("a queued message, or one given to resume, follows the results", async (w) => {
  const agent = agentOf(w, calls("pay", ask("Who?")), "Done.");
  const run = await agent.run("Go.");
  const [pay, who] = run.pending;
  has(await agent.send(run, "First.", { whenPaused: "queue" }), {
    pending: run.pending,
    queued: ["First."],
  });
  for (const _ of [1, 2]) await agent.resume(run, approve(pay), { message: "Second." });
  const done = await agent.resume(run, respond(who, "Me"));
  assert.equal(roles(done), "user assistant tool tool user user assistant");
  assert.deepEqual(
    [done.messages[4].content, done.messages[5].content, done.queued],
    ["First.", "Second.", undefined],
  );
});

scenario("a superseding send closes approved calls too, and keeps a queued message", async (w) => {
  const agent = agentOf(w, calls("pay", ask("Who?")), "Done.");
  const run = await agent.run("Go.");
  await agent.send(run, "Queued.", { whenPaused: "queue" });
  await agent.answer(run, approve(run.pending[0]));
  const done = await agent.send(run, "Never mind.");
  assert.deepEqual([outcomes(done), w.ran], [["superseded", "superseded"], []]);
  assert.deepEqual(
    done.messages.slice(4, 6).map(({ content }) => content),
    ["Queued.", "Never mind."],
  );
});

inWorld("send is run_busy while the run is driven", async (w) => {
  const model = w.latch();
  const agent = agentOf(w, () => model.wait());
  const handle = await agent.start("Go.");
  await refused(agent.send(handle, "Hurry."), "run_busy");
  model.open("Done.");
  assert.equal(roles(await handle.result()), "user assistant");
});

scenario("a call repeated with its idempotencyKey brings nothing new", async (w) => {
  const agent = agentOf(w, "One.", "Two.", "Three.");
  const first = await agent.run("Go.", { idempotencyKey: "start" });
  assert.deepEqual(await agent.run("Go.", { idempotencyKey: "start" }), first);
  await Promise.all([1, 2].map(() => agent.send(first, "More.", { idempotencyKey: "k1" })));
  has(await agent.send(first, "More.", { idempotencyKey: "k1" }), { text: "Two." });
  has(await agent.send(first, "More.", { idempotencyKey: "k2" }), { text: "Three." });
  assert.equal(w.asked.length, 3);
  const theirs = await w
    .agent({ script: ["Theirs."], owner: "u2" })
    .run("Go.", { idempotencyKey: "start" });
  assert.deepEqual([theirs.id === first.id, theirs.text], [false, "Theirs."]);
});

scenario("a key that is used again never drops an answer", async (w) => {
  const agent = agentOf(w, calls("pay"), "Done.");
  const options = { idempotencyKey: "order-17" };
  const run = await agent.run("Go.", options);
  const [request] = run.pending;
  has(await agent.resume(run, approve(request), options), { text: "Done." });
  has(await agent.resume(run, approve(request), options), { text: "Done." });
  await refused(agent.resume(run, reject(request), options), "already_settled");
  assert.deepEqual(w.ran, ["pay"]);
});

inWorld("two answers that race with one key are both taken", async (w) => {
  const agent = agentOf(w, calls("pay", "pay"), "Done.");
  const run = await agent.run("Go.");
  await Promise.all(
    run.pending.map((request) => agent.resume(run, approve(request), { idempotencyKey: "k" })),
  );
  assert.deepEqual([(await agent.get(run)).text, w.ran], ["Done.", ["pay", "pay"]]);
});

scenario("a repeated key continues a run that failed", async (w) => {
  const run = await agentOf(w, new Error("down")).run("Go.", { id: "r", idempotencyKey: "k" });
  await refused(agentOf(w, "Up.").run("Go.", { id: "r", idempotencyKey: "other" }), "run_exists");
  assert.equal(
    roles(await agentOf(w, "Up.").run("Go.", { id: run.id, idempotencyKey: "k" })),
    "user assistant",
  );
});

scenario("onSaved is told once, before the run is driven, and never of a refusal", async (w) => {
  const agent = agentOf(w, calls("pay"), "Done.");
  const saved = [];
  const onSaved = ({ status, settled }) =>
    saved.push([status, settled.length, w.asked.length, w.ran.length]);
  const run = await agent.run("Go.", { onSaved });
  await refused(agent.resume(run, respond(run.pending[0], {}), { onSaved }), "invalid_answer");
  await agent.resume(run, approve(run.pending[0]), { onSaved });
  assert.deepEqual(saved, [
    ["running", 0, 0, 0],
    ["running", 1, 1, 0],
  ]);
});

inWorld(
  "under concurrent runs, the host's code sees its own caller's AsyncLocalStorage",
  async (w) => {
    const caller = new AsyncLocalStorage();
    const seen = [];
    const note = (where, id) => seen.push([where, id, caller.getStore()]) > 0;
    const pay = w.tool("pay", {
      input: z.object({ id: z.string().refine((id) => note("validate", id)) }),
      requiresConfirmation: (_, { runId }) => note("gate", runId),
      execute: (_, { runId }) => note("execute", runId),
    });
    const agent = w.agent({
      script: ({ messages }, { runId }) =>
        note("model", runId) && (messages.length > 1 ? "Done." : calls(["pay", { id: runId }])),
      tools: [pay],
      store: { ...w.store, save: (change) => note("save", change.id) && w.store.save(change) },
      authorize: ({ run }) => note("authorize", run.id),
      notify: (_, run) => note("notify", run.id),
      onEvent: ({ runId }) => note("event", runId),
    });
    const ids = Array.from({ length: 20 }, (_, index) => `r${index}`);
    await Promise.all(
      ids.map((id) => caller.run(id, () => agent.run("Go.", { id, onInputRequired: approve }))),
    );
    assert.deepEqual(
      seen.filter(([, id, store]) => id !== store),
      [],
    );
    assert.deepEqual([new Set(seen.map(([where]) => where)).size, w.ran.length], [8, 20]);
  },
);
