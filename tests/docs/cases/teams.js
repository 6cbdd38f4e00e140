// The page on team approvals.
import assert from "node:assert/strict";
import { createAgent, memoryStore, tool } from "askance";
import { scriptedModel } from "askance/testing";
import { calls } from "../../support/engine.js";
import { runFragment } from "../run.js";

const args = { order: "1042", amount: 250 };
const model = scriptedModel([calls(["refund", args]), "Done."]);
const tools = [tool({ name: "refund", input: { type: "object" }, execute: () => "Paid." })];

export default {
  "docs/teams.md": {
    async "agent.inbox"(code, t) {
      const paid = [];
      await runFragment(code, t, { model, store: memoryStore(), pay: (it) => paid.push(it) });
      assert.deepEqual(paid, [args]);
    },
    isFrozen: (code, t) => runFragment(code, t, { model, tools, isFrozen: async () => true }),
    async archive(code, t) {
      const policy = () => ({ deny: "No." });
      const agent = createAgent({ name: "refunds", model, tools, policy, now: () => 1 });
      const [{ id }, archived] = [await agent.run("Go."), []];
      await runFragment(code, t, { agent, archive: ({ runId }) => archived.push(runId) });
      assert.deepEqual([archived, await agent.get(id)], [[id], undefined]);
    },
  },
};
