// LangChain's createAgent on LangGraph, with humanInTheLoopMiddleware.
//
// LangGraph keeps paused runs in a checkpointer and has no "run as a string" call, so `dump` and
// `load` move the latest checkpoint (only that one) in and out of a MemorySaver. They splice the
// bytes it has already serialized, so that the glue costs LangGraph as little as possible.
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage } from "@langchain/core/messages";
import { Command, MemorySaver } from "@langchain/langgraph";
import { createAgent, humanInTheLoopMiddleware, tool } from "langchain";
import * as z from "zod";
import { approvalWorld, loopWorld, PROMPT } from "../lib/scenario.js";

/** @import { Adapter, World } from "../lib/scenario.js" */

const deploySchema = z.object({ version: z.string(), env: z.string() });
const pingSchema = z.object({ i: z.number() });

// 'exit' is the fastest durability mode: it checkpoints only when the run pauses, fails or ends.
const config = { configurable: { thread_id: "t" }, durability: "exit" };

class FakeModel extends BaseChatModel {
  #world;
  /** @param {World} world */
  constructor(world) {
    super({});
    this.#world = world;
  }
  _llmType() {
    return "fake";
  }
  bindTools() {
    return this;
  }
  async _generate(messages) {
    const { text = "", calls = [] } = this.#world.reply(messages.at(-1).type === "tool");
    const tool_calls = calls.map((c) => ({
      type: "tool_call",
      id: c.id,
      name: c.name,
      args: JSON.parse(c.args),
    }));
    return { generations: [{ text, message: new AIMessage({ content: text, tool_calls }) }] };
  }
}

/** @param {World} world @param {MemorySaver} checkpointer */
function build(world, checkpointer) {
  return createAgent({
    model: new FakeModel(world),
    tools: [
      tool(async (a) => world.run("deploy", a), {
        name: "deploy",
        description: "Deploy",
        schema: deploySchema,
      }),
      tool(async (a) => world.run("ping", a), {
        name: "ping",
        description: "Ping",
        schema: pingSchema,
      }),
    ],
    middleware: [humanInTheLoopMiddleware({ interruptOn: { deploy: true } })],
    checkpointer,
  });
}

/** @param {Uint8Array} bytes */
const decode = (bytes) => new TextDecoder().decode(bytes);
/** @param {unknown} value */
const encode = (value) => new TextEncoder().encode(JSON.stringify(value));
/** @param {string} id */
const writesKey = (id) => JSON.stringify(["t", "", id]);

/** @param {MemorySaver} saver */
function dump(saver) {
  const checkpoints = saver.storage.t[""];
  const id = Object.keys(checkpoints).sort().at(-1);
  const [checkpoint, metadata] = checkpoints[id];
  const writes = Object.entries(saver.writes[writesKey(id)] ?? {}).map(
    ([key, [task, channel, value, path]]) => [key, task, channel, JSON.parse(decode(value)), path],
  );
  return `{"checkpoint":${decode(checkpoint)},"metadata":${decode(metadata)},"writes":${JSON.stringify(writes)}}`;
}

/** @param {string} stateString */
function load(stateString) {
  const { checkpoint, metadata, writes } = JSON.parse(stateString);
  const saver = new MemorySaver();
  saver.storage.t = { "": { [checkpoint.id]: [encode(checkpoint), encode(metadata), undefined] } };
  saver.writes[writesKey(checkpoint.id)] = Object.fromEntries(
    writes.map(([key, task, channel, value, path]) => [key, [task, channel, encode(value), path]]),
  );
  return saver;
}

/** @type {Adapter["start"]} */
export async function start(history, prompt) {
  const world = approvalWorld();
  const saver = new MemorySaver();
  const result = await build(world, saver).invoke(
    { messages: [...history, { role: "user", content: prompt }] },
    config,
  );
  if (world.toolRuns || result.__interrupt__?.length !== 1) throw new Error("did not pause");
  return dump(saver);
}

/** @type {Adapter["resume"]} */
export async function resume(stateString) {
  const world = approvalWorld();
  const saver = load(stateString);
  const result = await build(world, saver).invoke(
    new Command({ resume: { decisions: [{ type: "approve" }] } }),
    config,
  );
  return { text: result.messages.at(-1).content, toolRuns: world.toolRuns, state: dump(saver) };
}

/** @type {Adapter["loop"]} */
export async function loop(n) {
  const world = loopWorld(n);
  const input = { messages: [{ role: "user", content: PROMPT }] };
  const result = await build(world, new MemorySaver()).invoke(input, {
    ...config,
    recursionLimit: 4 * n + 10,
  });
  return { text: result.messages.at(-1).content, toolRuns: world.toolRuns };
}
