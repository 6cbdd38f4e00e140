import assert from "node:assert/strict";
import { test } from "node:test";
import { simulate } from "./schedule.js";

const SCHEDULES = 1000;

/** What the batch must get to, or it proves little. */
const REACHED = [
  ...["death", "stall", "store", "outage", "skew", "halt"].map((fault) => `fault ${fault}`),
  ...["deploy", "hang", "hung tool", "bulk"].map((fault) => `fault ${fault}`),
  ...["load", "save", "reply to a save"].map((what) => `${what} hung for good`),
  ...["ok", "rejected", "dismissed", "expired", "superseded", "cancelled", "unknown"].map(
    (outcome) => `outcome ${outcome}`,
  ),
  ...["confirmation", "user_input", "tool_input", "external_tool", "unknown_outcome"].map(
    (kind) => `${kind} answered`,
  ),
  "unknown_outcome superseded",
  "further execution",
  "error store_failed",
  "conflict",
  "restored",
  "child",
  "late",
  "parked call",
  "gate added",
  "standing approval",
  "started under another schema",
  "closed by a deploy",
  "error tool_changed",
  "backed off",
  "live drive taken over",
  "interrupted",
  ...["answered", "dismissed", "expired", "cancelled"].map((status) => `review ${status}`),
  ...["tool_input", "external_tool", "unknown_outcome"].map(
    (kind) => `approvers' ${kind} answered`,
  ),
  ...["ok", "rejected", "dismissed", "expired", "cancelled", "unknown"].map((end) => `told ${end}`),
  ...["opened", "voted", "reminder", "settled"].map((reason) => `notice ${reason}`),
  ...["after escalation", "by allowSelf", "changed"].map((how) => `vote ${how}`),
  ...["by a quorum", "after its turn", "under another rule"].map((how) => `started ${how}`),
  "error forbidden",
  "outcome denied",
  "outcome pending",
  "review reopened",
  "review in a sub-agent",
  "interim result",
  "interim result of a sub-agent",
  "reviewed call started again",
  "retry by a quorum",
  "policy failed after a review",
];

test(`${SCHEDULES} seeded schedules keep every promise`, async () => {
  const counts = new Map();
  for (let seed = 1; seed <= SCHEDULES; seed++) await simulate(seed, { counts });
  assert.deepEqual(
    REACHED.filter((what) => !counts.has(what)),
    [],
  );
});

test("so do rarer ones, in which a run restarts after a delete, or a result is in two hands", async () => {
  const counts = new Map();
  for (const seed of [1856, 10440]) await simulate(seed, { counts });
  assert.ok(counts.has("start repeated after a delete"));
});

test("and those in which a standing approval or a lease changes hands, or a call has a twin", async () => {
  for (const seed of [1313, 10810, 11724, 12106, 67064]) {
    await assert.doesNotReject(simulate(seed, {}));
  }
});

test("and those in which a vote follows a failed one, or interruptions add up", async () => {
  for (const seed of [13775, 52539, 52849, 54793, 58335]) {
    await assert.doesNotReject(simulate(seed, {}));
  }
});

test("a seed replays the same schedule", async () => {
  const traceOf = async (seed) => {
    const lines = [];
    await simulate(seed, { trace: (line) => lines.push(line) });
    // Only the engine's own ids are random.
    return lines.join("\n").replace(/\b[0-9a-z]{20}\b|lease \w{4}/g, "id");
  };
  for (let seed = 1; seed <= 20; seed++) assert.equal(await traceOf(seed), await traceOf(seed));
  assert.notEqual(await traceOf(1), await traceOf(2));
});
