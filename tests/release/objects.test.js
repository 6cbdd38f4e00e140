// The storage of Durable Objects that the release wrote in workerd: five runs and their inbox.
import assert from "node:assert/strict";
import { test } from "node:test";
import { approve, respond } from "askance/client";
import { MINUTE, WRITTEN_AT } from "../format/cases.js";
import { until } from "../http/world.js";
import { openObjects } from "./objects.js";
import { readPin } from "./pins.js";

const { ids, objects } = readPin("stores/durable-objects-1.json");

test("the released Durable Objects go on", { timeout: 180_000 }, async (t) => {
  const { client, raw, close } = await openObjects(WRITTEN_AT + 120 * MINUTE);
  t.after(close);
  const inbox = async (status) => (await client.list({ status })).runs.map(({ id }) => id).sort();
  const fill = async (hasAlarm) => {
    for (const [name, contents] of Object.entries(objects)) {
      if (Boolean(contents.alarm) === hasAlarm) await raw(name, contents);
    }
  };
  await fill(false);

  // The inbox lists them.
  assert.deepEqual(await inbox("awaiting_input"), [ids.gated, ids.asking, ids.overdue].sort());
  assert.deepEqual(await inbox("completed"), [ids.completed]);
  assert.equal((await client.get(ids.completed)).text, "é 😀");
  assert.equal(await client.get(ids.deleted), undefined);

  // An alarm expires a request, with no request to wake it.
  await fill(true);
  await until(async () => (await inbox("completed")).includes(ids.overdue));
  assert.equal((await client.get(ids.overdue)).text, "expired");

  // A repeated start finds its run.
  const run = await client.run("refund", { idempotencyKey: "completed" });
  assert.deepEqual([run.id, run.status], [ids.completed, "completed"]);

  // Paused runs finish, and the inbox hears of it.
  const [gated, asking] = [await client.get(ids.gated), await client.get(ids.asking)];
  assert.equal((await client.resume(gated, approve(gated.pending[0]))).text, "é 😀");
  assert.equal((await client.resume(asking, respond(asking.pending[0], "That"))).text, "That");
  assert.deepEqual(await inbox("awaiting_input"), []);
  assert.deepEqual(await inbox(), [ids.gated, ids.asking, ids.overdue, ids.completed].sort());
});
