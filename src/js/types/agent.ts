import type { Awaitable, Json, JsonSchema } from "./json.js";
import type { Content, Message, Model, ModelCall, ModelRequest, Reply } from "./model.js";
import type { Answer, BareAnswer, InputRequest } from "./request.js";
import type { Run, RunEvent, RunStatus, RunView } from "./run.js";
import type { Page, Store } from "./store.js";
import type {
  DecisionQuery,
  DecisionRecord,
  InboxPage,
  InboxQuery,
  Notifier,
  Policy,
  PruneOptions,
} from "./team.js";
import type {
  Expiry,
  RegisteredContext,
  RunInfo,
  StandardSchema,
  Tool,
  ToolDefinition,
  ToolOptions,
} from "./tool.js";

export interface AgentConfig<Output = Json> {
  /** An agent that only lists, answers or cancels needs no model, tools or instructions. */
  readonly model?: Model | undefined;
  readonly tools?: readonly Tool[] | undefined;
  readonly instructions?: string | undefined;
  /** Default: a new `memoryStore()`. */
  readonly store?: Store | undefined;
  /** Saved with new runs. To this agent, other owners' runs do not exist. */
  readonly owner?: string | undefined;
  /** Saved with new runs. To this agent, runs of another name, or of none, do not exist. */
  readonly name?: string | undefined;
  /** It adopts the runs of these names at their next save. `null` is for runs without one. */
  readonly formerNames?: readonly (string | null)[] | undefined;
  /** May deny any call, before anyone is asked and again before it starts. It needs a `name`. */
  readonly policy?: Policy | undefined;
  /** `steps`: model calls since the last user message, across pauses. Default 50. */
  readonly limits?: { readonly steps?: number } | undefined;
  readonly expiry?: Expiry | undefined;
  /** `"eager"` (default): each call runs as soon as it may. `"strict"`: one at a time, in order. */
  readonly order?: "eager" | "strict" | undefined;
  /** The final reply must be JSON that fits this schema. It becomes `run.output`. */
  readonly output?: StandardSchema<Output> | JsonSchema | undefined;
  /** Once a model call has used `atTokens`, the next gets a summary in place of the history. */
  readonly compact?: Compaction | undefined;
  /** Only `true` lets an answer in. */
  readonly authorize?: ((attempt: Attempt<Output>) => Awaitable<boolean>) | undefined;
  /** Awaited when a request opens or settles; at least once, even across a crash. */
  readonly notify?: ((request: InputRequest, run: Run<Output>) => unknown) | undefined;
  readonly onEvent?: ((event: RunEvent) => unknown) | undefined;
  /** How long a silent driver keeps a run. Default 30,000. */
  readonly leaseMs?: number | undefined;
  /** How often a driver or watcher looks for other processes' changes. Default 1,000. */
  readonly pollMs?: number | undefined;
  readonly now?: (() => number) | undefined;
}

/** What `createAgent` takes: an `AgentConfig`, with the longer forms of some of its options. */
export interface AgentOptions<Output = Json>
  extends Omit<AgentConfig<Output>, "model" | "instructions" | "compact" | "notify"> {
  /** An agent that only lists, answers or cancels needs no model, tools or instructions. */
  readonly model?: ((request: ModelRequest, call: ContextualCall) => Awaitable<Reply>) | undefined;
  /** A function is asked before each model call. What it gives is never saved. */
  readonly instructions?: string | ((run: RunInfo) => Awaitable<string | undefined>) | undefined;
  /** Made by `otel`, from "askance/otel". It covers sub-agents too. */
  readonly telemetry?: Telemetry | undefined;
  /** Once a model call has used `atTokens`, the next gets a summary in place of the history. */
  readonly compact?: ModelCompaction | undefined;
  /** Awaited when something happens to a request; at least once, even across a crash. */
  readonly notify?: Notifier<Output> | readonly Notifier<Output>[] | undefined;
}

type ContextualCall = ModelCall & { readonly context: RegisteredContext<unknown> };

declare const made: unique symbol;

/** Made by `otel`. */
export interface Telemetry {
  readonly [made]: true;
}

export interface Compaction {
  readonly atTokens: number;
  summarize(messages: readonly Message[], call: Omit<ModelCall, "emit">): Awaitable<string>;
}

/** What `compact` takes. Every `Compaction` is one. */
export interface ModelCompaction {
  readonly atTokens: number;
  /** Gives the summary, or a model's whole reply, whose cost is then counted. */
  summarize(
    messages: readonly Message[],
    call: Omit<ContextualCall, "emit"> & Pick<ModelRequest, "tools">,
  ): Awaitable<string | Reply>;
}

export interface Attempt<Output = Json> {
  readonly run: Run<Output>;
  readonly request: InputRequest;
  /** Its `input` is as the sender wrote it, but for secrets. A dismissal has none. */
  // biome-ignore lint/suspicious/noExplicitAny: its shape depends on the request's kind and schema
  readonly answer: Answer & { readonly input?: any };
}

export interface DriveOptions {
  /** Given to tools and the model. Never saved. */
  readonly context?: RegisteredContext<unknown> | undefined;
  /** Who sends this message or answer. They cannot approve the run's later reviews. */
  readonly actor?: string | undefined;
  /** Halts this driver. The run stays resumable. */
  readonly signal?: AbortSignal | undefined;
  readonly onEvent?: ((event: RunEvent) => unknown) | undefined;
  /** Returns an `Answer`, the bare `input`, or `undefined` to leave the request pending. */
  readonly onInputRequired?: ((request: InputRequest) => unknown) | undefined;
  /** Called once what the call brought is saved, before the run is driven. */
  readonly onSaved?: ((run: Run<unknown>) => unknown) | undefined;
  /** A second call with this key on this run brings nothing new; it only continues the run. */
  readonly idempotencyKey?: string | undefined;
}

export interface StartOptions extends DriveOptions {
  readonly id?: string | undefined;
  readonly metadata?: object | undefined;
}

export interface ResumeOptions extends DriveOptions {
  /** A user message, which follows the results. */
  readonly message?: Content | undefined;
}

export interface SendOptions extends DriveOptions {
  /** Default `"supersede"`: pending requests are closed. With `"queue"` the message waits. */
  readonly whenPaused?: "supersede" | "queue" | undefined;
}

export interface RewindOptions extends DriveOptions {
  /** The index, in `run.messages`, of the user message to go back to. */
  readonly before: number;
  /** What takes its place. Default: the same message, so that the model answers it again. */
  readonly message?: Content | Message | undefined;
}

export interface ListQuery {
  readonly status?: RunStatus | undefined;
  /** Only runs with an open request, whatever their status. */
  readonly pending?: true | undefined;
  readonly limit?: number | undefined;
  readonly cursor?: string | undefined;
}

export interface SweepOptions {
  /** Only this run, and at once if its driver's tab is gone. A failed run is not tried again. */
  readonly run?: RunRef | undefined;
  /** Default 100. */
  readonly limit?: number | undefined;
  readonly context?: RegisteredContext<unknown> | undefined;
}

export interface EventOptions {
  /** The id of the last event seen. Default: start from the run's first. */
  readonly after?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** A run's id, or any value with that id. Either way the store is the truth. */
export type RunRef = string | { readonly id: string };

export type Answers = Answer | BareAnswer | readonly Answer[];

export interface RunHandle<Output = Json> {
  readonly id: string;
  /** The run, once it pauses or ends. */
  result(): Promise<Run<Output>>;
  /** Takes answers, or a bare `input` when `result` has shown exactly one request. */
  resume(answers?: unknown): Promise<Run<Output>>;
  cancel(options?: { readonly reason?: string }): Promise<Run<Output>>;
}

export type SubAgentOptions = Pick<
  ToolOptions<{ input: string }>,
  | "name"
  | "description"
  | "requiresConfirmation"
  | "requiresReview"
  | "allowEdit"
  | "allowRemember"
  | "expiry"
>;

export interface Agent<Output = Json> {
  /** Starts a run, and returns it when it pauses or ends. */
  run(input: string | readonly Message[], options?: StartOptions): Promise<Run<Output>>;
  /** Starts a run, and returns as soon as it is saved. */
  start(input: string | readonly Message[], options?: StartOptions): Promise<RunHandle<Output>>;
  /**
   * Runs one tool through its validation, policy, confirmation and review, with no model. Gives the
   * run when it pauses, or when it has completed with a `result`.
   *
   * @example
   * const run = await agent.call("refund", { amount: 250 }, { idempotencyKey: toolCallId });
   * @throws `invalid_input` if there is no such tool, or the key was used for another call.
   */
  call(tool: string, args?: object, options?: StartOptions): Promise<Run<Output>>;
  /** Checks and records answers, all or none. Runs nothing. */
  answer(run: RunRef, answers: Answers): Promise<Run<Output>>;
  /** Records any answers, then drives. If another driver is live, returns the `running` run. */
  resume(run: RunRef, answers?: Answers, options?: ResumeOptions): Promise<Run<Output>>;
  /** Adds the next user message and drives. Reopens a completed or failed run. */
  send(run: RunRef, message: Content | Message, options?: SendOptions): Promise<Run<Output>>;
  /**
   * Edit or regenerate: drops a user message and all that follows it, and goes on from there. The
   * model is told which of the dropped calls had run.
   *
   * @throws `forbidden` if that would drop a reviewed call, and `run_busy` as `send` does.
   */
  rewind(run: RunRef, options: RewindOptions): Promise<Run<Output>>;
  /** A chat's Stop button: keeps partial text, lets started tools finish, and completes. */
  stop(run: RunRef): Promise<Run<Output>>;
  /** Ends the run for good. */
  cancel(run: RunRef, options?: { readonly reason?: string | undefined }): Promise<Run<Output>>;
  get(run: RunRef): Promise<Run<Output> | undefined>;
  /** Removes the run's data. Deleting an unknown run does nothing. */
  delete(run: RunRef): Promise<void>;
  /** Summaries, newest first. */
  list(query?: ListQuery): Promise<Page>;
  /** The approvers' requests that this person may answer and has not, oldest first. */
  inbox(query: InboxQuery): Promise<InboxPage>;
  /** How each gated or denied call ended, oldest first. */
  decisions(query?: DecisionQuery): AsyncIterable<DecisionRecord>;
  /** Deletes old runs, and returns their ids. */
  prune(options: PruneOptions): Promise<string[]>;
  /** Calls back with the run as it is, then on each change. Returns a function that stops it. */
  watch(run: RunRef, listener: (view: RunView<Output>) => void): () => void;
  /**
   * Every saved event in order, then new ones as they come, with the deltas of drivers in this
   * process. It ends when `signal` aborts, or the run is cancelled or deleted.
   */
  events(run: RunRef, options?: EventOptions): AsyncIterable<RunEvent>;
  /** The whole run, as one JSON string. */
  snapshot(run: RunRef): Promise<string>;
  /** Puts a snapshot into this agent's store. */
  restore(snapshot: string): Promise<Run<Output>>;
  /** Expires overdue requests, continues abandoned runs and retries `notify`. Returns the ids. */
  sweep(options?: SweepOptions): Promise<string[]>;
  /** This agent as another's tool, taking `{ input: string }`. Its pauses surface on the root. */
  asTool(
    options: Omit<SubAgentOptions, "allowRemember"> &
      Pick<ToolDefinition<{ input: string }>, "allowRemember" | "enabled">,
  ): Tool;
}
