import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { trace } from "@opentelemetry/api";
import { approve, createAgent, memoryStore, tool } from "askance";
import { otel } from "askance/otel";
import { scriptedModel } from "askance/testing";
import { inRoot } from "../../../scripts/lib/project.js";
import { traced } from "../../otel/sdk.js";
import { calls, outcomes, results } from "../../support/engine.js";
import { fileOf, runFragment } from "../run.js";

const calling = (name) => scriptedModel([calls(name), "Done."]);

export default {
  "docs/context.md": {
    async "You help"(code, t) {
      const db = { refund: (owner) => `Refunded ${owner}.` };
      for (const isStaff of [true, false]) {
        const model = calling("refund");
        const { run } = await runFragment(code, t, {
          model,
          db,
          user: { name: "user-1", isStaff },
        });
        assert.equal(model.requests[0].instructions, "You help user-1.");
        assert.match(results(run)[0].content, isStaff ? /^Refunded acme/ : /^There is no tool/);
      }
    },
    async canWire(code, t) {
      const accounts = new Map([["acme", { canWire: true }]]);
      const { wire } = await runFragment(code, t, { accounts, bank: { wire: String } });
      const config = { model: calling("wire"), tools: [wire], store: memoryStore() };
      const agent = createAgent({ ...config, owner: "acme" });
      const run = await agent.run("Go.");
      await agent.answer(run, approve(run.pending[0]));
      await createAgent(config).sweep();
      assert.deepEqual(outcomes(await agent.get(run)), ["ok"]);
    },
    "interface Register"(code, t) {
      const misuse =
        "// @ts-expect-error\ntool({ name: 'a', enabled: ({ context }) => context.db });";
      const file = fileOf(t, `${code}\n${misuse}`, "snippet.ts");
      const flags = "--ignoreConfig --noEmit --strict --module nodenext --skipLibCheck".split(" ");
      const command = [inRoot("node_modules/typescript/bin/tsc"), ...flags, file];
      const { status, stdout } = spawnSync(process.execPath, command, { encoding: "utf8" });
      assert.equal(status, 0, stdout);
    },
  },
  "docs/tracing.md": {
    async getTracer(code, t) {
      const { tracer, spans } = traced();
      trace.setGlobalTracerProvider({ getTracer: () => tracer });
      t.after(() => trace.disable());
      const tools = [tool({ name: "look_up", execute() {} })];
      const { agent } = await runFragment(code, t, { model: calling("look_up"), tools });
      await agent.run("Go.");
      const names = spans().map(({ name }) => name);
      assert.deepEqual(names, ["chat", "execute_tool look_up", "chat", "invoke_agent shop"]);
    },
    async labelled(code, t) {
      const { telemetry, spans } = traced();
      const { labelled } = await runFragment(code, t, { model: scriptedModel(["Done."]) });
      await createAgent({ model: labelled, telemetry }).run("Go.");
      assert.equal(spans("chat mistral-large")[0].attributes["gen_ai.provider.name"], "mistral_ai");
    },
    async "content: true"(code, t) {
      const { tracer, spans } = traced();
      const { telemetry } = await runFragment(code, t, { otel, tracer });
      await createAgent({ model: scriptedModel(["Done."]), telemetry }).run("Go.");
      assert.match(spans("chat")[0].attributes["gen_ai.output.messages"], /Done\./);
    },
  },
};
