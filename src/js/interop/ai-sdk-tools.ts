// The AI SDK's tools, as tools of an agent.

import { messageOf } from "../error.js";
import { tool, toolContent } from "../tool.js";
import type { Gate, Tool, ToolContext } from "../types/tool.js";
import { invalidConfig } from "../util/options.js";
import { isObject } from "../util/plain.js";
import { readOutput, readPart } from "./ai-sdk-parts.js";
import { type Foreign, textOf } from "./parts.js";

/** The options of `fromAiSdkTools`. */
export interface AiSdkToolsOptions {
  /**
   * Which calls need approval, as in the `toolApproval` option of the SDK's `generateText`: a
   * function, or a setting for each tool. Default: each tool's own `needsApproval`.
   */
  readonly toolApproval?:
    | ApprovalFunction
    | Readonly<Record<string, ApprovalFunction | string | object | null | undefined>>;
}

// biome-ignore lint/suspicious/noExplicitAny: the SDK types its arguments from the tools
type ApprovalFunction = (...args: any[]) => unknown;

/** The SDK's verdict on a call. */
type ApprovalCheck = (
  input: unknown,
  ctx: ToolContext,
) => Promise<{ type: unknown; reason?: unknown }>;

const NOT_CHECKED = "The call did not run, because toolApproval failed";
const NOT_SHAPED = "The tool ran, but its toModelOutput failed";

/** The model must learn whether the call had its effect. */
const failing = (what: string) => (cause: unknown) => {
  throw new Error(`${what}: ${messageOf(cause)}`, { cause });
};

const UNASKED: readonly unknown[] = ["not-applicable", "approved"];

/**
 * Converts a tool set of the Vercel AI SDK into an agent's `tools`. Schemas, approval settings and
 * generators carry over.
 *
 * @example
 * const tools = fromAiSdkTools(sdkTools, { toolApproval: { pay: "user-approval" } });
 * const agent = createAgent({ model, tools });
 * @throws {AskanceError} `invalid_config` if a tool has no `inputSchema` or is a provider's own
 * tool, or `toolApproval` names an unknown tool.
 */
export function fromAiSdkTools(
  tools: Readonly<Record<string, object>>,
  options: AiSdkToolsOptions = {},
): Tool[] {
  if (!isObject(tools)) refuse("it takes an object with a tool under each name");
  const { toolApproval, ...others } = options;
  // A misspelling in either place would leave a tool without its gate.
  for (const name of Object.keys(others)) refuse(`it has no option "${name}"`);
  if (toolApproval !== undefined && typeof toolApproval !== "function") {
    if (!isObject(toolApproval)) refuse("toolApproval must be a function or an object");
    const stray = Object.keys(toolApproval).find((name) => !Object.hasOwn(tools, name));
    if (stray !== undefined) refuse(`toolApproval names "${stray}", which is not among the tools`);
  }
  return Object.entries(tools).map(([name, source]) =>
    toolFrom(name, source, approvalOf(name, tools, toolApproval)),
  );
}

function toolFrom(name: string, source: Foreign, approval: ApprovalCheck | undefined): Tool {
  const { type, description, inputSchema, needsApproval, execute } = Object(source) as Foreign;
  if (/^provider/.test(type)) refuse(`"${name}" is a provider's own tool`);
  if (!inputSchema) refuse(`"${name}" has no inputSchema`);
  if (typeof description === "function") refuse(`the description of "${name}" must be a string`);
  const isLazy = typeof inputSchema === "function" && !("~standard" in inputSchema);

  async function gate(input: unknown, ctx: ToolContext): Promise<Gate> {
    if (!approval) return Boolean(await source.needsApproval(input, optionsOf(ctx)));
    const { type, reason } = await approval(input, ctx);
    // Nobody is asked about a call that `execute` will refuse.
    if (UNASKED.includes(type) || (type === "denied" && execute)) return false;
    return typeof reason === "string" ? { message: reason } : true;
  }

  async function* run(input: unknown, ctx: ToolContext) {
    if (approval) checkApproved(await approval(input, ctx).catch(failing(NOT_CHECKED)), ctx);
    const returned = await source.execute(input, optionsOf(ctx));
    const isStream = Symbol.asyncIterator in Object(returned);
    let output = isStream ? undefined : returned;
    if (isStream) for await (output of returned) yield output;
    if (source.toModelOutput) return modelOutputOf(source, input, output, ctx);
    return isStream ? undefined : output;
  }

  return tool({
    name,
    ...(description && { description }),
    input: isLazy ? inputSchema() : inputSchema,
    requiresConfirmation: approval || typeof needsApproval === "function" ? gate : !!needsApproval,
    ...(execute && { execute: run }),
  });
}

/** As in the SDK, a setting in `toolApproval` takes the place of the tool's `needsApproval`. */
function approvalOf(
  name: string,
  tools: object,
  toolApproval: AiSdkToolsOptions["toolApproval"],
): ApprovalCheck | undefined {
  const setting = new Map(Object.entries(toolApproval ?? {})).get(name) ?? undefined;
  if (typeof toolApproval !== "function" && setting === undefined) return undefined;

  function ask(input: unknown, ctx: ToolContext): unknown {
    const { callId: toolCallId, context } = ctx;
    if (typeof toolApproval === "function") {
      const toolCall = { type: "tool-call", toolCallId, toolName: name, input };
      return toolApproval(withoutMessages({ toolCall, tools, runtimeContext: context }));
    }
    const given = withoutMessages({ toolCallId, toolContext: context, runtimeContext: context });
    return typeof setting === "function" ? setting(input, given) : setting;
  }
  return async (input, ctx) => {
    const status = (await ask(input, ctx)) ?? "not-applicable";
    return isObject(status) ? { type: status.type, reason: status.reason } : { type: status };
  };
}

function checkApproved(
  { type, reason }: Awaited<ReturnType<ApprovalCheck>>,
  ctx: ToolContext,
): void {
  if (UNASKED.includes(type) || (type !== "denied" && ctx.approval)) return;
  throw new Error(`The call was denied, and did not run. ${reason ?? ""}`.trim());
}

async function modelOutputOf(source: Foreign, input: unknown, output: unknown, ctx: ToolContext) {
  const shape = async () => source.toModelOutput({ toolCallId: ctx.callId, input, output });
  const shaped = await shape().catch(failing(NOT_SHAPED));
  const [outcome, parts] = readOutput(shaped, (content) =>
    (content as Foreign[]).flatMap(
      (part) => readPart(part) ?? textOf(`(a part of type ${part.type} was left out)`),
    ),
  );
  if (shaped?.type === "content") return toolContent(parts);
  const text = parts.map((part) => ("text" in part ? part.text : "")).join("");
  if (outcome !== "ok") throw new Error(text);
  return text;
}

const optionsOf = ({ callId, signal, context }: ToolContext) =>
  withoutMessages({
    toolCallId: callId,
    abortSignal: signal,
    context,
    experimental_context: context,
  });

/** An empty list would let a check of the conversation pass for the wrong reason. */
const withoutMessages = (options: object) =>
  Object.defineProperty(options, "messages", {
    get() {
      throw new Error("A tool from fromAiSdkTools is not given the conversation's messages.");
    },
  });

function refuse(reason: string): never {
  throw invalidConfig(`fromAiSdkTools: ${reason}`);
}
