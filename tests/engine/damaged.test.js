// A run that is damaged in the store can be deleted, by an agent that is sure to have the right.
import assert from "node:assert/strict";
import { approve, createAgent, memoryStore } from "askance";
import { calls, GATED, inWorld, refused } from "../support/engine.js";

const DAMAGE = {
  "a cut head": ({ head }) => ({ head: head.slice(0, 40) }),
  "a lost log": () => ({ replace: true }),
};

async function damaged(w, damage) {
  const options = { script: [calls("pay"), "Paid."], tools: [w.tool("pay", GATED)] };
  const agentOf = (more) => w.agent({ ...options, name: "desk", ...more });
  const run = await agentOf({ owner: "ann" }).run("Pay.");
  const stored = await w.store.load(run.id);
  const [expected, revision] = [stored.revision, stored.revision + 1];
  const change = { id: run.id, expected, revision, head: stored.head, append: [] };
  assert.ok(await w.store.save({ ...change, summary: { ...run, revision }, ...damage(stored) }));
  await refused(agentOf().get(run), "invalid_snapshot");
  return { run, agentOf };
}

for (const [name, damage] of Object.entries(DAMAGE)) {
  inWorld(`a run with ${name} is deleted, and its id is free`, async (w) => {
    const { run, agentOf } = await damaged(w, damage);
    await agentOf().delete(run);
    assert.equal(await agentOf().get(run), undefined);
    assert.deepEqual([(await agentOf().list()).runs, (await w.store.load(run.id)).log], [[], []]);
    assert.equal((await agentOf().run("Pay.", { id: run.id })).status, "awaiting_input");
  });

  inWorld(`a run with ${name} is not deleted by another owner`, async (w) => {
    const { run, agentOf } = await damaged(w, damage);
    const before = await w.store.load(run.id);
    await refused(agentOf({ owner: "bob" }).delete(run), "invalid_snapshot");
    assert.deepEqual(await w.store.load(run.id), before);
  });
}

inWorld("a head that can be read says whose the damaged run is", async (w) => {
  const { run, agentOf } = await damaged(w, DAMAGE["a lost log"]);
  await refused(agentOf({ name: "other" }).delete(run), "invalid_snapshot");
  await agentOf({ owner: "ann" }).delete(run);
  assert.equal(await agentOf().get(run), undefined);
});

inWorld("a run of a later format is not damaged, and stays", async (w) => {
  const { run, agentOf } = await damaged(w, DAMAGE["a lost log"]);
  const load = async (id) => ({ ...(await w.store.load(id)), head: '{"v":99}' });
  await refused(agentOf({ store: { ...w.store, load } }).delete(run), "newer_format");
});

inWorld(
  "a result that an edit has emptied does not make a snapshot that cannot open",
  async (w) => {
    const tools = [w.tool("pay", GATED), w.tool("look")];
    const config = { script: [calls("pay", "look"), "Paid."], tools };
    const paused = await w.agent(config).run("Pay.");
    const edited = (await w.agent().snapshot(paused)).replace('"look done"', '""');
    const agent = w.agent({ ...config, store: memoryStore() });
    const run = await agent.resume(await agent.restore(edited), approve(paused.pending[0]));
    const { messages } = await createAgent().restore(await agent.snapshot(run));
    assert.equal(messages[3].content, "(no output)");
  },
);
