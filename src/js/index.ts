export { createAgent } from "./agent/index.js";
export { approve, dismiss, reject, respond } from "./answers.js";
export { AskanceError, type ErrorCode, type ErrorDetails } from "./error.js";
export { type AiSdkModel, type AiSdkOptions, fromAiSdk } from "./providers/ai-sdk.js";
export type { ProviderModel, ProviderReply, RetryOptions } from "./providers/call.js";
export {
  type AnthropicOptions,
  anthropic,
  openaiChat,
  openaiResponses,
  type ProviderOptions,
} from "./providers/http.js";
export { closureStore, type StoreClosures } from "./stores/closure.js";
export { indexedDbStore } from "./stores/indexed-db/index.js";
export { memoryStore } from "./stores/memory.js";
export {
  type AskOptions,
  askUser,
  askUserQuestion,
  getUserInput,
  type InputNeeded,
  needsInput,
  type ToolReturn,
  tool,
  toolContent,
  UnknownOutcome,
} from "./tool.js";
export type * from "./types/agent.js";
export type * from "./types/json.js";
export type * from "./types/model.js";
export type * from "./types/request.js";
export type * from "./types/run.js";
export type * from "./types/store.js";
export type * from "./types/team.js";
export type * from "./types/tool.js";
