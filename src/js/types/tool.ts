import type { Awaitable, Json, JsonObject, JsonSchema } from "./json.js";
import type { Approvers, Reminder, Vote } from "./request.js";

/**
 * A schema from a library that implements Standard Schema and Standard JSON Schema, such as Zod
 * from 4.2. Only the parts that Askance uses are listed.
 */
export interface StandardSchema<Output = unknown> {
  readonly "~standard": {
    readonly validate: (value: unknown) => Awaitable<StandardResult<Output>>;
    readonly jsonSchema?: { readonly input: (options: { target: "draft-2020-12" }) => JsonSchema };
  };
}

/** What a Standard Schema's `validate` returns: the valid value, or what is wrong with it. */
export type StandardResult<Output> =
  | { readonly value: Output; readonly issues?: undefined }
  | { readonly issues: readonly StandardIssue[] };

/** One validation error from a Standard Schema. */
export interface StandardIssue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

/** A deadline for a request. Call `agent.sweep` regularly, since a paused run has no timer. */
export interface Expiry {
  /** How long to wait for an answer, counted from when the request opens. */
  readonly afterMs: number;
  /** `"continue"` tells the model that nobody answered. `"cancel"` cancels the run. */
  readonly then: "continue" | "cancel";
}

/** The value of `requiresReview`: who must approve a tool call before it runs. */
export interface ReviewRule {
  /** The people and roles that may vote. */
  readonly approvers: Approvers;
  /** How many different people must approve. One rejection always refuses the call. Default 1. */
  readonly quorum?: number | undefined;
  /** The question to show the approvers. The requester sees it too. */
  readonly message?: string | undefined;
  /** JSON to show the approvers. Over HTTP, the run's owner does not see it. */
  readonly details?: unknown;
  /** When to notify again, or add more approvers, if the review is still waiting. */
  readonly reminders?: readonly Reminder[] | undefined;
  /** The review's deadline. The agent's and the tool's `expiry` do not apply. Default: none. */
  readonly expiry?: Expiry | undefined;
  /** Lets the run's owner and actors vote on their own request. Default `false`. */
  readonly allowSelf?: boolean | undefined;
}

/** Who approved a tool call, and when. The tool reads it as `ctx.approval`. */
export interface Approval {
  readonly requestId: string;
  readonly answeredAt: number;
  readonly answeredBy?: string;
  readonly note?: string;
  /** Present if the person changed the arguments. */
  readonly edited?: true;
  /** Present if the approval was given for an earlier call, with `remember`. */
  readonly remembered?: true;
  /** After a review, the approvals that made up the quorum. */
  readonly votes?: readonly Vote[];
  /** The `details` that the person saw. Check that they are still true before you act. */
  readonly details?: Json;
}

/**
 * Add a `context` property to this interface to type `context` for every agent and tool.
 *
 * @example
 * import "askance";
 *
 * declare module "askance" {
 *   interface Register { context: { userId: string } }
 * }
 */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be added to
export interface Register {}

/** The type that you declared for `context` in `Register`, or `Otherwise` if you declared none. */
// biome-ignore lint/suspicious/noExplicitAny: only the host knows what it passed
export type RegisteredContext<Otherwise = any> = Register extends { context: infer Context }
  ? Context
  : Otherwise;

/** The argument of an `instructions` or `enabled` function: which run it is being called for. */
export interface RunInfo {
  readonly runId: string;
  /** The run's owner. Unlike `context`, it stays the same whoever continues the run. */
  readonly owner: string | undefined;
  readonly metadata: JsonObject | undefined;
  /** The `context` option of the method that is running the run. It is not saved. */
  readonly context: RegisteredContext;
}

/** The `ctx` argument of a tool's callbacks: facts about this call and its run. */
export interface ToolContext {
  readonly runId: string;
  /** The run's owner. Unlike `context`, it stays the same whoever continues the run. */
  readonly owner?: string;
  /** The model's id for the call. It is unique only within one model reply. */
  readonly callId: string;
  /**
   * A key that is unique to this call, and stays the same across retries and restores. Pass it to
   * the service that you call, so that a retry cannot act twice.
   */
  readonly idempotencyKey: string;
  /** Who approved the call, if it needed approval. */
  readonly approval?: Approval;
  /**
   * The person's answer and your saved `state`, when the tool is called again after `needsInput`.
   */
  readonly resumed?: {
    readonly input?: Json;
    readonly state?: Json;
    readonly dismissed?: true;
    /** Present if this round had an unknown outcome, and a person chose to retry it. */
    readonly retried?: true;
  };
  /** Aborts when the run is cancelled, the caller's `signal` aborts, or `timeoutMs` has passed. */
  readonly signal: AbortSignal;
  /** The `context` option of the method that is running the run. It is not saved. */
  readonly context: RegisteredContext;
  readonly metadata?: JsonObject;
}

/** The `ctx` argument of `execute`: a `ToolContext` that can also report progress. */
export interface ExecuteContext extends ToolContext {
  /**
   * Reports the tool's progress to the run's listeners, as up to 1 MB of JSON. The report is not
   * saved, and the model never reads it. This function never throws.
   *
   * @example
   * ctx.progress({ done: 3, total: 10 });
   */
  readonly progress: (progress: unknown) => void;
}

/**
 * What a `requiresConfirmation` function returns. `false` runs the call without asking, and
 * anything else asks. Return an object to choose what the request says.
 */
export type Gate = boolean | { readonly message: string; readonly details?: unknown };

/** The basic options of a tool. `tool` takes a `ToolDefinition`, which allows more. */
export interface ToolOptions<Args> {
  /** The name that the model calls the tool by: 1 to 64 letters, digits, `_` and `-`. */
  readonly name: string;
  /** Tells the model what the tool does and when to use it. */
  readonly description?: string;
  /**
   * The schema of the arguments: a JSON Schema, a Standard Schema such as Zod's, or the AI SDK's
   * `jsonSchema()` or `zodSchema()`. Default: no arguments.
   */
  readonly input?: StandardSchema<Args> | JsonSchema;
  /**
   * Asks the person who is chatting before the tool runs. A function decides for each call: unless
   * it returns `false`, the person is asked. Default `false`.
   */
  readonly requiresConfirmation?: boolean | ((args: Args, ctx: ToolContext) => Awaitable<Gate>);
  /**
   * Asks other people to approve the call, after any confirmation. A function returns the rule for
   * each call, or `false` for no review. The agent needs a `name`. Default `false`.
   */
  readonly requiresReview?:
    | ReviewRule
    | false
    | ((args: Args, ctx: ToolContext) => Awaitable<ReviewRule | false>);
  /** The arguments that the person fills in. The model does not see them in the tool's schema. */
  readonly userInputFields?: readonly (keyof NoInfer<Args> & string)[];
  /**
   * Like `userInputFields`, but for values such as passwords, which are never saved. Only the
   * tool's validator and `execute` receive them.
   */
  readonly secretFields?: readonly (keyof NoInfer<Args> & string)[];
  /**
   * Does the tool's work. The model reads what it returns, or the message of what it throws.
   * Without `execute`, the run pauses with an `external_tool` request until you supply the result.
   */
  readonly execute?: (args: Args, ctx: ToolContext) => unknown;
  /** Lets the person change the arguments when they confirm a call. Default `false`. */
  readonly allowEdit?: boolean;
  /** Lets the person approve this tool for the rest of the run. Default `false`. */
  readonly allowRemember?: boolean;
  /**
   * Set it if running a call twice is harmless, even at the same time. A call with an unknown
   * outcome, as after a crash, is then retried without asking a person. Default `false`.
   */
  readonly idempotent?: boolean;
  /** A deadline for this tool's requests, other than reviews. Default: the agent's `expiry`. */
  readonly expiry?: Expiry;
  /**
   * How long `execute` may take. After that, `ctx.signal` aborts and the call has an unknown
   * outcome. Default: no limit.
   */
  readonly timeoutMs?: number;
}

/** The options of `tool`. */
export interface ToolDefinition<Args> extends Omit<ToolOptions<Args>, "allowRemember" | "execute"> {
  /**
   * Does the tool's work. The model reads what it returns, or the message of what it throws. A
   * generator can yield progress before its result. Without `execute`, the run pauses with an
   * `external_tool` request until you supply the result.
   */
  readonly execute?: (args: Args, ctx: ExecuteContext) => unknown;
  /**
   * Lets the person approve this tool for the rest of the run. With a function, that approval
   * covers only the calls for which the function returns the same string. Default `false`.
   */
  readonly allowRemember?: boolean | ((args: Args) => Awaitable<string>);
  /**
   * Decides whether this run has the tool. Unless it returns `true`, the model does not see the
   * tool and no call of it can start. If it throws, the run fails. Default: always enabled.
   */
  readonly enabled?: ((run: RunInfo) => Awaitable<boolean | undefined>) | undefined;
}

declare const made: unique symbol;

/**
 * A tool for an agent's `tools`. Create it with `tool`, `askUser`, `askUserQuestion`,
 * `getUserInput` or `agent.asTool`.
 */
export interface Tool {
  readonly name: string;
  readonly [made]: true;
}
