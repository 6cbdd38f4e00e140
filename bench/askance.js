// Askance, through its public package. Each agent has a new memory store, and saves every step.
import { approve, createAgent, tool } from "askance";
import * as z from "zod";
import { approvalWorld, loopWorld, PROMPT } from "./lib/scenario.js";

/** @import { Adapter, World } from "./lib/scenario.js" */

const deploySchema = z.object({ version: z.string(), env: z.string() });
const pingSchema = z.object({ i: z.number() });

/** @param {World} world @returns {import("askance").Model} */
function fakeModel(world) {
  return async ({ messages }) => {
    const { text = "", calls } = world.reply(messages.at(-1)?.role === "tool");
    const usage = { input: 1, output: 1 };
    if (!calls) return { text, usage };
    return { toolCalls: calls.map(({ id, name, args }) => ({ id, name, arguments: args })), usage };
  };
}

/** @param {World} world @param {{ steps: number }} [limits] */
function build(world, limits) {
  return createAgent({
    model: fakeModel(world),
    tools: [
      tool({
        name: "deploy",
        description: "Deploy",
        input: deploySchema,
        requiresConfirmation: true,
        execute: async (args) => world.run("deploy", args),
      }),
      tool({
        name: "ping",
        description: "Ping",
        input: pingSchema,
        execute: async (args) => world.run("ping", args),
      }),
    ],
    limits,
  });
}

/** @type {Adapter["start"]} */
export async function start(history, prompt) {
  const world = approvalWorld();
  const agent = build(world);
  const run = await agent.run([...history, { role: "user", content: prompt }]);
  if (world.toolRuns || run.pending.length !== 1) throw new Error("did not pause");
  return agent.snapshot(run);
}

/** @type {Adapter["resume"]} */
export async function resume(state) {
  const world = approvalWorld();
  const agent = build(world);
  const paused = await agent.restore(state);
  const run = await agent.resume(
    paused,
    paused.pending.map((request) => approve(request)),
  );
  return { text: run.text, toolRuns: world.toolRuns, state: await agent.snapshot(run) };
}

/** @type {Adapter["loop"]} */
export async function loop(steps) {
  const world = loopWorld(steps);
  const run = await build(world, { steps: steps + 1 }).run(PROMPT);
  return { text: run.text, toolRuns: world.toolRuns };
}

const server = approvalWorld();
/** @type {ReturnType<typeof build> | undefined} */
let kept;

/** @type {NonNullable<Adapter["serve"]>} */
export async function serve() {
  kept ??= build(server);
  server.toolRuns = 0;
  const { id, pending } = await kept.run(PROMPT);
  if (server.toolRuns || pending.length !== 1) throw new Error("did not pause");
  const run = await kept.resume(
    id,
    pending.map((request) => approve(request)),
  );
  return { text: run.text, toolRuns: server.toolRuns };
}
