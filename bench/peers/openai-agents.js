// OpenAI Agents SDK: needsApproval, with RunState.toString / fromString.
import {
  Agent,
  Runner,
  RunState,
  setTraceProcessors,
  setTracingDisabled,
  tool,
  Usage,
} from "@openai/agents-core";
import * as z from "zod";
import { approvalWorld, loopWorld, PROMPT } from "../lib/scenario.js";

setTracingDisabled(true);
setTraceProcessors([]);

/** @import { Adapter, World } from "../lib/scenario.js" */

const deploySchema = z.object({ version: z.string(), env: z.string() });
const pingSchema = z.object({ i: z.number() });

/** @param {string} text */
const said = (text) => ({
  type: "message",
  role: "assistant",
  status: "completed",
  content: [{ type: "output_text", text }],
});

/** @param {World} world */
function fakeModel(world) {
  return {
    async getResponse({ input }) {
      const { text, calls } = world.reply(input.at(-1).type === "function_call_result");
      const output = calls
        ? calls.map((c) => ({
            type: "function_call",
            callId: c.id,
            name: c.name,
            arguments: c.args,
            status: "completed",
          }))
        : [said(text)];
      return {
        output,
        usage: new Usage({ requests: 1, inputTokens: 1, outputTokens: 1, totalTokens: 2 }),
      };
    },
  };
}

/** @param {World} world */
function build(world) {
  return new Agent({
    name: "bench",
    model: fakeModel(world),
    tools: [
      tool({
        name: "deploy",
        description: "Deploy",
        parameters: deploySchema,
        needsApproval: true,
        execute: async (a) => world.run("deploy", a),
      }),
      tool({
        name: "ping",
        description: "Ping",
        parameters: pingSchema,
        execute: async (a) => world.run("ping", a),
      }),
    ],
  });
}

/** @type {Runner["run"]} */
const run = (agent, input, options) =>
  new Runner({ tracingDisabled: true }).run(agent, input, options);

/** @type {Adapter["start"]} */
export async function start(history, prompt) {
  const world = approvalWorld();
  const input = history.map((m) => (m.role === "assistant" ? said(m.content) : m));
  const result = await run(build(world), [...input, { role: "user", content: prompt }]);
  if (world.toolRuns || result.interruptions.length !== 1) throw new Error("did not pause");
  return result.state.toString();
}

/** @type {Adapter["resume"]} */
export async function resume(stateString) {
  const world = approvalWorld();
  const agent = build(world);
  const state = await RunState.fromString(agent, stateString);
  state.approve(state.getInterruptions()[0]);
  const result = await run(agent, state);
  return { text: result.finalOutput, toolRuns: world.toolRuns, state: result.state.toString() };
}

/** @type {Adapter["loop"]} */
export async function loop(n) {
  const world = loopWorld(n);
  const result = await run(build(world), PROMPT, { maxTurns: n + 1 });
  return { text: result.finalOutput, toolRuns: world.toolRuns };
}
