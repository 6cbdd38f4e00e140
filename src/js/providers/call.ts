import { AskanceError, messageOf } from "../error.js";
import type { ModelCall, ModelRequest, Reply, ToolCall, Usage } from "../types/model.js";
import { wasm } from "../wasm/index.js";
import { guarded } from "../wasm/trap.js";
import { HttpTransport, type Send } from "./transport.js";

/** The retry and timeout options that every built-in provider takes. */
export interface RetryOptions {
  /** How many times to retry a temporary failure, such as a 429 or a network error. Default 2. */
  readonly maxRetries?: number | undefined;
  /** How long the provider may stay silent, before its reply or during it. Default 600,000. */
  readonly timeoutMs?: number | undefined;
}

/** A built-in provider's reply, which always has `text`, `toolCalls`, `usage` and `finish`. */
export interface ProviderReply extends Reply {
  readonly text: string;
  readonly toolCalls: readonly ToolCall[];
  readonly cutCalls?: readonly ToolCall[];
  readonly usage: Usage;
  readonly finish: NonNullable<Reply["finish"]>;
}

/**
 * What the built-in providers return. Pass it to `createAgent` as `model`, or call it yourself.
 *
 * If it fails inside a run, the run is `failed`, with the code in `run.error`. If you call it
 * yourself, it rejects with an `AskanceError`. The codes include `authentication`, `rate_limit`,
 * `context_overflow`, `network`, `model_failed`, and `invalid_config` for a wrong option.
 */
export type ProviderModel = (
  request: Omit<ModelRequest, "tools"> & Partial<Pick<ModelRequest, "tools">>,
  call?: Partial<ModelCall>,
) => Promise<ProviderReply>;

export type Api = "openai-chat" | "openai-responses" | "anthropic" | "ai-sdk";

/** A model whose requests the wasm writes and whose responses it reads. */
export function providerModel(
  api: Api,
  options: (call: Partial<ModelCall>) => Promise<object>,
  send: Send,
): ProviderModel {
  return (request, call = {}) => {
    const transport = new HttpTransport(call, send);
    return transport.during(async () => {
      const { callModel } = await wasm();
      // Waiting through the transport lets an abort end the wait for a key.
      const resolved = options(call);
      await transport.race(Promise.allSettled([resolved]));
      const texts = [json("options", checkable(await resolved)), json("request", request)] as const;
      const result = JSON.parse(await guarded(() => callModel(api, ...texts, transport)));
      if (result.code) throw new AskanceError(result.code, result.message);
      return result;
    });
  };
}

/** Gives a model the names that its spans get. See src/js/otel/model.ts. */
export function labelled(model: ProviderModel, provider: string, modelId: string): ProviderModel {
  return Object.assign(model, { provider, modelId });
}

/** JSON would silently drop a function, and turn `Infinity` and `NaN` into the default. */
function checkable(options: object): object {
  const entries = Object.entries(options).map(([name, value]) => {
    if (value === Infinity) return [name, Number.MAX_SAFE_INTEGER];
    return [name, typeof value === "function" || Number.isNaN(value) ? false : value];
  });
  return Object.fromEntries(entries);
}

function json(what: string, value: unknown): string {
  try {
    return JSON.stringify(value ?? null);
  } catch (cause) {
    throw new AskanceError("invalid_config", `${what} must be JSON: ${messageOf(cause)}`);
  }
}
