import assert from "node:assert/strict";
import { createAgent, memoryStore, tool } from "askance";
import { scriptedModel } from "askance/testing";
import { calls, deferred, until } from "../../support/engine.js";
import { CUSTOMER, HOUR } from "../../support/teams.js";
import { runFragment } from "../run.js";

const refunding = (args) => scriptedModel([calls(["refund", args]), "Done."]);

export default {
  "docs/recipes.md": {
    async voteAs(code, t) {
      const [args, paid] = [{ order: "1042", amount: 900 }, []];
      const payBack = (given) => paid.push(given);
      const given = { model: refunding(args), store: memoryStore(), payBack };
      const { refund } = await runFragment(code, t, given);
      assert.deepEqual(paid, [args]);

      const small = { order: "1043", amount: 500 };
      await createAgent({ name: "refunds", model: refunding(small), tools: [refund] }).run("Go.");
      assert.deepEqual(paid, [args, small]);
    },

    async emailRoles(code, t) {
      const emailed = [];
      let [time, tick] = [0, undefined];
      const { agent } = await runFragment(code, t, {
        createAgent: (config) => createAgent({ ...config, now: () => time }),
        model: refunding({}),
        store: memoryStore(),
        emailRoles: (roles) => emailed.push(roles.toSorted().join()),
        setInterval(callback) {
          tick = callback;
        },
      });
      await agent.run("Refund it.", CUSTOMER);
      for (const hours of [3, 4, 24]) {
        time = hours * HOUR;
        await tick();
      }
      assert.deepEqual(emailed, ["manager", "manager", "finance,manager"]);
    },

    async costOf(code, t) {
      const usage = { input: 1_000_000, cacheRead: 500_000, cacheWrite: 200_000, output: 100_000 };
      const agent = createAgent({ model: () => ({ text: "None.", usage }) });
      assert.equal((await runFragment(code, t, { agent })).cost, 2.2);
    },

    async showStatus(code, t) {
      const [shown, finish] = [[], deferred()];
      const resize = tool({
        name: "resize",
        execute(_args, ctx) {
          ctx.progress({ done: 1, total: 3 });
          return finish.promise;
        },
      });
      const agent = createAgent({
        model: scriptedModel([calls("resize"), "Done."]),
        tools: [resize],
      });
      const showStatus = (lines) => shown.push(lines.join());
      t.after((await runFragment(code, t, { agent, runId: "photos", showStatus })).stopWatching);
      const running = agent.run("Resize them.", { id: "photos" });
      await until(() => shown.at(-1) === "resize: 1 of 3");
      finish.resolve("Resized.");
      await running;
      await until(() => shown.at(-1) === "");
    },

    async "invoice.pdf"(code, t) {
      const model = scriptedModel(["42 EUR.", "Still 42 EUR."]);
      const agent = createAgent({ model });
      const readFile = async () => Buffer.from("%PDF-1.7");
      const { run, content } = await runFragment(code, t, { agent, readFile });
      await agent.send(run, content);
      const [first, , second] = model.requests[1].messages;
      assert.deepEqual([first.content, second.content], [content, content]);
      assert.equal(atob(first.content[1].data), "%PDF-1.7");
    },
  },
};
