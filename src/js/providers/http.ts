import { AskanceError, messageOf } from "../error.js";
import type { Awaitable } from "../types/json.js";
import type { ModelCall } from "../types/model.js";
import {
  type Api,
  labelled,
  type ProviderModel,
  providerModel,
  type RetryOptions,
} from "./call.js";

export interface ProviderOptions extends RetryOptions {
  readonly model: string;
  /** Default: the vendor's own address. */
  readonly baseUrl?: string | URL | undefined;
  /** A function is asked at each call, and may read the run's `context`. */
  readonly apiKey?:
    | string
    | ((call: Partial<ModelCall>) => Awaitable<string | null | undefined>)
    | undefined;
  /** More headers. `null` removes one that would be sent. */
  readonly headers?: Readonly<Record<string, string | null | undefined>> | Headers | undefined;
  /** More request fields. `null` removes one that would be sent, and `tools` adds to the run's. */
  readonly body?: Readonly<Record<string, unknown>> | undefined;
}

export interface AnthropicOptions extends ProviderOptions {
  /** Default 32,000, plus any `thinking.budget_tokens` in `body`. */
  readonly maxTokens?: number | undefined;
  /** Has Anthropic cache each request, for the next to read at a lower price. Default false. */
  readonly cache?: boolean | undefined;
}

/**
 * A model behind OpenAI's Responses API. Nothing is stored there: the run holds all that it needs.
 *
 * @example openaiResponses({ model: "gpt-6.2-sol", apiKey: env.OPENAI_API_KEY })
 */
export function openaiResponses(options: ProviderOptions): ProviderModel {
  return httpModel("openai-responses", options);
}

/**
 * A model behind OpenAI's Chat Completions API, or any server that imitates it.
 *
 * @example openaiChat({ model: "qwen3", baseUrl: "http://localhost:11434/v1" })
 */
export function openaiChat(options: ProviderOptions): ProviderModel {
  return httpModel("openai-chat", options);
}

/**
 * A model behind Anthropic's Messages API.
 *
 * @example anthropic({ model: "claude-sonnet-5-6", apiKey: env.ANTHROPIC_API_KEY })
 */
export function anthropic(options: AnthropicOptions): ProviderModel {
  return httpModel("anthropic", options);
}

function httpModel(api: Exclude<Api, "ai-sdk">, options: ProviderOptions): ProviderModel {
  const model = providerModel(api, (call) => resolve(options, call), send);
  return labelled(model, api === "anthropic" ? "anthropic" : "openai", options?.model);
}

const send = (request: Request) => fetch(request);

const isPairs = (value: unknown): value is Iterable<[string, string]> =>
  typeof value === "object" && value !== null && Symbol.iterator in value;

async function resolve(options: ProviderOptions, call: Partial<ModelCall>): Promise<object> {
  const { apiKey, headers } = options ?? {};
  const plain = isPairs(headers) ? Object.fromEntries(headers) : headers;
  try {
    const key = typeof apiKey === "function" ? await apiKey(call) : apiKey;
    return { ...options, apiKey: key, headers: plain };
  } catch (cause) {
    throw new AskanceError("authentication", `apiKey failed: ${messageOf(cause)}`, { cause });
  }
}
