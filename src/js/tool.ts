// Tools, and what their code may return or throw.
import { copyOptions } from "./options.js";
import type { Json, JsonSchema } from "./types/json.js";
import type { Part } from "./types/model.js";
import type { Expiry, StandardSchema, Tool, ToolDefinition } from "./types/tool.js";

/** On a tool that has no code of its own: the machine's name for what it does. */
export const ACTION = Symbol.for("askance.action");
/** On a sub-agent's tool: that agent's configuration. */
export const AGENT = Symbol.for("askance.agent");
/** On an agent: makes the same agent for another owner, without checking it again. */
export const FOR_OWNER = Symbol.for("askance.forOwner");
/** On an agent: gives it as a run's owner may have it. See src/js/agent/owner-view.ts. */
export const OWNER_VIEW = Symbol.for("askance.ownerView");
/** On an agent: `(runId, requestId, person)` gives the inbox item, if they are one of its approvers. */
export const INBOX_ITEM = Symbol.for("askance.inboxItem");
/** On an agent's `telemetry`: its hook. See src/js/runtime/tracing.ts. */
export const TRACE_DRIVE = Symbol.for("askance.traceDrive");
/** On an agent whose store only lists runs: see src/js/agent/over-index.ts. */
export const OVER_INDEX = Symbol.for("askance.overIndex");
/** On a value from a tool's code that is more than a plain result: how the call ended. */
export const COMPLETION = Symbol.for("askance.completion");

/** Defines a tool. With a Zod schema as `input`, the type of `args` follows from it. */
// biome-ignore lint/suspicious/noExplicitAny: a plain JSON Schema carries no type
export function tool<Args = any>(options: ToolDefinition<Args>): Tool {
  return Object.freeze(copyOptions("tool", options)) as unknown as Tool;
}

export interface AskOptions {
  readonly name?: string;
  /** Replaces what the model is told about the tool. */
  readonly description?: string;
  readonly expiry?: Expiry;
  /** Unless it gives `true`, the tool is not shown and asks nobody. */
  readonly enabled?: ToolDefinition<unknown>["enabled"];
}

const asking = (name: string, action: Json, options: AskOptions): Tool =>
  tool({ ...options, name: options?.name ?? name, ...{ [ACTION]: action } });

/** Lets the model ask multiple-choice questions. `allowFreeText` is on by default. */
export function askUserQuestion(
  options: AskOptions & { readonly allowFreeText?: boolean } = {},
): Tool {
  const { allowFreeText = true, ...rest } = options ?? {};
  return asking("ask_user_question", { ask_user_question: { allowFreeText } }, rest);
}

/** Lets the model ask for fields that it names itself. */
export function getUserInput(options: AskOptions = {}): Tool {
  return asking("get_user_input", "get_user_input", options);
}

/** Lets the model ask an open question, for prose or for JSON that fits a schema. */
export function askUser(options: AskOptions = {}): Tool {
  return asking("ask_user", "ask_user", options);
}

/** For `execute` to return. */
export interface ToolReturn {
  readonly [COMPLETION]: object;
}

export interface InputNeeded {
  readonly message: string;
  /** What the answer must fit. Default: prose. */
  readonly schema?: JsonSchema | undefined;
  /** Plain JSON. It is saved, and comes back in `ctx.resumed.state`. */
  readonly state?: unknown;
  /** Call the tool again on a refusal too: with an `input` of `null`, or with `dismissed`. */
  readonly declinable?: boolean | undefined;
}

/**
 * Return this from `execute` to pause. It is called again with the answer in `ctx.resumed`.
 * Of a schema such as Zod's only the JSON Schema is saved, so its refinements do not apply.
 */
export function needsInput(
  needed: InputNeeded | (Omit<InputNeeded, "schema"> & { readonly schema: StandardSchema }),
): ToolReturn {
  return { [COMPLETION]: { needsInput: needed } };
}

/** Return this from `execute` to give the model images and files as well as text. */
export function toolContent(parts: readonly Part[]): ToolReturn {
  return { [COMPLETION]: { result: parts } };
}

/** Throw this from `execute` when the tool cannot tell what it did, as after a timeout. */
export class UnknownOutcome extends Error {
  override readonly name = "UnknownOutcome";

  constructor(message = "The tool could not tell whether it worked.", options?: ErrorOptions) {
    super(message, options);
    Object.defineProperty(this, COMPLETION, { value: { unknown: String(message) } });
  }
}
