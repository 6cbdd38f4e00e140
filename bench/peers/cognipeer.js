// Cognipeer Agent SDK: createAgent (the minimal loop) with needsApproval and snapshot / resume.
import { createAgent, createTool, restoreSnapshot } from "@cognipeer/agent-sdk";
import * as z from "zod/v3"; // the SDK depends on zod 3
import { approvalWorld, loopWorld, PROMPT } from "../lib/scenario.js";

/** @import { Adapter, World } from "../lib/scenario.js" */

const deploySchema = z.object({ version: z.string(), env: z.string() });
const pingSchema = z.object({ i: z.number() });

/** @param {World} world */
function fakeModel(world) {
  return {
    bindTools() {
      return this;
    },
    async invoke(messages) {
      const { text, calls } = world.reply(messages.at(-1).role === "tool");
      if (!calls) return { role: "assistant", content: text };
      const tool_calls = calls.map((c) => ({
        id: c.id,
        type: "function",
        function: { name: c.name, arguments: c.args },
      }));
      return { role: "assistant", content: "", tool_calls };
    },
  };
}

/** @param {World} world */
function build(world, maxToolCalls = 50) {
  return createAgent({
    name: "bench",
    model: fakeModel(world),
    tools: [
      createTool({
        name: "deploy",
        description: "Deploy",
        schema: deploySchema,
        needsApproval: true,
        func: async (a) => world.run("deploy", a),
      }),
      createTool({
        name: "ping",
        description: "Ping",
        schema: pingSchema,
        func: async (a) => world.run("ping", a),
      }),
    ],
    limits: { maxToolCalls },
    summarization: false,
    tracing: { enabled: false },
  });
}

/** @type {Adapter["start"]} */
export async function start(history, prompt) {
  const world = approvalWorld();
  const agent = build(world);
  const result = await agent.invoke({ messages: [...history, { role: "user", content: prompt }] });
  if (world.toolRuns || result.state.pendingApprovals.length !== 1)
    throw new Error("did not pause");
  return JSON.stringify(agent.snapshot(result.state));
}

/** @type {Adapter["resume"]} */
export async function resume(stateString) {
  const world = approvalWorld();
  const agent = build(world);
  const state = restoreSnapshot(JSON.parse(stateString));
  const result = await agent.invoke(
    agent.resolveToolApproval(state, { id: state.pendingApprovals[0].id, approved: true }),
  );
  return {
    text: result.content,
    toolRuns: world.toolRuns,
    state: JSON.stringify(agent.snapshot(result.state)),
  };
}

/** @type {Adapter["loop"]} */
export async function loop(n) {
  const world = loopWorld(n);
  const result = await build(world, n + 1).invoke({
    messages: [{ role: "user", content: PROMPT }],
  });
  return { text: result.content, toolRuns: world.toolRuns };
}
