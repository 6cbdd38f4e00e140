// Writes a model, and uses each provider.
import * as A from "askance";
import { type Script, type ScriptedModel, type Step, scriptedModel } from "askance/testing";
import { a, fits, reads } from "./fits.js";

type Finish = "stop" | "length" | "refusal" | "continue";
type Unrun = "rejected" | "dismissed" | "expired" | "superseded" | "cancelled";

const parts: A.Part[] = [
  { type: "text", text: "" },
  { type: "image", url: "" },
  { type: "image", data: "", mediaType: "" },
];
const content: A.Content = a<boolean>() ? "" : parts;
const providerData: A.ProviderData = { origin: "", value: a<A.Json>() };
const toolCalls: A.ToolCall[] = [{ id: "", name: "", arguments: "" }];
const outcome: A.Outcome = a<"ok" | "error" | "unknown" | Unrun>();
const messages: A.Message[] = [
  { role: "user", content } satisfies A.UserMessage,
  { role: "assistant", content: "", toolCalls, providerData } satisfies A.AssistantMessage,
  { role: "tool", toolCallId: "", name: "", content, outcome } satisfies A.ToolMessage,
];

const model: A.Model = async (request: A.ModelRequest, call: A.ModelCall): Promise<A.Reply> => {
  reads<{ instructions?: string; tools: readonly A.ModelTool[] }>()(request);
  reads<{ name: string; description: string; inputSchema: A.JsonSchema }>()(a<A.ModelTool>());
  for (const message of request.messages) {
    if (message.role === "user") fits<string | readonly A.Part[]>(message.content);
    else if (message.role === "tool") fits<{ toolCallId: string; name: string }>(message);
    else fits<string[]>([message.content, ...(message.toolCalls ?? []).map((c) => c.arguments)]);
  }
  reads<{ runId: string; signal: AbortSignal; context: unknown }>()(call);
  call.emit("");
  call.emit({ type: a<"text_delta" | "reasoning_delta">(), text: "" });
  call.emit({ type: "draft_dropped" });
  const calls: A.ReplyCall[] = [
    { id: "", name: "", arguments: a<string | object>() },
    { name: "" },
  ];
  return {
    text: "",
    toolCalls: calls,
    cutCalls: calls,
    usage: { input: 1, output: 1 },
    finish: a<Finish>(),
    refusal: "",
    providerData,
  };
};
fits<A.Model>(() => ({}));
fits<A.Awaitable<A.Reply>>(
  model({ messages, tools: [] }, { runId: "", signal: a<AbortSignal>(), context: 1, emit() {} }),
);

const retries = { maxRetries: 1, timeoutMs: 1 } satisfies A.RetryOptions;
const options = {
  ...retries,
  model: "",
  baseUrl: a<string | URL>(),
  apiKey: async (call) => call.runId ?? a<null | undefined>(),
  headers: a<Headers | Record<string, string | null | undefined>>(),
  body: { anything: a<unknown>() },
} satisfies A.ProviderOptions;
const sdkModel: A.AiSdkModel = {
  specificationVersion: a<"v2" | "v3" | "v4">(),
  provider: "",
  modelId: "",
  doStream: async () => ({ stream: new ReadableStream() }),
};
fits<A.ProviderModel[]>([
  ...[A.openaiChat({ model: "", apiKey: "" }), A.openaiChat(options), A.anthropic({ model: "" })],
  A.anthropic({ ...options, maxTokens: 1 } satisfies A.AnthropicOptions),
  A.fromAiSdk(sdkModel),
  A.fromAiSdk(sdkModel, { ...retries, settings: {} } satisfies A.AiSdkOptions),
]);
fits<A.Model>(a<A.ProviderModel>());
reads<{
  text: string;
  toolCalls: readonly A.ToolCall[];
  cutCalls?: readonly A.ToolCall[];
  usage: A.Usage;
  finish: Finish;
}>()((await a<A.ProviderModel>()({ messages })) satisfies A.ProviderReply);

const steps: Step[] = ["", { text: "" }, new Error(), model];
const scripted: ScriptedModel = scriptedModel((a<boolean>() ? steps : model) satisfies Script);
fits<[A.Model, readonly A.ModelRequest[]]>([scripted, scripted.requests]);
