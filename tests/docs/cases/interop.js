// Other libraries' loops, tools and histories, and a tool's progress.
import assert from "node:assert/strict";
import { Agent, tool as agentsTool, Runner, setTracingDisabled } from "@openai/agents";
import { tool as aiTool, generateText } from "ai";
import { approve, createAgent, tool } from "askance";
import { scriptedModel } from "askance/testing";
import { z } from "zod";
import { agentsModel, aiSdkModel } from "../../interop/peers.js";
import { calls, roles } from "../../support/engine.js";
import { runFragment } from "../run.js";

// Or that SDK would send its traces to OpenAI.
setTracingDisabled(true);

const input = z.object({ version: z.string() });
const ARGS = { version: "2" };

const runAgents = (deploy) =>
  new Runner({ tracingDisabled: true }).run(
    new Agent({ name: "ops", model: agentsModel("deploy", ARGS), tools: [deploy] }),
    "Deploy.",
  );

/** `loop` runs the other library with the block's tool, and gives what its model was told. */
const insideTool = (loop) => async (code, t) => {
  assert.ok(code.split("\n").length < 15);
  const ran = [];
  const execute = (args) => ran.push(args) && "Deployed.";
  const tools = [tool({ name: "deploy", input, requiresConfirmation: true, execute })];
  const gate = createAgent({ tools });
  const { deploy } = await runFragment(code, t, { gate, chatId: "chat" });

  assert.match(await loop(deploy), /Not done: run \S+ is awaiting_input/);
  const [waiting] = (await gate.list()).runs;
  assert.deepEqual(ran, []);
  await gate.resume(waiting, approve(waiting.pending[0]));
  // The loop makes the same call again, as after a crash.
  assert.match(await loop(deploy), /Deployed\./);
  assert.deepEqual(ran, [ARGS]);
};

export default {
  "docs/migrating.md": {
    'from "ai"': insideTool(async (deploy) => {
      const model = aiSdkModel("deploy", ARGS);
      const { toolResults } = await generateText({ model, tools: { deploy }, prompt: "Deploy." });
      return JSON.stringify(toolResults[0].output);
    }),
    'from "@openai/agents"': insideTool(async (deploy) => {
      const { history } = await runAgents(deploy);
      return history.find(({ type }) => type === "function_call_result").output.text;
    }),
    async "Where were we?"(code, t) {
      const saved = [
        { role: "system", content: "Be brief." },
        { role: "user", content: "Hello." },
      ];
      const model = scriptedModel(["At the start."]);
      const { run } = await runFragment(code, t, { saved, model });
      assert.deepEqual([run.text, model.requests[0].instructions], ["At the start.", "Be brief."]);
    },
    async "fromAiSdkTools(tools"(code, t) {
      const tools = { deploy: aiTool({ inputSchema: input, execute: () => "Deployed." }) };
      const { run } = await runFragment(code, t, { tools, model: aiSdkModel("deploy", ARGS) });
      assert.deepEqual([run.messages[2].content, run.text], ["Deployed.", "Done."]);
    },
    async "result.history"(code, t) {
      const options = { name: "deploy", description: "", parameters: input };
      const result = await runAgents(agentsTool({ ...options, execute: () => "Deployed." }));
      const { run } = await runFragment(code, t, { result, model: () => ({ text: "Yes." }) });
      assert.equal(roles(run), "user assistant tool assistant user assistant");
      assert.equal(run.messages[2].content, "Deployed.");
    },
  },
  "docs/api.md": {
    async "ctx.progress"(code, t) {
      const { resize } = await runFragment(code, t, { photos: ["a", "b"], shrink() {} });
      const done = [];
      const onEvent = ({ progress }) => progress && done.push(progress.done);
      const model = scriptedModel([calls("resize"), "Done."]);
      await createAgent({ model, tools: [resize], onEvent }).run("Go.");
      assert.deepEqual(done, [0, 1]);
    },
  },
};
