// What the watch route sends, in both of its forms, and what the client makes of it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { approve, createAgent, memoryStore, tool } from "askance";
import { connect } from "askance/client";
import { createHandler } from "askance/http";
import { assertIs, framesOf } from "./described.js";
import { until } from "./world.js";

const ORIGIN = "http://127.0.0.1";
const act = tool({ name: "act", requiresConfirmation: true, execute: () => "Acted." });
const acting = ({ messages }) =>
  messages.at(-1).content === "Act." ? { toolCalls: [{ name: "act" }] } : { text: "Done." };

function serve(t, more = {}) {
  const config = { model: acting, tools: [act], store: memoryStore(), ...more };
  const handler = createHandler(config, { authenticate: () => ({ owner: "ann" }) });
  const fetch = (url, init) => handler(new Request(url, init));
  return {
    config,
    agent: createAgent({ ...config, owner: "ann" }),
    /** The changes that the route sends, as they come. */
    async changes(id, query = "") {
      const response = await fetch(`${ORIGIN}/v1/runs/${id}/watch${query}`);
      const leaving = new AbortController();
      const body = response.body.pipeThrough(new TransformStream(), leaving);
      const changes = [];
      const read = async () => {
        for await (const { data } of framesOf({ response: { body } })) changes.push(data);
      };
      read().catch(() => {});
      t.after(() => leaving.abort());
      await until(() => changes.length);
      return changes;
    },
    /** The views that the client gives, as they come. */
    async views(id, rewrite = (url) => url) {
      const client = connect(ORIGIN, { fetch: (url, init) => fetch(rewrite(url), init) });
      const views = [];
      t.after(client.watch(id, (view) => views.push(view)));
      await until(() => views.length);
      return views;
    },
  };
}

test("by default each change has the whole run", async (t) => {
  const { agent, changes } = serve(t);
  const paused = await agent.run("Act.");
  const sent = await changes(paused.id);
  const done = await agent.resume(paused, approve(paused.pending[0]));
  await until(() => sent.at(-1).run.revision === done.revision);
  assert.deepEqual([sent[0], sent.at(-1)], [{ run: paused }, { run: done }]);
});

test("an incremental stream sends each message, request and unchanged field once", async (t) => {
  const { agent, changes } = serve(t);
  const paused = await agent.run("Act.", { metadata: { title: "Mine" } });
  const sent = await changes(paused.id, "?incremental=true");
  const done = await agent.resume(paused, approve(paused.pending[0]));
  await until(() => sent.at(-1).patch?.set.revision === done.revision);
  for (const change of sent) assertIs("ViewChange", change);

  const patches = sent.slice(1).map(({ patch }) => patch);
  const appended = (list) => patches.flatMap(({ append }) => append[list]);
  assert.deepEqual(sent[0], { run: paused });
  assert.deepEqual([...paused.messages, ...appended("messages")], done.messages);
  assert.deepEqual(appended("settled"), done.settled);
  assert.doesNotMatch(JSON.stringify(patches), /Mine|"Act\."/);
});

for (const [server, rewrite] of [
  ["sends patches", undefined],
  ["ignores the parameter", (url) => url.split("?")[0]],
]) {
  test(`the client shows the stored run when the server ${server}`, async (t) => {
    const { agent, views } = serve(t);
    let run = await agent.run("Hello.");
    const shown = await views(run.id, rewrite);
    for (const step of [
      () => agent.send(run, "Act."),
      () => agent.send(run, "Later.", { whenPaused: "queue" }),
      () => agent.resume(run, approve(run.pending[0])),
      () => agent.send(run, "Act."),
      () => agent.cancel(run, { reason: "Enough." }),
    ]) {
      run = await step();
      const view = await until(() => shown.find((each) => each.run.revision === run.revision));
      assert.deepEqual(view, { run, draft: undefined });
      assert.ok([view.run, view.run.messages, view.run.settled].every(Object.isFrozen));
    }
    // Only a patch leaves the client with the objects that it had.
    assert.equal(shown[0].run.messages[0] === shown.at(-1).run.messages[0], !rewrite);
  });
}

test("a run that is replaced between two reads is sent whole", async (t) => {
  const store = memoryStore();
  let held;
  const slow = {
    load: async (...given) => (await held) ?? store.load(...given),
    save: (change) => store.save(change),
    list: (query) => store.list(query),
  };
  const { config, views } = serve(t, { store: slow, pollMs: 10 });
  const other = createAgent({ ...config, store, owner: "ann" });
  await other.run("First.", { id: "same" });
  const shown = await views("same");

  let release;
  held = new Promise((resolve) => (release = resolve));
  await other.delete("same");
  await other.run("Second.", { id: "same" });
  const replaced = await other.send("same", "More.");
  release();
  await until(() => shown.at(-1).run?.revision === replaced.revision);
  assert.deepEqual(
    shown.slice(1).map(({ run }) => run),
    [replaced],
  );
});

test("a draft is sent as its deltas, and its whole text is never compared", async (t) => {
  let emit;
  const model = (_, call) => new Promise(() => (emit = call.emit));
  const { agent, changes, views } = serve(t, { model });
  const { id } = await agent.start("Hello.");
  t.after(() => agent.stop(id));
  await until(() => emit);
  emit("One ");
  const [sent, shown] = [await changes(id), await views(id)];
  let local;
  t.after(agent.watch(id, ({ draft }) => (local = draft)));

  const compared = t.mock.method(String.prototype, "startsWith");
  for (const delta of ["two ", { type: "reasoning_delta", text: "Hmm." }, "three"]) emit(delta);
  const whole = { text: "One two three", reasoning: "Hmm." };
  await until(() => shown.at(-1).draft.text === whole.text && local);
  assert.ok(compared.mock.calls.every((call) => !call.this.includes("One two")));
  compared.mock.restore();
  assert.deepEqual([shown.at(-1).draft, local], [whole, whole]);
  const added = (field) => sent.slice(1).reduce((all, { more }) => all + more[field], "");
  assert.deepEqual([added("text"), added("reasoning")], ["two three", "Hmm."]);

  emit({ type: "draft_dropped" });
  emit("Another draft, longer than the first");
  await until(() => shown.at(-1).draft?.text === "Another draft, longer than the first");
  assert.equal(shown.at(-1).draft.reasoning, "");
});
