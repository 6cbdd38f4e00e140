import type { Awaitable, Json, JsonSchema } from "./json.js";

export type Part =
  | { readonly type: "text"; readonly text: string }
  | { readonly type: "image"; readonly url: string }
  | { readonly type: "image"; readonly data: string; readonly mediaType: string }
  | FilePart;

/** A PDF, say. `data` is Base64. */
export type FilePart = {
  readonly type: "file";
  readonly mediaType: string;
  readonly name?: string;
} & ({ readonly data: string } | { readonly url: string });

export type Content = string | readonly Part[];

/** What became of a tool call. More may be added. */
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

export interface ToolCall {
  readonly id: string;
  readonly name: string;
  /** JSON text, exactly as the model wrote it. It may be broken. */
  readonly arguments: string;
}

/** Reasoning, signatures and the like. It returns untouched, and only to its origin. */
export interface ProviderData {
  readonly origin: string;
  readonly value: Json;
}

export interface UserMessage {
  readonly role: "user";
  readonly content: Content;
}

export interface AssistantMessage {
  readonly role: "assistant";
  readonly content: string;
  readonly toolCalls?: readonly ToolCall[];
  readonly providerData?: ProviderData;
}

export interface ToolMessage {
  readonly role: "tool";
  readonly toolCallId: string;
  readonly name: string;
  readonly content: Content;
  readonly outcome: Outcome;
  /** The id of the earlier call, whose outcome was `pending`, that this is the real result of. */
  readonly resultOf?: string;
}

export type Message = UserMessage | AssistantMessage | ToolMessage;

export interface Usage {
  readonly input: number;
  readonly output: number;
  /** Of `input`: tokens that came from the provider's cache. Like the next two, absent if zero. */
  readonly cacheRead?: number;
  /** Of `input`: tokens that went into that cache. */
  readonly cacheWrite?: number;
  /** Of `output`: tokens of reasoning. */
  readonly reasoning?: number;
}

/** A tool, as the model sees it. */
export interface ModelTool {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: JsonSchema;
}

export interface ModelRequest {
  readonly instructions?: string;
  readonly messages: readonly Message[];
  readonly tools: readonly ModelTool[];
  /** What the final reply must fit, if the agent has `output`. The instructions say so too. */
  readonly output?: JsonSchema;
}

/** A piece of a reply in the making. `draft_dropped` takes back all that came before it. */
export type Delta =
  | { readonly type: "text_delta" | "reasoning_delta"; readonly text: string }
  | { readonly type: "draft_dropped" };

export interface ModelCall {
  readonly runId: string;
  readonly signal: AbortSignal;
  readonly context: unknown;
  /** Streams part of the reply to listeners. A string is a `text_delta`. */
  emit(delta: Delta | string): void;
}

export interface ReplyCall {
  readonly id?: string;
  readonly name: string;
  readonly arguments?: string | object;
}

export interface Reply {
  readonly text?: string;
  readonly toolCalls?: readonly ReplyCall[];
  /** Calls that the token limit cut short. They never run; the model is told so. */
  readonly cutCalls?: readonly ReplyCall[];
  readonly usage?: Usage;
  /** The model that wrote it, as the provider names it. */
  readonly model?: string;
  readonly finish?: "stop" | "length" | "refusal" | "continue";
  /** Of a refusal: its words, where the provider gives them apart from the text. */
  readonly refusal?: string;
  readonly providerData?: ProviderData;
}

/** If it throws, the run is `failed`, with the code of an `AskanceError` or else `model_failed`. */
export type Model = (request: ModelRequest, call: ModelCall) => Awaitable<Reply>;
