// Blocks that are a Worker, or talk to one, in workerd.
import { approve } from "askance";
import { connect } from "askance/client";
import { has } from "../../support/engine.js";
import { startWorker } from "../../support/workerd.js";
import { fileOf, runFragment, swapped } from "../run.js";

const PRELUDE = `
import { tool } from "askance";
import { scriptedModel } from "askance/testing";
const tools = [tool({ name: "deploy", requiresConfirmation: true, execute: () => "Deployed." })];
const model = scriptedModel([{ toolCalls: [{ name: "deploy" }] }, "Live."]);
const modelOf = () => model;
const authenticate = () => ({ owner: "demo" });
`;

const OBJECTS = { durableObjects: { RUNS: { className: "RunObject", useSQLite: true } } };

async function start(t, entry, options) {
  const worker = await startWorker(entry, options);
  t.after(() => worker.dispose());
  return (await worker.ready).origin;
}

const startBlock = (code, t, options) => start(t, fileOf(t, PRELUDE + code, "worker.ts"), options);

export default {
  "docs/cloudflare.md": {
    async createDurableHandler(code, t) {
      const agent = connect(await startBlock(code, t, OBJECTS));
      const run = await agent.run("Deploy.");
      has(await agent.resume(run, approve(run.pending[0])), { text: "Live." });
    },
    async d1Store(code, t) {
      const url = await startBlock(code, t, { d1Databases: ["DB"], unsafeTriggerHandlers: true });
      const agent = connect(url);
      const run = await agent.run("Deploy.");
      has(await agent.answer(run, approve(run.pending[0])), { status: "running" });
      await (await fetch(`${url}/cdn-cgi/handler/scheduled`)).text();
      has(await agent.get(run), { text: "Live." });
    },
  },

  "docs/http.md": {
    async "askance/client"(code, t) {
      const bindings = { TOKENS: "local=demo" };
      const url = await start(t, "examples/worker/index.ts", { ...OBJECTS, bindings });
      const { agent, run } = await runFragment(swapped(code, "http://127.0.0.1:8787", url), t);
      has((await agent.get(run)).pending[0], { kind: "confirmation", args: { order: "1042" } });
    },
  },
};
