// Those who follow a run share their reads, and an idle run costs next to nothing.
import assert from "node:assert/strict";
import { setMaxListeners } from "node:events";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { createAgent, memoryStore } from "askance";
import { d1Store, kvStore } from "askance/cloudflare";

/** A completed run, an agent that counts its reads, and a writer as in another process. */
async function setUp(t, storeOptions) {
  const inner = memoryStore();
  const writer = createAgent({ store: inner, model: () => ({ text: "Done." }) });
  const run = await writer.run("Go.");
  const read = { loads: 0, entries: 0 };
  async function load(id, options) {
    const stored = await inner.load(id, options);
    read.loads++;
    read.entries += stored.log.length;
    return stored;
  }
  t.mock.timers.enable({ apis: ["setTimeout"] });
  return {
    run,
    writer,
    agent: createAgent({ store: { ...inner, load, ...storeOptions } }),
    /** What is read while this much time passes. */
    async during(ms) {
      await nextTurn();
      Object.assign(read, { loads: 0, entries: 0 });
      for (let passed = 0; passed < ms; passed += 50) {
        t.mock.timers.tick(50);
        await nextTurn();
      }
      return { ...read };
    },
  };
}

for (const count of [10, 100]) {
  test(`${count} watchers and as many readers of events poll as one, and read no entry`, async (t) => {
    const { agent, writer, run, during } = await setUp(t);
    const leaving = new AbortController();
    setMaxListeners(Infinity, leaving.signal);
    t.after(() => leaving.abort());
    const [views, events] = [[], Array(count).fill(0)];
    async function follow(index) {
      t.after(agent.watch(run, (view) => (views[index] = view)));
      for await (const _ of agent.events(run, { signal: leaving.signal })) events[index]++;
    }

    follow(0);
    const alone = await during(10_000);
    for (let index = 1; index < count; index++) {
      follow(index);
      // So that their timers are out of step.
      await during(50);
    }
    const together = await during(10_000);
    t.diagnostic(JSON.stringify({ alone, together }));
    assert.ok(alone.loads > 0 && together.loads <= alone.loads + 1);
    assert.equal(alone.entries + together.entries, 0);

    const seen = events[0];
    const next = await writer.send(run, "More.");
    assert.equal((await during(2000)).entries, next.revision - run.revision);
    assert.deepEqual(
      views.map((view) => view.run.revision),
      Array(count).fill(next.revision),
    );
    assert.ok(events.every((total) => total > seen && total === events[0]));
  });
}

const BINDING = {
  prepare() {},
  batch() {},
  get() {},
  put() {},
  list() {},
  delete() {},
  getWithMetadata() {},
};

for (const [name, { maxPollMs }] of Object.entries({
  D1: d1Store(BINDING),
  KV: kvStore(BINDING, { singleWriter: true }),
})) {
  test(`polling an idle run backs off on ${name}, and speeds up after a change`, async (t) => {
    const { agent, writer, run, during } = await setUp(t, { maxPollMs });
    let shown;
    t.after(agent.watch(run, (view) => (shown = view.run)));
    const atFirst = await during(5000);
    await during(60_000);
    const idle = await during(60_000);
    assert.equal(idle.loads, 60_000 / maxPollMs);

    const next = await writer.send(run, "More.");
    for (let ms = 0; ms <= maxPollMs && shown.revision < next.revision; ms += 50) await during(50);
    assert.equal(shown.revision, next.revision);
    const afterChange = await during(5000);
    t.diagnostic(JSON.stringify({ atFirst, idle, afterChange }));
    assert.ok(atFirst.loads >= 4 && afterChange.loads >= atFirst.loads - 1);
  });
}
