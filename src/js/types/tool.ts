import type { Awaitable, Json, JsonObject, JsonSchema } from "./json.js";
import type { Approvers, Reminder, Vote } from "./request.js";

/** The parts of Standard Schema and Standard JSON Schema that Askance uses. Zod 4 has both. */
export interface StandardSchema<Output = unknown> {
  readonly "~standard": {
    readonly validate: (value: unknown) => Awaitable<StandardResult<Output>>;
    readonly jsonSchema?: { readonly input: (options: { target: "draft-2020-12" }) => JsonSchema };
  };
}

export type StandardResult<Output> =
  | { readonly value: Output; readonly issues?: undefined }
  | { readonly issues: readonly StandardIssue[] };

export interface StandardIssue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

export interface Expiry {
  readonly afterMs: number;
  /** Tell the model that nobody answered and go on, or cancel the run. */
  readonly then: "continue" | "cancel";
}

/** What it takes for approvers to let a call run. */
export interface ReviewRule {
  readonly approvers: Approvers;
  /** How many of them must approve. Default 1. One rejection is always enough. */
  readonly quorum?: number | undefined;
  readonly message?: string | undefined;
  /** Plain JSON, shown to approvers and never to the run's owner. */
  readonly details?: unknown;
  readonly reminders?: readonly Reminder[] | undefined;
  /** Neither the agent's `expiry` nor the tool's applies to a review. */
  readonly expiry?: Expiry | undefined;
  /** Lets a requester vote. */
  readonly allowSelf?: boolean | undefined;
}

export interface Approval {
  readonly requestId: string;
  readonly answeredAt: number;
  readonly answeredBy?: string;
  readonly note?: string;
  /** The person changed the arguments. */
  readonly edited?: true;
  /** It was given for an earlier call, with `remember`. */
  readonly remembered?: true;
  /** Of a review: the approvals that made its quorum. */
  readonly votes?: readonly Vote[];
  /** What was shown with the request. Compare it with the world as it is now. */
  readonly details?: Json;
}

/**
 * Add `context` to this to type it for every agent and tool in your program.
 *
 * @example
 * declare module "askance" {
 *   interface Register { context: { db: Database } }
 * }
 */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be added to
export interface Register {}

/** The type of `context` in `Register`, or else `Otherwise`. */
// biome-ignore lint/suspicious/noExplicitAny: only the host knows what it passed
export type RegisteredContext<Otherwise = any> = Register extends { context: infer Context }
  ? Context
  : Otherwise;

/** What `instructions` and `enabled` are given. */
export interface RunInfo {
  readonly runId: string;
  /** The run's. Unlike `context`, it is the same whoever drives the run. */
  readonly owner: string | undefined;
  readonly metadata: JsonObject | undefined;
  /** The `context` option of the call that drives the run. Never saved. */
  readonly context: RegisteredContext;
}

export interface ToolContext {
  readonly runId: string;
  /** The run's. Unlike `context`, it is the same whoever drives the run. */
  readonly owner?: string;
  readonly callId: string;
  /** The same across retries and restores of this call, and unique to it. */
  readonly idempotencyKey: string;
  readonly approval?: Approval;
  /** Set when the tool is called again after returning `needsInput`. */
  readonly resumed?: {
    readonly input?: Json;
    readonly state?: Json;
    readonly dismissed?: true;
    /** It was resumed like this before, with an unknown outcome, and a person chose to retry. */
    readonly retried?: true;
  };
  readonly signal: AbortSignal;
  /** The `context` option of the call that drives the run. Never saved. */
  readonly context: RegisteredContext;
  readonly metadata?: JsonObject;
}

/** What `execute` is given. */
export interface ExecuteContext extends ToolContext {
  /**
   * Tells the run's listeners how far the call has come: up to 1 MB of JSON. It is not saved, the
   * model never reads it, and it never throws.
   *
   * @example ctx.progress({ done: 3, total: 10 });
   */
  readonly progress: (progress: unknown) => void;
}

/** Only `false` lets the call run unasked. */
export type Gate = boolean | { readonly message: string; readonly details?: unknown };

export interface ToolOptions<Args> {
  readonly name: string;
  readonly description?: string;
  /** Also takes the AI SDK's `jsonSchema()` and `zodSchema()`. Default: no arguments. */
  readonly input?: StandardSchema<Args> | JsonSchema;
  readonly requiresConfirmation?: boolean | ((args: Args, ctx: ToolContext) => Awaitable<Gate>);
  /** Approvers decide on it, after any confirmation. The agent needs a `name`. */
  readonly requiresReview?:
    | ReviewRule
    | false
    | ((args: Args, ctx: ToolContext) => Awaitable<ReviewRule | false>);
  /** The person supplies these; they are not in the model's schema. */
  readonly userInputFields?: readonly (keyof NoInfer<Args> & string)[];
  /** Like `userInputFields`, but only `execute` ever sees the values. */
  readonly secretFields?: readonly (keyof NoInfer<Args> & string)[];
  /** Without it, the host supplies the result. Of a generator, the last value is the result. */
  readonly execute?: (args: Args, ctx: ToolContext) => unknown;
  readonly allowEdit?: boolean;
  /** A person may approve this tool for the rest of the run. */
  readonly allowRemember?: boolean;
  /** Running it twice is harmless, so a call of unknown outcome is retried without asking. */
  readonly idempotent?: boolean;
  readonly expiry?: Expiry;
  /** After this long `ctx.signal` aborts, and the call is an unknown outcome. Default: no limit. */
  readonly timeoutMs?: number;
}

/** What `tool` takes: `ToolOptions`, with `enabled`, `ctx.progress` and the longer `allowRemember`. */
export interface ToolDefinition<Args> extends Omit<ToolOptions<Args>, "allowRemember" | "execute"> {
  /** Without it, the host supplies the result. Of a generator, the last value is the result. */
  readonly execute?: (args: Args, ctx: ExecuteContext) => unknown;
  /** With a function, a standing approval covers only the calls for which it gives the same string. */
  readonly allowRemember?: boolean | ((args: Args) => Awaitable<string>);
  /** Unless it gives `true`, the tool is not shown and cannot start. A throw fails the run. */
  readonly enabled?: ((run: RunInfo) => Awaitable<boolean | undefined>) | undefined;
}

declare const made: unique symbol;

/** Made by `tool`, `askUserQuestion`, `getUserInput`, `askUser` or `agent.asTool`. */
export interface Tool {
  readonly name: string;
  readonly [made]: true;
}
