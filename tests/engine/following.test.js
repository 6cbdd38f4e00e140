// onEvent, agent.events and agent.watch.
import assert from "node:assert/strict";
import { mock } from "node:test";
import { approve } from "askance";
import { calls, GATED, has, inWorld, refused, throwing, until } from "../support/engine.js";

const config = (w) => ({ script: [calls("pay"), "All paid."], tools: [w.tool("pay", GATED)] });
const brief = ({ type, status, message, text }) =>
  [type, status ?? message?.role ?? text].join(" ").trim();
const saved = (events) => events.filter(({ id }) => id);

/** Collects events up to the run's completion. */
async function untilCompleted(events) {
  const seen = [];
  for await (const event of events) if (seen.push(event) && event.status === "completed") break;
  return seen;
}

function watching(agent, id) {
  const views = [];
  return {
    views,
    stop: agent.watch(id, (view) => views.push(view)),
    shows: (test) => until(() => views.length > 0 && test(views.at(-1))),
  };
}

inWorld("events tell a run in order, and are replayed from any id", async (w) => {
  const agent = w.agent(config(w));
  const run = await agent.run("Go.", { onInputRequired: approve });
  assert.deepEqual(w.events.map(brief), [
    ...[
      "message user",
      "status running",
      "model_finished",
      "message assistant",
      "request_opened",
      "status awaiting_input",
    ],
    ...["request_settled", "tool_started", "status running", "tool_finished", "message tool"],
    ...[
      "text_delta All",
      "text_delta paid.",
      "model_finished",
      "message assistant",
      "status completed",
    ],
  ]);
  assert.ok(w.events.every((event) => event.runId === run.id && Object.isFrozen(event)));
  // A replayed request_opened shows the request as it now stands.
  const told = saved(w.events).map((event) =>
    event.request ? { ...event, request: run.settled[0] } : event,
  );
  assert.deepEqual(await untilCompleted(agent.events(run)), told);
  for (const [index, { id }] of told.slice(0, -1).entries()) {
    assert.deepEqual(await untilCompleted(agent.events(run, { after: id })), told.slice(index + 1));
  }
  await refused(agent.events(run, { after: "nonsense" }).next(), "invalid_input");
});

for (const [where, follower, filter] of [
  ["in this process, with its deltas", (w) => w.agent(), (events) => events],
  ["in another process", (w) => w.elsewhere(), saved],
]) {
  inWorld(`agent.events follows a driver ${where}`, async (w) => {
    const run = await w.agent(config(w)).run("Go.");
    const events = follower(w).events(run);
    const { value: first } = await events.next();
    const rest = untilCompleted(events);
    await w.agent(config(w)).resume(run, approve(run.pending[0]));
    assert.deepEqual([first, ...(await rest)].map(brief), filter(w.events).map(brief));
  });
}

for (const [how, end] of Object.entries({
  "its signal": (_, halt) => halt.abort(),
  cancel: (agent) => agent.cancel("r"),
  delete: (agent) => agent.delete("r"),
})) {
  for (const place of ["agent", "elsewhere"]) {
    inWorld(`agent.events ends on ${how}: ${place}`, async (w) => {
      await w.agent(config(w)).run("Go.", { id: "r" });
      const [halt, seen] = [new AbortController(), []];
      for await (const event of w[place]().events("r", { signal: halt.signal })) {
        if (seen.push(event) && event.status === "awaiting_input") await end(w.agent(), halt);
      }
      assert.deepEqual(seen.map(brief), w.events.map(brief));
    });
  }
}

inWorld("a listener that throws is reported, and fails no run", async (w) => {
  const report = mock.method(console, "error", () => {});
  const options = { onEvent: async () => assert.fail("late"), onSaved: throwing(new Error("no")) };
  const run = await w
    .agent({ script: ["Done."], onEvent: throwing(new Error("no")) })
    .run("Go.", options);
  report.mock.restore();
  assert.deepEqual([run.text, report.mock.callCount() > 2], ["Done.", true]);
});

inWorld("watch shows each draft, and then the message in its place", async (w) => {
  const [middle, end] = [w.latch(), w.latch()];
  const model = async (_, { emit }) => {
    emit({ type: "reasoning_delta", text: "Hm." });
    emit("One");
    await middle.wait();
    emit(" two");
    return end.wait();
  };
  const { views, stop, shows } = watching(w.agent(), "r");
  await shows(({ run }) => run === undefined);
  const running = w.agent({ model }).run("Go.", { id: "r" });
  await shows(({ draft }) => draft?.text === "One");
  const before = views.at(-1);
  middle.open();
  await shows(({ draft }) => draft?.text === "One two");
  assert.equal(views.at(-1).run, before.run);
  assert.deepEqual(before.draft, { text: "One", reasoning: "Hm." });
  const count = views.length;
  end.open({ text: "One two" });
  await shows(({ run }) => run.status === "completed");
  stop();
  assert.deepEqual(views.slice(count), [{ run: await running, draft: undefined }]);
  assert.equal(views.at(-1).run.messages[0], before.run.messages[0]);
});

inWorld("watch drops the draft of a model that failed", async (w) => {
  const end = w.latch();
  const { stop, shows } = watching(w.agent(), "r");
  const running = w
    .agent({ script: (_, { emit }) => emit("Half") ?? end.wait() })
    .run("Go.", { id: "r" });
  await shows(({ draft }) => draft);
  end.open(new Error("down"));
  await running;
  await shows(({ run, draft }) => run.status === "failed" && !draft);
  stop();
  has(
    w.events.findLast(({ id }) => !id),
    { type: "draft_dropped" },
  );
});

inWorld("watch polls another process, and calls only on a change", async (w) => {
  let [loads, isDown] = [0, false];
  const load = async (...args) => (++loads && isDown ? assert.fail("down") : w.store.load(...args));
  const polled = async () => {
    const enough = loads + 5;
    await until(() => loads > enough);
  };
  const run = await w.agent(config(w)).run("Go.");
  const { views, stop, shows } = watching(w.elsewhere({ store: { ...w.store, load } }), run);
  await polled();
  assert.deepEqual(views, [{ run, draft: undefined }]);
  isDown = true;
  await shows(({ error }) => error?.code === "store_failed");
  assert.equal(views.at(-1).run, views[0].run);
  isDown = false;
  await shows(({ error }) => !error);
  await w.agent().cancel(run);
  await shows(({ run }) => run.status === "cancelled");
  await w.agent().delete(run);
  await shows(({ run }) => !run);
  await polled();
  stop();
  assert.equal(views.length, 5);
});

inWorld("watch is silent once stopped, and shows nothing of another owner's run", async (w) => {
  const stopped = watching(w.agent(), "r");
  stopped.stop();
  const [other, own] = ["u2", "u1"].map((owner) => watching(w.agent({ owner }), "r"));
  await w.agent({ script: ["Private words."], owner: "u1" }).run("Go.", { id: "r" });
  await own.shows(({ run }) => run?.text);
  for (const { stop } of [other, own]) stop();
  assert.deepEqual([stopped.views, other.views], [[], [{ run: undefined, draft: undefined }]]);
});
