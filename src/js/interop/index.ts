// askance/interop: the tools and saved conversations of other libraries, none of which it imports.
export { fromAiSdkMessages } from "./ai-sdk-messages.js";
export { type AiSdkToolsOptions, fromAiSdkTools } from "./ai-sdk-tools.js";
export { fromAnthropicMessages } from "./anthropic-messages.js";
export type { ConvertedHistory } from "./history.js";
export { fromOpenAiMessages } from "./openai-messages.js";
export { toUIMessages, type UIMessage } from "./ui-messages.js";
