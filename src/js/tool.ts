// Tools, and what their code may return or throw.

import type { Json, JsonSchema } from "./types/json.js";
import type { Part } from "./types/model.js";
import type { Expiry, StandardSchema, Tool, ToolDefinition } from "./types/tool.js";
import { copyOptions } from "./util/options.js";
import { ACTION, COMPLETION } from "./util/symbols.js";

/**
 * Defines a tool that the model can call. If `input` is a Zod schema, it also types `args`.
 *
 * @example
 * import { z } from "zod";
 *
 * const refund = tool({
 *   name: "refund",
 *   description: "Refund an order.",
 *   input: z.object({ amount: z.number() }),
 *   requiresConfirmation: ({ amount }) => amount > 100,
 *   execute: ({ amount }, ctx) => pay(amount, ctx.idempotencyKey),
 * });
 * @throws {AskanceError} `invalid_config` if `options` is not a plain object. If an option is wrong
 * or unknown, the agent's methods reject with that code.
 */
// biome-ignore lint/suspicious/noExplicitAny: a plain JSON Schema carries no type
export function tool<Args = any>(options: ToolDefinition<Args>): Tool {
  return Object.freeze(copyOptions("tool", options)) as unknown as Tool;
}

/** The options of `askUser`, `askUserQuestion` and `getUserInput`. */
export interface AskOptions {
  /** The tool's name. Default: `ask_user`, `ask_user_question` or `get_user_input`. */
  readonly name?: string;
  /** Replaces the built-in description that the model reads. */
  readonly description?: string;
  /** A deadline for this tool's requests. Default: the agent's `expiry`. */
  readonly expiry?: Expiry;
  /** Decides whether this run has the tool. Unless it returns `true`, the tool is hidden. */
  readonly enabled?: ToolDefinition<unknown>["enabled"];
}

const asking = (name: string, action: Json, options: AskOptions): Tool =>
  tool({ ...options, name: options?.name ?? name, ...{ [ACTION]: action } });

/**
 * Creates a tool that lets the model ask multiple-choice questions. The run pauses with a
 * `question` request. The person may also type their own answer, unless `allowFreeText` is `false`.
 *
 * @example
 * createAgent({ model, tools: [askUserQuestion({ allowFreeText: false })] });
 */
export function askUserQuestion(
  options: AskOptions & { readonly allowFreeText?: boolean } = {},
): Tool {
  const { allowFreeText = true, ...rest } = options ?? {};
  return asking("ask_user_question", { ask_user_question: { allowFreeText } }, rest);
}

/**
 * Creates a tool that lets the model ask a person to fill in fields of the model's choosing. The
 * run pauses with a `user_input` request.
 */
export function getUserInput(options: AskOptions = {}): Tool {
  return asking("get_user_input", "get_user_input", options);
}

/**
 * Creates a tool that lets the model ask an open question. The run pauses with a `provide_input`
 * request. The answer is text, or JSON if the model sent a schema.
 */
export function askUser(options: AskOptions = {}): Tool {
  return asking("ask_user", "ask_user", options);
}

/** What `needsInput` and `toolContent` return. Return it from a tool's `execute`. */
export interface ToolReturn {
  readonly [COMPLETION]: object;
}

/** The argument of `needsInput`: what to ask the person. */
export interface InputNeeded {
  /** The question to show the person. */
  readonly message: string;
  /** The JSON Schema that the answer must fit. Default: the answer is text. */
  readonly schema?: JsonSchema | undefined;
  /** JSON to save until the answer comes. The tool gets it back as `ctx.resumed.state`. */
  readonly state?: unknown;
  /**
   * Also calls the tool again if the person declines, so that it can clean up. `ctx.resumed` then
   * has `dismissed: true`, or an `input` of `null`. Default `false`.
   */
  readonly declinable?: boolean | undefined;
}

/**
 * Pauses a tool to ask a person something. Return the result from `execute`. After the answer,
 * `execute` is called again from the top, with the answer in `ctx.resumed.input`.
 *
 * If `schema` is a Zod schema, only its JSON Schema is saved, so its refinements do not apply.
 *
 * @example
 * tool({
 *   name: "book",
 *   execute: (_args, { resumed }) =>
 *     resumed ? `Booked ${resumed.input}.` : needsInput({ message: "Which seat?" }),
 * });
 */
export function needsInput(
  needed: InputNeeded | (Omit<InputNeeded, "schema"> & { readonly schema: StandardSchema }),
): ToolReturn {
  return { [COMPLETION]: { needsInput: needed } };
}

/**
 * Builds a tool result that has images or files as well as text. Return it from `execute`.
 *
 * @example
 * const execute = () => toolContent([{ type: "image", url: "https://example.com/chart.png" }]);
 */
export function toolContent(parts: readonly Part[]): ToolReturn {
  return { [COMPLETION]: { result: parts } };
}

/**
 * Throw this from `execute` when the tool cannot tell whether it worked, as after a timeout. The
 * run pauses with an `unknown_outcome` request, which asks a person what happened. An `idempotent`
 * tool is retried first.
 */
export class UnknownOutcome extends Error {
  override readonly name = "UnknownOutcome";

  constructor(message = "The tool could not tell whether it worked.", options?: ErrorOptions) {
    super(message, options);
    Object.defineProperty(this, COMPLETION, { value: { unknown: String(message) } });
  }
}
