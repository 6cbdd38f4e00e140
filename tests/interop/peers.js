// The other libraries' own scripted models.
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { convertArrayToReadableStream, MockLanguageModelV4 } from "ai/test";

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

/** It calls the tool, and then says "Done.". */
export function aiSdkModel(toolName, args) {
  const call = { type: "tool-call", toolCallId: "c1", toolName, input: JSON.stringify(args) };
  const isFirst = ({ prompt }) => prompt.at(-1).role === "user";
  const ending = (options) => ({
    finishReason: { unified: isFirst(options) ? "tool-calls" : "stop" },
    usage,
  });
  return new MockLanguageModelV4({
    doGenerate: async (options) => ({
      content: [isFirst(options) ? call : { type: "text", text: "Done." }],
      warnings: [],
      ...ending(options),
    }),
    doStream: async (options) => ({
      stream: convertArrayToReadableStream([
        isFirst(options) ? call : { type: "text-delta", id: "t", delta: "Done." },
        { type: "finish", ...ending(options) },
      ]),
    }),
  });
}

/** The same, for the OpenAI Agents SDK. */
export const agentsModel = (name, args) =>
  new ScriptedModel([[functionCall(name, args, { callId: "c1" })], [assistantMessage("Done.")]]);
