import assert from "node:assert/strict";
import { approve, createAgent, reject } from "askance";
import { calls, GATED, has, inWorld, refused } from "../support/engine.js";

const script = [
  calls(["pay", { memo: "é😀" }]),
  { ...calls("pay"), usage: { input: 3, output: 4 } },
  "Done.",
];

/** A paused run, its snapshot, and a second agent with a store of its own. */
async function paused(w) {
  const tools = [w.tool("pay", GATED)];
  const agent = w.agent({ script, tools });
  const run = await agent.run("Go.");
  return {
    agent,
    run,
    snapshot: await agent.snapshot(run),
    away: createAgent({ model: w.model(script), tools }),
  };
}

inWorld("restore keeps the stored run when given itself or an ancestor", async (w) => {
  const { agent, run, snapshot } = await paused(w);
  assert.deepEqual(await agent.restore(snapshot), run);
  const later = await agent.resume(run, approve(run.pending[0]));
  assert.deepEqual(await agent.restore(snapshot), later);
  await agent.resume(run, approve(run.pending[0]));
  assert.deepEqual(w.ran, ["pay"]);
});

inWorld("restore fast-forwards to a descendant", async (w) => {
  const { agent, run, snapshot, away } = await paused(w);
  const later = await away.resume(await away.restore(snapshot), approve(run.pending[0]));
  const back = await away.snapshot(run);
  assert.deepEqual(await Promise.all([agent.restore(back), agent.restore(back)]), [later, later]);
  has(await agent.resume(run, approve(later.pending[0])), {
    text: "Done.",
    usage: { input: 3, output: 4 },
  });
});

for (const [how, diverge] of Object.entries({
  "another answer": (agent, run) => agent.answer(run, reject(run.pending[0])),
  "a queued message": (agent, run) => agent.send(run, "Wait.", { whenPaused: "queue" }),
  "another run under its id": (agent, { id }) =>
    agent.delete(id).then(() => agent.run("Anew.", { id })),
})) {
  inWorld(`restore is a conflict, both ways, after ${how}`, async (w) => {
    const { agent, run, snapshot, away } = await paused(w);
    await away.resume(await away.restore(snapshot), approve(run.pending[0]));
    const ours = await diverge(agent, run);
    await refused(agent.restore(await away.snapshot(run)), "conflict");
    await refused(away.restore(await agent.snapshot(run)), "conflict");
    assert.deepEqual(await agent.get(run), ours);
  });
}

inWorld(
  "over a tombstone, restore takes only the deleted revision, and revisions rise",
  async (w) => {
    const { agent, run, snapshot: stale } = await paused(w);
    let last = await agent.resume(run, approve(run.pending[0]));
    const current = await agent.snapshot(run);
    for (const _ of [1, 2]) {
      await agent.delete(run);
      await refused(agent.restore(stale), "conflict");
      const back = await agent.restore(current);
      assert.ok(back.revision > last.revision + 1);
      assert.deepEqual({ ...back, revision: 0 }, { ...last, revision: 0 });
      last = back;
    }
  },
);

inWorld("a snapshot without an owner cannot reach an owner's run, nor the reverse", async (w) => {
  const { run, snapshot } = await paused(w);
  await refused(w.agent({ owner: "u1" }).restore(snapshot), "conflict");
  assert.deepEqual(await w.agent().get(run), run);
  has(await createAgent({ owner: "u1" }).restore(snapshot), { owner: "u1" });
});

inWorld("a reformatted snapshot opens the same", async (w) => {
  const { run, snapshot } = await paused(w);
  const reversed = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
  const pretty = JSON.stringify(JSON.parse(snapshot), null, "\t");
  for (const text of [
    pretty,
    `\ufeff${pretty.replaceAll("\n", "\r\n")}\r\n`,
    JSON.stringify(JSON.parse(snapshot, reversed)),
    snapshot.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  ]) {
    const agent = createAgent({ model: w.model(script), tools: [w.tool("pay", GATED)] });
    assert.deepEqual(await agent.restore(text), run);
    has((await agent.resume(run, approve(run.pending[0]))).messages[2], { outcome: "ok" });
  }
});

inWorld("a cut or corrupt snapshot is invalid_snapshot, and nothing is stored", async (w) => {
  const { agent, run, away } = await paused(w);
  await agent.resume(run, approve(run.pending[0]));
  const snapshot = await agent.snapshot(run);
  const spoiled = (spoil) => {
    const document = JSON.parse(snapshot);
    spoil(document);
    return JSON.stringify(document);
  };
  for (const text of [
    ...Array.from({ length: 50 }, (_, part) => snapshot.slice(0, (snapshot.length * part) / 50)),
    ...[
      `${snapshot}x`,
      "null",
      "[]",
      "{}",
      JSON.stringify(run),
      JSON.stringify(snapshot),
      undefined,
    ],
    spoiled(({ log }) => log.pop()),
    spoiled(({ log }) => log.splice(1, 1)),
    spoiled(({ log }) => log.reverse()),
    spoiled(({ log }) => log.fill(null, 1, 2)),
    spoiled(({ log }) => log[0].records.shift()),
    spoiled(({ head }) => Object.assign(head, { status: "completed" })),
    spoiled(({ head }) => Object.assign(head, { revision: -1 })),
    spoiled(({ head }) => Object.assign(head, { id: "" })),
  ]) {
    await refused(away.restore(text), "invalid_snapshot");
  }
  // The person would be shown one thing, and approve another.
  const edited = spoiled(({ head }) => Object.assign(head.thread.calls[0], { args: { to: "me" } }));
  await refused(away.restore(edited), "invalid_snapshot", /call "call_\d" .* its own request/);
  assert.deepEqual((await away.list()).runs, []);
});

inWorld("a newer format is newer_format, and is left untouched", async (w) => {
  const { agent, run, snapshot, away } = await paused(w);
  const [newerHead, newerEntry] = [JSON.parse(snapshot), JSON.parse(snapshot)];
  Object.assign(newerHead.head, { v: 3, novelty: true });
  newerEntry.log[1].v = 3;
  for (const document of [newerHead, newerEntry, { askance: 3 }])
    await refused(away.restore(JSON.stringify(document)), "newer_format");

  const { id, revision } = run;
  const summary = { ...(await agent.list()).runs[0], wakeAt: 0 };
  await w.store.save({
    id,
    expected: revision,
    revision: revision + 1,
    head: JSON.stringify(newerHead.head),
    append: [],
    summary,
  });
  const stored = await w.store.load(id);
  for (const method of ["get", "resume", "cancel", "stop", "delete", "snapshot"])
    await refused(agent[method](id), "newer_format");
  await refused(agent.restore(snapshot), "newer_format");
  assert.deepEqual([await agent.sweep(), await w.store.load(id)], [[], stored]);
});
