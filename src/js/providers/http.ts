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

/** The options of `openaiResponses` and `openaiChat`. `anthropic` takes them too. */
export interface ProviderOptions extends RetryOptions {
  /** The provider's name for the model. */
  readonly model: string;
  /** The address of the API, for a proxy or a compatible server. Default: the vendor's own. */
  readonly baseUrl?: string | URL | undefined;
  /**
   * The API key, or a function that returns it for each call and can read the run's `context`.
   * Default: none. No environment variable is read.
   */
  readonly apiKey?:
    | string
    | ((call: Partial<ModelCall>) => Awaitable<string | null | undefined>)
    | undefined;
  /** Extra HTTP headers. Set a header to `null` to remove it. */
  readonly headers?: Readonly<Record<string, string | null | undefined>> | Headers | undefined;
  /**
   * Extra fields for the request body, such as `temperature`. Set a field to `null` to remove it.
   * Any `tools` here are added to the agent's tools.
   */
  readonly body?: Readonly<Record<string, unknown>> | undefined;
}

/** The options of `anthropic`. */
export interface AnthropicOptions extends ProviderOptions {
  /** The most tokens in one reply. Default 32,000, plus any `thinking.budget_tokens` in `body`. */
  readonly maxTokens?: number | undefined;
  /** Turns on prompt caching, so that the next request costs less. Default `false`. */
  readonly cache?: boolean | undefined;
}

/**
 * Creates a model that calls OpenAI's Responses API. It asks OpenAI not to store the responses,
 * because the run holds the whole conversation.
 *
 * @example
 * const model = openaiResponses({ model: "gpt-6.2-sol", apiKey: process.env.OPENAI_API_KEY });
 * @throws {AskanceError} Only when you call the model yourself, with a code such as
 * `authentication`, `rate_limit` or `network`. Inside a run, that code goes to `run.error`.
 */
export function openaiResponses(options: ProviderOptions): ProviderModel {
  return httpModel("openai-responses", options);
}

/**
 * Creates a model that calls OpenAI's Chat Completions API, or any compatible server.
 *
 * @example
 * const model = openaiChat({ model: "qwen3", baseUrl: "http://localhost:11434/v1" });
 * @throws {AskanceError} Only when you call the model yourself, with a code such as
 * `authentication`, `rate_limit` or `network`. Inside a run, that code goes to `run.error`.
 */
export function openaiChat(options: ProviderOptions): ProviderModel {
  return httpModel("openai-chat", options);
}

/**
 * Creates a model that calls Anthropic's Messages API.
 *
 * @example
 * const model = anthropic({ model: "claude-sonnet-5-6", apiKey: process.env.ANTHROPIC_API_KEY });
 * @throws {AskanceError} Only when you call the model yourself, with a code such as
 * `authentication`, `rate_limit` or `network`. Inside a run, that code goes to `run.error`.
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
