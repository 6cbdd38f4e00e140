// Vercel AI SDK: ToolLoopAgent with toolApproval. The paused state is the message array.
import { isLoopFinished, ToolLoopAgent, tool } from "ai";
import * as z from "zod";
import { approvalWorld, loopWorld, PROMPT } from "../lib/scenario.js";

/** @import { Adapter, World } from "../lib/scenario.js" */

const deploySchema = z.object({ version: z.string(), env: z.string() });
const pingSchema = z.object({ i: z.number() });
const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

/** @param {World} world */
function fakeModel(world) {
  return {
    specificationVersion: "v4",
    provider: "fake",
    modelId: "fake",
    supportedUrls: {},
    async doGenerate({ prompt }) {
      const { text, calls } = world.reply(prompt.at(-1).role === "tool");
      const content = calls
        ? calls.map((c) => ({
            type: "tool-call",
            toolCallId: c.id,
            toolName: c.name,
            input: c.args,
          }))
        : [{ type: "text", text }];
      return {
        content,
        finishReason: { unified: calls ? "tool-calls" : "stop" },
        usage,
        warnings: [],
      };
    },
  };
}

/** @param {World} world */
function build(world) {
  return new ToolLoopAgent({
    model: fakeModel(world),
    tools: {
      deploy: tool({
        description: "Deploy",
        inputSchema: deploySchema,
        execute: async (a) => world.run("deploy", a),
      }),
      ping: tool({
        description: "Ping",
        inputSchema: pingSchema,
        execute: async (a) => world.run("ping", a),
      }),
    },
    toolApproval: { deploy: "user-approval" },
    stopWhen: isLoopFinished(),
    telemetry: { isEnabled: false },
  });
}

/** @type {Adapter["start"]} */
export async function start(history, prompt) {
  const world = approvalWorld();
  return pause(build(world), world, history, prompt);
}

/** @type {Adapter["resume"]} */
export async function resume(state) {
  const world = approvalWorld();
  return approve(build(world), world, state);
}

const server = approvalWorld();
let kept;

/** @type {NonNullable<Adapter["serve"]>} */
export async function serve() {
  kept ??= build(server);
  server.toolRuns = 0;
  return approve(kept, server, await pause(kept, server, [], PROMPT));
}

async function pause(agent, world, history, prompt) {
  const messages = [...history, { role: "user", content: prompt }];
  const result = await agent.generate({ messages });
  if (world.toolRuns || !result.content.some((p) => p.type === "tool-approval-request"))
    throw new Error("did not pause");
  return JSON.stringify([...messages, ...result.responseMessages]);
}

async function approve(agent, world, stateString) {
  const messages = JSON.parse(stateString);
  const { approvalId } = messages.at(-1).content.find((p) => p.type === "tool-approval-request");
  messages.push({
    role: "tool",
    content: [{ type: "tool-approval-response", approvalId, approved: true }],
  });
  const result = await agent.generate({ messages });
  return {
    text: result.text,
    toolRuns: world.toolRuns,
    state: JSON.stringify([...messages, ...result.responseMessages]),
  };
}

/** @type {Adapter["loop"]} */
export async function loop(n) {
  const world = loopWorld(n);
  const result = await build(world).generate({ prompt: PROMPT });
  return { text: result.text, toolRuns: world.toolRuns };
}
