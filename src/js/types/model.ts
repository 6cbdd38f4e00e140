import type { Awaitable, Json, JsonSchema } from "./json.js";

/** One piece of a message: text, an image or a file. `data` is Base64. */
export type Part =
  | { readonly type: "text"; readonly text: string }
  | { readonly type: "image"; readonly url: string }
  | { readonly type: "image"; readonly data: string; readonly mediaType: string }
  | FilePart;

/** A file in a message, such as a PDF. It has either Base64 `data` or a `url`. */
export type FilePart = {
  readonly type: "file";
  readonly mediaType: string;
  readonly name?: string;
} & ({ readonly data: string } | { readonly url: string });

/** The content of a message: text, or a list of text, image and file parts. */
export type Content = string | readonly Part[];

/** How a tool call ended. More outcomes may be added. */
export type Outcome =
  | "ok"
  | "error"
  | "rejected"
  | "dismissed"
  | "expired"
  | "superseded"
  | "cancelled"
  | "unknown"
  | "denied"
  | "pending";

/** The model's call of a tool, as saved in an assistant message. */
export interface ToolCall {
  readonly id: string;
  readonly name: string;
  /** JSON text, exactly as the model wrote it. It may not be valid JSON. */
  readonly arguments: string;
}

/**
 * A provider's own data about a reply, such as reasoning and signatures. Askance saves it
 * unchanged, and sends it back only to the provider that `origin` names.
 */
export interface ProviderData {
  readonly origin: string;
  readonly value: Json;
}

/** A message from the user to the model. */
export interface UserMessage {
  readonly role: "user";
  readonly content: Content;
}

/** A reply from the model, with any tool calls that it made. */
export interface AssistantMessage {
  readonly role: "assistant";
  readonly content: string;
  readonly toolCalls?: readonly ToolCall[];
  readonly providerData?: ProviderData;
}

/** The result of a tool call, as the model reads it. */
export interface ToolMessage {
  readonly role: "tool";
  readonly toolCallId: string;
  readonly name: string;
  readonly content: Content;
  readonly outcome: Outcome;
  /** If this is the real result of a call that was `pending` under review: that call's id. */
  readonly resultOf?: string;
}

/** One message of a conversation, as listed in `run.messages`. Check `role` for its kind. */
export type Message = UserMessage | AssistantMessage | ToolMessage;

/** Token counts, for one model call or a whole run. An optional count is absent if it is zero. */
export interface Usage {
  readonly input: number;
  readonly output: number;
  /** How many of the `input` tokens were read from the provider's cache. */
  readonly cacheRead?: number;
  /** How many of the `input` tokens were written to the provider's cache. */
  readonly cacheWrite?: number;
  /** How many of the `output` tokens were reasoning. */
  readonly reasoning?: number;
}

/** A tool, as the model sees it. */
export interface ModelTool {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: JsonSchema;
}

/** The first argument of a model function: the prompt, the conversation and the tools. */
export interface ModelRequest {
  readonly instructions?: string;
  readonly messages: readonly Message[];
  readonly tools: readonly ModelTool[];
  /** What the final reply must fit, if the agent has `output`. The instructions say so too. */
  readonly output?: JsonSchema;
}

/** A streamed piece of the model's reply. `draft_dropped` means: discard the pieces so far. */
export type Delta =
  | { readonly type: "text_delta" | "reasoning_delta"; readonly text: string }
  | { readonly type: "draft_dropped" };

/** The second argument of a model function: the run's id and `context`, a signal, and `emit`. */
export interface ModelCall {
  readonly runId: string;
  readonly signal: AbortSignal;
  readonly context: unknown;
  /** Streams part of the reply to listeners. A string is a `text_delta`. */
  emit(delta: Delta | string): void;
}

/** A tool call in a model function's reply. `arguments` is an object or JSON text. */
export interface ReplyCall {
  readonly id?: string;
  readonly name: string;
  readonly arguments?: string | object;
}

/** What a model function returns. Every property is optional. */
export interface Reply {
  readonly text?: string;
  readonly toolCalls?: readonly ReplyCall[];
  /** Calls that the token limit cut short. They never run; the model is told so. */
  readonly cutCalls?: readonly ReplyCall[];
  readonly usage?: Usage;
  /** The name of the model that wrote the reply, as the provider reports it. */
  readonly model?: string;
  /** Why the reply ended. `"continue"` asks to be called again. Default `"stop"`. */
  readonly finish?: "stop" | "length" | "refusal" | "continue";
  /** The text of a refusal, if the provider returns it separately from `text`. */
  readonly refusal?: string;
  readonly providerData?: ProviderData;
}

/**
 * A function that calls an LLM. Use a built-in provider such as `anthropic`, or write your own. If
 * it throws, the run fails with the code of the `AskanceError`, or else with `model_failed`.
 *
 * @example
 * createAgent({ model: ({ messages }) => ({ text: `I have read ${messages.length} messages.` }) });
 */
export type Model = (request: ModelRequest, call: ModelCall) => Awaitable<Reply>;
