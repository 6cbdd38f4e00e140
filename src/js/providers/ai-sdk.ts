import { AskanceError, messageOf } from "../error.js";
import { wasm } from "../wasm/index.js";
import { guarded } from "../wasm/trap.js";
import { shapeFiles } from "./ai-sdk-files.js";
import { labelled, type ProviderModel, providerModel, type RetryOptions } from "./call.js";

/** A language model of the Vercel AI SDK. Only the parts that `fromAiSdk` uses are listed. */
export interface AiSdkModel {
  readonly specificationVersion: "v2" | "v3" | "v4";
  readonly provider: string;
  readonly modelId: string;
  doStream(options: never): PromiseLike<{ readonly stream: ReadableStream<unknown> }>;
}

/** The options of `fromAiSdk`. */
export interface AiSdkOptions extends RetryOptions {
  /** The SDK's call options, such as `temperature`, `maxOutputTokens` and `providerOptions`. */
  readonly settings?: Readonly<Record<string, unknown>> | undefined;
  /**
   * Called with each of the provider's warnings. Default: `console.warn`, once for each warning.
   */
  readonly onWarning?: ((warning: Readonly<Record<string, unknown>>) => void) | undefined;
}

type Loose = Record<string, unknown>;
type Warn = (warning: Loose) => void;

const VERSIONS: readonly unknown[] = ["v2", "v3", "v4"];

/**
 * Creates a model from any provider of the Vercel AI SDK, version 5, 6 or 7.
 *
 * @example
 * import { anthropic } from "@ai-sdk/anthropic";
 *
 * const model = fromAiSdk(anthropic("claude-sonnet-5-6"), { settings: { temperature: 0 } });
 * @throws {AskanceError} `invalid_config` if `model` is not a language model of specification v2,
 * v3 or v4.
 */
export function fromAiSdk(model: AiSdkModel, options: AiSdkOptions = {}): ProviderModel {
  if (!VERSIONS.includes(model?.specificationVersion) || typeof model.doStream !== "function") {
    const wanted = "a language model of specification v2, v3 or v4, such as openai(modelId)";
    throw new AskanceError("invalid_config", `fromAiSdk takes ${wanted}.`);
  }
  const { onWarning = warnOnce(model), ...rest } = options ?? {};
  if (typeof onWarning !== "function") {
    throw new AskanceError("invalid_config", "onWarning must be a function.");
  }
  const ask = providerModel(
    "ai-sdk",
    async () => ({ ...rest, model: model.modelId || "unnamed", provider: model.provider }),
    (body, signal) => respond(model, body, signal, onWarning),
  );
  const redacting: ProviderModel = async (request, call) => {
    try {
      return await ask(request, call);
    } catch (thrown) {
      if (!(thrown instanceof AskanceError) || thrown === call?.signal?.reason) throw thrown;
      const headers = JSON.stringify(await credentialsOf(model, rest));
      const { redact } = await wasm();
      throw new AskanceError(
        thrown.code,
        guarded(() => redact(thrown.message, headers)),
      );
    }
  };
  // The SDK's name has the API after the vendor, as in "anthropic.messages".
  return labelled(redacting, model.provider?.replace(/\..*/, ""), model.modelId);
}

function warnOnce({ provider, modelId }: AiSdkModel): Warn {
  const told = new Set<string>();
  return (warning) => {
    const words = `${provider} ${modelId} warns: ${JSON.stringify(warning)}`;
    if (!told.has(words)) console.warn(words);
    told.add(words);
  };
}

function passOn({ warnings }: Loose, onWarning: Warn): void {
  for (const warning of Array.isArray(warnings) ? warnings : []) {
    // A listener's fault is no reason to pay for the reply again.
    (async () => onWarning(warning))().catch(() => {});
  }
}

/** Has the model answer as a server would, so that retries, limits and errors work the same. */
async function respond(
  model: AiSdkModel,
  body: string,
  signal: AbortSignal,
  onWarning: Warn,
): Promise<Response> {
  let parts: ReadableStreamDefaultReader<unknown>;
  try {
    const options = JSON.parse(body);
    await shapeFiles(options.prompt, model);
    parts = (await model.doStream({ ...options, abortSignal: signal } as never)).stream.getReader();
  } catch (thrown) {
    return refusedWith(thrown);
  }
  const encoder = new TextEncoder();
  return new Response(
    new ReadableStream({
      async pull(controller) {
        const { done, value } = await parts.read();
        if (done) return controller.close();
        passOn(value as Loose, onWarning);
        controller.enqueue(encoder.encode(event(value as Loose)));
      },
      cancel: () => parts.cancel(),
    }),
  );
}

function refusedWith(thrown: unknown): Response {
  const { statusCode, responseBody, responseHeaders, isRetryable } = Object(thrown);
  if (statusCode >= 400 && statusCode < 600) {
    const init = { status: statusCode, headers: responseHeaders ?? {} };
    return new Response(responseBody || messageOf(thrown), init);
  }
  // The runtime's own words would quote the value.
  if (thrown instanceof TypeError && /header/i.test(thrown.message)) {
    const reason = "The model's key, or another header, holds a line break or the like.";
    return new Response(reason, { status: 401 });
  }
  // The connection failed, before the response or within it.
  if (isRetryable || statusCode === 200) throw thrown;
  const error = { isRetryable: false, ...describe(thrown) };
  return new Response(event({ type: "error", error }));
}

function event(part: Loose): string {
  // Generated files are large, and not part of a reply.
  if (part.type === "ping" || String(part.type).endsWith("file")) return ":\n";
  const plain = part.type === "error" ? { type: "error", error: describe(part.error) } : part;
  return `data: ${JSON.stringify(plain)}\n\n`;
}

/** An error's telling fields. The others may hold the whole request. */
function describe(thrown: unknown): Loose {
  const { name, type, code, statusCode, isRetryable } = Object(thrown);
  const status = name === "AI_LoadAPIKeyError" ? 401 : statusCode;
  const fields = { message: messageOf(thrown), type, code, statusCode: status };
  return isRetryable === undefined ? fields : { ...fields, isRetryable };
}

/** The specification does not expose the key, but Vercel's own providers keep it here. */
async function credentialsOf(model: AiSdkModel, { settings }: AiSdkOptions): Promise<object> {
  const found = { ...Object(settings?.headers) };
  const { headers, url } = Object((model as { config?: unknown }).config);
  try {
    Object.assign(found, await (typeof headers === "function" ? headers() : headers));
    for (const [name, value] of new URL(url({ path: "" })).searchParams) found[`?${name}`] = value;
  } catch {
    // What was found is all there is to hide.
  }
  return found;
}
