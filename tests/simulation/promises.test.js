import assert from "node:assert/strict";
import { test } from "node:test";
import { simulate } from "./schedule.js";

const SCHEDULES = 500;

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
  for (const seed of [692, 2006]) await simulate(seed, { counts });
  assert.ok(counts.has("start repeated after a delete"));
});

test("and those in which a standing approval or a lease changes hands", async () => {
  for (const seed of [1636, 5405, 5862, 8681, 10264, 33532, 39691]) {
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
