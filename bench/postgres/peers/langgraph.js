// LangChain's createAgent on LangGraph, with humanInTheLoopMiddleware and PostgresSaver.
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage } from "@langchain/core/messages";
import { Command } from "@langchain/langgraph";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import { createAgent, humanInTheLoopMiddleware, tool } from "langchain";
import * as z from "zod";

/** `durability: "exit"` is its fastest mode, which saves only when the run pauses or ends. */
export async function open(url, world, { durability }) {
  class ScriptedModel extends BaseChatModel {
    _llmType() {
      return "scripted";
    }
    bindTools = () => this;
    async _generate(messages) {
      const { text = "", calls = [] } = world.reply(messages.at(-1).type === "tool");
      const tool_calls = calls.map((call) => ({ ...call, args: JSON.parse(call.args) }));
      return { generations: [{ text, message: new AIMessage({ content: text, tool_calls }) }] };
    }
  }
  const checkpointer = PostgresSaver.fromConnString(url);
  await checkpointer.setup();
  const schema = z.object({ version: z.string(), env: z.string() });
  const agent = createAgent({
    model: new ScriptedModel({}),
    tools: [tool(async (args) => world.run("deploy", args), { name: "deploy", schema })],
    middleware: [humanInTheLoopMiddleware({ interruptOn: { deploy: true } })],
    checkpointer,
  });
  return {
    async pause(messages) {
      const config = { configurable: { thread_id: crypto.randomUUID() }, durability };
      const result = await agent.invoke({ messages }, config);
      return result.__interrupt__ && config;
    },
    async resume(config) {
      const approval = new Command({ resume: { decisions: [{ type: "approve" }] } });
      return (await agent.invoke(approval, config)).messages.at(-1).content;
    },
  };
}
