// The inbox, the record and pruning, through an agent.
import assert from "node:assert/strict";
import { test } from "node:test";
import { approve, createAgent, tool } from "askance";
import { postgresStore } from "askance/postgres";
import { newDatabase, REAL } from "./server.js";

test("racing votes empty the inbox, fill the record, and are pruned", REAL, async (t) => {
  const { pool } = await newDatabase(t);
  const refunded = [];
  const requiresReview = { approvers: { roles: ["lead"] }, quorum: 2 };
  const desk = (name) =>
    createAgent({
      name,
      store: postgresStore(pool),
      model: ({ messages }) =>
        messages.length === 1 ? { toolCalls: [{ id: "call", name: "refund" }] } : { text: "Done." },
      tools: [
        tool({ name: "refund", requiresReview, execute: (_, ctx) => refunded.push(ctx.runId) }),
      ],
    });
  const [agent, other] = [desk("refunds"), desk("other")];
  const ids = ["a", "b", "c"];
  for (const id of ids) await agent.run("Refund.", { id, actor: "customer" });
  await other.run("Refund.", { id: "other", actor: "customer" });

  const lead = { actor: "lead-1", roles: ["lead"] };
  const first = await agent.inbox({ ...lead, limit: 2 });
  const items = [...first.items, ...(await agent.inbox({ ...lead, cursor: first.cursor })).items];
  assert.deepEqual(
    items.map(({ runId }) => runId),
    ids,
  );
  assert.equal((await agent.list({ pending: true })).runs.length, 3);

  const vote = ({ runId, request }, answeredBy) =>
    desk("refunds").resume(runId, approve(request, { answeredBy, roles: ["lead"] }));
  await Promise.all(items.flatMap((item) => [vote(item, "lead-1"), vote(item, "lead-2")]));
  assert.deepEqual(refunded.sort(), ids);
  assert.deepEqual(await agent.inbox({ ...lead, actor: "lead-3" }), { items: [] });
  const decided = [];
  for await (const { runId } of agent.decisions()) decided.push(runId);
  assert.deepEqual(decided.sort(), ids);

  assert.deepEqual((await agent.prune({ updatedBefore: Date.now() + 1000 })).sort(), ids);
  assert.deepEqual((await pool.query("SELECT run FROM askance_keys")).rows, [{ run: "other" }]);
});
