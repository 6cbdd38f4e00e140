// Runs that were stored in each format. Every release must open and finish them as they are.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { memoryStore } from "askance";
import { agentWith } from "./agent.js";
import { CASES, CASES_SINCE_FORMAT_2, MINUTE, model, WRITTEN_AT } from "./cases.js";

const later = (settings) =>
  agentWith({ model, owner: "team", now: () => WRITTEN_AT + 2 * MINUTE, ...settings });

/** A later release may tell more about a run, but nothing less and nothing else. */
function narrowed(actual, expected) {
  if (typeof actual !== "object" || typeof expected !== "object" || !actual) return actual;
  if (Array.isArray(actual)) return actual.map((item, index) => narrowed(item, expected?.[index]));
  return Object.fromEntries(
    Object.keys(expected ?? actual).map((key) => [key, narrowed(actual[key], expected?.[key])]),
  );
}

describe("format 1", () => fixturesOf(1, CASES));
describe("format 2", () => fixturesOf(2, { ...CASES, ...CASES_SINCE_FORMAT_2 }));

function fixturesOf(format, cases) {
  const folder = new URL(`../fixtures/format-${format}/`, import.meta.url);
  const snapshotOf = (id) => readFileSync(new URL(`snapshots/${id}.json`, folder), "utf8");
  const storedOf = (id) => JSON.parse(readFileSync(new URL(`stored/${id}.json`, folder), "utf8"));

  async function storeWith(id, { revision, head, log, summary } = storedOf(id)) {
    const store = memoryStore();
    await store.save({ id, expected: null, revision, head, append: log, summary });
    return store;
  }

  const OPENERS = {
    "a store": storeWith,
    async "a snapshot"(id) {
      const store = memoryStore();
      await later({ store, name: cases[id].settings?.name }).restore(snapshotOf(id));
      return store;
    },
  };

  for (const [id, expected] of Object.entries(cases)) {
    for (const [source, open] of Object.entries(OPENERS)) {
      test(`${id} opens from ${source}, and finishes`, async () => {
        const executed = [];
        const agent = later({ store: await open(id), executed, name: expected.settings?.name });
        const opened = await agent.get(id);
        const { run: written } = storedOf(id);
        // A snapshot has no lease to wait out.
        if (source === "a snapshot" && expected.at) written.wakeAt = WRITTEN_AT;
        assert.deepEqual(narrowed(opened, written), written);

        const run = await (expected.finish?.(agent, opened) ?? agent.resume(id));
        assert.equal(run.status, expected.ends ?? "completed");
        assert.deepEqual(executed, expected.executed ?? []);
        assert.deepEqual(run.messages.slice(0, written.messages.length), opened.messages);
        assert.deepEqual(
          run.messages.flatMap(({ outcome }) => outcome ?? []),
          expected.outcomes ?? ["ok"],
        );
        if (expected.says) assert.ok(run.text.includes(expected.says), run.text);
      });
    }
  }

  test("every fixture has a case", () => {
    const files = [...Object.keys(cases), "deleted"].map((id) => `${id}.json`).sort();
    for (const form of ["snapshots", "stored"]) {
      assert.deepEqual(readdirSync(new URL(form, folder)).sort(), files);
    }
  });

  test("content that waits in the head is checked before it can spoil the log", async () => {
    const [result, queued] = ["confirmation", "queued-message"].map((id) =>
      JSON.parse(snapshotOf(id)),
    );
    result.head.thread.calls[1].stage.done.content = {};
    queued.head.queued = [{}];
    for (const spoiled of [result, queued]) {
      await assert.rejects(later().restore(JSON.stringify(spoiled)), { code: "invalid_snapshot" });
    }
  });

  test("a stored notice is still delivered", async () => {
    const told = [];
    await later({
      store: await storeWith("deadline-and-notice"),
      now: () => WRITTEN_AT + MINUTE / 2,
      notify: ({ tool, status }) => told.push([tool, status]),
    }).sweep();
    assert.deepEqual(told, [["pay", "pending"]]);
  });

  test("a stored idempotency key still tells a repeated call", async () => {
    const agent = later({ store: await storeWith("completed") });
    const run = await agent.run("completed", { id: "completed", idempotencyKey: "first" });
    assert.equal(run.revision, storedOf("completed").revision);
  });

  test("a tombstone hides its run, and takes back only the snapshot of its revision", async () => {
    const agent = later({ store: await storeWith("deleted") });
    assert.equal(await agent.get("deleted"), undefined);
    const other = JSON.parse(snapshotOf("confirmation"));
    other.head.id = "deleted";
    await assert.rejects(agent.restore(JSON.stringify(other)), { code: "conflict" });

    const run = await agent.restore(snapshotOf("deleted"));
    assert.equal(run.status, "awaiting_input");
    assert.ok(run.revision > storedOf("deleted").revision);
  });

  test("a run in a newer format is refused, and left as it is", async () => {
    const stored = storedOf("confirmation");
    stored.head = JSON.stringify({ ...JSON.parse(stored.head), v: 999, novelty: true });
    const store = await storeWith("confirmation", stored);
    const agent = later({ store });
    for (const method of ["get", "resume", "stop", "cancel", "delete", "snapshot"]) {
      await assert.rejects(agent[method]("confirmation"), { code: "newer_format" }, method);
    }
    await assert.rejects(agent.restore(snapshotOf("confirmation")), { code: "newer_format" });
    assert.equal((await store.load("confirmation")).head, stored.head);
  });
}
