// Mastra's Agent, with requireApproval and PostgresStore. It has no Memory, which is its fastest
// set-up: it saves the paused run, and keeps no conversation once the run has ended.
import { Agent } from "@mastra/core/agent";
import { Mastra } from "@mastra/core/mastra";
import { createTool } from "@mastra/core/tools";
import { PostgresStore } from "@mastra/pg";
import * as z from "zod";

const scriptedModel = (world) => ({
  specificationVersion: "v2",
  provider: "scripted",
  modelId: "scripted",
  supportedUrls: {},
  async doGenerate({ prompt }) {
    const { text, calls } = world.reply(prompt.at(-1).role === "tool");
    const content = calls?.map(({ id, name, args }) => ({
      type: "tool-call",
      toolCallId: id,
      toolName: name,
      input: args,
    }));
    return {
      content: content ?? [{ type: "text", text }],
      finishReason: calls ? "tool-calls" : "stop",
      usage: { inputTokens: 1, outputTokens: 1, totalTokens: 2 },
      warnings: [],
    };
  },
});

export async function open(url, world) {
  const deploy = createTool({
    id: "deploy",
    description: "Deploy",
    inputSchema: z.object({ version: z.string(), env: z.string() }),
    requireApproval: true,
    execute: async (args) => world.run("deploy", args),
  });
  const storage = new PostgresStore({ id: "bench", connectionString: url });
  await storage.init();
  const model = scriptedModel(world);
  const deployer = new Agent({ id: "deployer", instructions: "Deploy.", model, tools: { deploy } });
  const agent = new Mastra({ agents: { deployer }, storage, logger: false }).getAgent("deployer");
  return {
    async pause(messages) {
      const { runId, suspendPayload } = await agent.generate(messages);
      return suspendPayload && { runId, toolCallId: suspendPayload.toolCallId };
    },
    resume: async (call) => (await agent.approveToolCallGenerate(call)).text,
  };
}
