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

/** The basic options of an agent. `createAgent` takes `AgentOptions`, which allows more. */
export interface AgentConfig<Output = Json> {
  /** The model to call. An agent that only lists, answers or cancels runs needs no model. */
  readonly model?: Model | undefined;
  /** The tools that the model can call. Default: none. */
  readonly tools?: readonly Tool[] | undefined;
  /** The system prompt. It is not saved with the run. */
  readonly instructions?: string | undefined;
  /** Where runs are saved. Default: a new `memoryStore()`, which is lost when the process ends. */
  readonly store?: Store | undefined;
  /**
   * The user or tenant that this agent acts for. New runs are saved with this owner, and the agent
   * cannot see other owners' runs. Default: none, so the agent sees every owner's runs.
   */
  readonly owner?: string | undefined;
  /**
   * Keeps this agent's runs apart from other agents' runs in the same store. The agent sees only
   * runs that were saved with this name. Required for `policy` and `requiresReview`.
   */
  readonly name?: string | undefined;
  /**
   * The agent's earlier names, so that it still sees those runs. `null` means runs without a name.
   * Each run takes the new name when it is next saved.
   */
  readonly formerNames?: readonly (string | null)[] | undefined;
  /**
   * A callback that can deny any tool call. It is called before anyone is asked, and again before a
   * call that waited starts. The agent needs a `name`.
   */
  readonly policy?: Policy | undefined;
  /**
   * `steps` is the most model calls after one user message, counted across pauses. At the limit,
   * the run fails with `step_limit`. Default `{ steps: 50 }`.
   */
  readonly limits?: { readonly steps?: number } | undefined;
  /** A deadline for requests. A tool's `expiry` overrides it. Default: requests wait for ever. */
  readonly expiry?: Expiry | undefined;
  /**
   * How the tool calls of one model reply run. With `"eager"`, the default, each call runs as soon
   * as it can. With `"strict"`, they run one at a time, in the model's order.
   */
  readonly order?: "eager" | "strict" | undefined;
  /** A schema for the model's final reply. The validated JSON becomes `run.output`. */
  readonly output?: StandardSchema<Output> | JsonSchema | undefined;
  /** Replaces a long history with a summary, to fit the context window. Default: off. */
  readonly compact?: Compaction | undefined;
  /**
   * Decides who may answer. It is called for every answer, in the process that receives the answer.
   * Unless it returns `true`, the answer fails with `forbidden`. Default: anyone may answer.
   */
  readonly authorize?: ((attempt: Attempt<Output>) => Awaitable<boolean>) | undefined;
  /**
   * Called when a request opens or closes, so that you can tell someone. It is awaited, and is
   * called at least once, even after a crash.
   */
  readonly notify?: ((request: InputRequest, run: Run<Output>) => unknown) | undefined;
  /** Called with each event that this agent's methods cause, including streamed text. */
  readonly onEvent?: ((event: RunEvent) => unknown) | undefined;
  /**
   * How long a process can stay silent before another may take over the run that it is working on.
   * Default 30,000.
   */
  readonly leaseMs?: number | undefined;
  /** How often to check the store for other processes' changes. Default 1,000. */
  readonly pollMs?: number | undefined;
  /** The clock, which returns epoch milliseconds. Replace it in tests. Default `Date.now`. */
  readonly now?: (() => number) | undefined;
}

/** The options of `createAgent`. */
export interface AgentOptions<Output = Json>
  extends Omit<AgentConfig<Output>, "model" | "instructions" | "compact" | "notify"> {
  /**
   * The model to call, such as `anthropic(...)` or your own function. An agent that only lists,
   * answers or cancels runs needs no model.
   */
  readonly model?: ((request: ModelRequest, call: ContextualCall) => Awaitable<Reply>) | undefined;
  /** The system prompt, or a function that returns it before each model call. It is not saved. */
  readonly instructions?: string | ((run: RunInfo) => Awaitable<string | undefined>) | undefined;
  /** Traces the agent and its sub-agents. Create it with `otel` from "askance/otel". */
  readonly telemetry?: Telemetry | undefined;
  /** Replaces a long history with a summary, to fit the context window. Default: off. */
  readonly compact?: ModelCompaction | undefined;
  /**
   * A callback, or a list of callbacks, for telling someone that a request has opened, closed, got
   * a vote or needs a reminder. Each is awaited, and is called at least once, even after a crash.
   */
  readonly notify?: Notifier<Output> | readonly Notifier<Output>[] | undefined;
}

type ContextualCall = ModelCall & { readonly context: RegisteredContext<unknown> };

declare const made: unique symbol;

/** What `otel` returns. Pass it to `createAgent` as `telemetry`. */
export interface Telemetry {
  readonly [made]: true;
}

/** The basic form of the `compact` option. `ModelCompaction` allows more. */
export interface Compaction {
  /** The size of the history, in tokens, at which `summarize` is called. */
  readonly atTokens: number;
  /** Returns a summary of `messages`. The model then reads the summary instead. */
  summarize(messages: readonly Message[], call: Omit<ModelCall, "emit">): Awaitable<string>;
}

/** The `compact` option: when and how to summarise a long history. */
export interface ModelCompaction {
  /** The size of the history, in tokens, at which `summarize` is called. */
  readonly atTokens: number;
  /**
   * Returns a summary of `messages`, which the model then reads instead. Return a model's whole
   * reply to have its tokens counted in `run.summaryUsage`.
   */
  summarize(
    messages: readonly Message[],
    call: Omit<ContextualCall, "emit"> & Pick<ModelRequest, "tools">,
  ): Awaitable<string | Reply>;
}

/** The argument of `authorize`: an answer that someone wants to give, with its request and run. */
export interface Attempt<Output = Json> {
  readonly run: Run<Output>;
  readonly request: InputRequest;
  /** The answer. Its `input` is as it was sent, with secrets masked. A dismissal has no `input`. */
  // biome-ignore lint/suspicious/noExplicitAny: its shape depends on the request's kind and schema
  readonly answer: Answer & { readonly input?: any };
}

/** The options of every method that runs the model and the tools, such as `run` and `resume`. */
export interface DriveOptions {
  /**
   * Any value that your tools and callbacks need, such as a database client. Tools read it as
   * `ctx.context`. It is not saved, so pass it again when you continue the run.
   */
  readonly context?: RegisteredContext<unknown> | undefined;
  /** Who is sending this message or answer. That person cannot approve the run's later reviews. */
  readonly actor?: string | undefined;
  /** Abort it to halt this call's work, as at shutdown. You can resume the run later. */
  readonly signal?: AbortSignal | undefined;
  /** Called with each event that this call causes, including streamed text. */
  readonly onEvent?: ((event: RunEvent) => unknown) | undefined;
  /**
   * Answers requests without leaving this call. It is called once for each pending request, except
   * those for approvers. Return an `Answer`, just the answer's `input`, or `undefined` to leave the
   * request pending.
   */
  readonly onInputRequired?: ((request: InputRequest) => unknown) | undefined;
  /**
   * Called after the message or answers are saved, and before the model or any tool runs.
   * Acknowledge a webhook here. It is not awaited.
   */
  readonly onSaved?: ((run: Run<unknown>) => unknown) | undefined;
  /**
   * Makes this call safe to retry. A second call with the same key does not add its message again,
   * and only continues the run. A new run without an `id` gets its id from the key and the owner.
   */
  readonly idempotencyKey?: string | undefined;
}

/** The options of `agent.run`, `agent.start` and `agent.call`. */
export interface StartOptions extends DriveOptions {
  /** The new run's id. Default: a random id, or one derived from `idempotencyKey`. */
  readonly id?: string | undefined;
  /** A JSON object to save with the run. Read it as `run.metadata` or `ctx.metadata`. */
  readonly metadata?: object | undefined;
}

/** The options of `agent.resume`. */
export interface ResumeOptions extends DriveOptions {
  /** A user message to save with the answers. The model reads it after the tool results. */
  readonly message?: Content | undefined;
}

/** The options of `agent.send`. */
export interface SendOptions extends DriveOptions {
  /**
   * What to do if the run is paused. `"supersede"`, the default, closes the pending requests,
   * except those for approvers. `"queue"` holds the message until the open calls have results.
   */
  readonly whenPaused?: "supersede" | "queue" | undefined;
}

/** The options of `agent.rewind`. */
export interface RewindOptions extends DriveOptions {
  /** The index, in `run.messages`, of the user message to go back to. */
  readonly before: number;
  /** The edited message. Default: the original message, so that the model answers it again. */
  readonly message?: Content | Message | undefined;
}

/** The filters and paging of `agent.list`. */
export interface ListQuery {
  /** Only runs with this status. */
  readonly status?: RunStatus | undefined;
  /** Only runs with an open request, whatever their status. */
  readonly pending?: true | undefined;
  /** The most runs in one page. Default 50. */
  readonly limit?: number | undefined;
  /** The `cursor` of the previous page, to get the next page. */
  readonly cursor?: string | undefined;
}

/** The options of `agent.sweep`. */
export interface SweepOptions {
  /**
   * Sweeps only this run. If the browser tab that was running it has closed, the sweep takes over
   * without waiting for `leaseMs`.
   */
  readonly run?: RunRef | undefined;
  /** The most runs to change. Default 100. */
  readonly limit?: number | undefined;
  /** The `context` for the tools and callbacks of the runs that the sweep continues. */
  readonly context?: RegisteredContext<unknown> | undefined;
}

/** The options of `agent.events`. */
export interface EventOptions {
  /** The id of the last event that you saw. Default: start from the run's first event. */
  readonly after?: string | undefined;
  /** Abort it to end the iteration. */
  readonly signal?: AbortSignal | undefined;
}

/** A run's id, or an object with that `id`, such as a `Run`. Only the id is used. */
export type RunRef = string | { readonly id: string };

/** One answer or a list of answers, as `agent.resume` and `agent.answer` take them. */
export type Answers = Answer | BareAnswer | readonly Answer[];

/** What `agent.start` returns: a run that is saved, and may still be working. */
export interface RunHandle<Output = Json> {
  /** The run's id. */
  readonly id: string;
  /** Waits until the run pauses or ends, and returns the run. */
  result(): Promise<Run<Output>>;
  /**
   * Answers the run's requests, and returns the run when it next pauses or ends. If the last run
   * that this handle returned had exactly one pending request, you can pass just the answer's
   * `input`.
   */
  resume(answers?: unknown): Promise<Run<Output>>;
  /** Ends the run permanently, as `agent.cancel` does. */
  cancel(options?: { readonly reason?: string }): Promise<Run<Output>>;
}

/** The basic options of `agent.asTool`. They mean the same as the options of `tool`. */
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

/**
 * What `createAgent` returns: the methods that start, answer, continue and read runs. Any method
 * that uses the store can fail with `store_failed`.
 */
export interface Agent<Output = Json> {
  /**
   * Starts a run from a user message or a list of messages, and returns the run when it pauses or
   * ends. If the model fails, the run is returned as `failed`, and `resume` retries.
   *
   * @example
   * const run = await agent.run("Refund order 1042.");
   * console.log(run.status === "awaiting_input" ? run.pending : run.text);
   * @throws {AskanceError} `invalid_input` if an argument is wrong, `run_exists` if the `id` is
   * taken, or `invalid_config` if the agent has no model or a wrong option.
   */
  run(input: string | readonly Message[], options?: StartOptions): Promise<Run<Output>>;
  /**
   * Starts a run like `run`, but returns a handle as soon as the run is saved. The run continues in
   * the background.
   *
   * @example
   * const handle = await agent.start("Plan the launch.");
   * console.log(handle.id);
   * const run = await handle.result();
   * @throws {AskanceError} `invalid_input`, `run_exists` or `invalid_config`, as `run` does.
   */
  start(input: string | readonly Message[], options?: StartOptions): Promise<RunHandle<Output>>;
  /**
   * Runs one tool without a model, through the tool's validation, policy, confirmation and review.
   * Use it to add approvals to your own agent loop. Returns the run when it pauses, or when it has
   * completed with a `result`.
   *
   * @example
   * const run = await agent.call("refund", { amount: 250 }, { idempotencyKey: "call_1" });
   * console.log(run.status === "completed" ? run.result : run.pending);
   * @throws {AskanceError} `invalid_input` if there is no such tool, or the key was used for
   * another call.
   */
  call(tool: string, args?: object, options?: StartOptions): Promise<Run<Output>>;
  /**
   * Saves answers without running the model or any tool. If one answer is refused, none is saved. A
   * later `resume` or `sweep` continues the run.
   *
   * @example
   * await agent.answer(run.id, approve(request));
   * @throws {AskanceError} `invalid_answer` and the other codes of `resume`. Also `invalid_input`
   * for a secret, which only `resume` takes.
   */
  answer(run: RunRef, answers: Answers): Promise<Run<Output>>;
  /**
   * Saves any answers, continues the run, and returns the run when it next pauses or ends. Without
   * answers, it retries a failed or abandoned run. If another call is already working on the run,
   * it returns the run as `running`.
   *
   * @example
   * const next = await agent.resume(run.id, approve(request));
   * @throws {AskanceError} `invalid_answer` if an answer does not fit its request,
   * `already_settled` if the request has a different answer or was closed, `forbidden` if this
   * person may not answer, `tool_changed` if the tool no longer takes the call, or `run_ended` if
   * you answer a cancelled run. Also `unknown_run` or `unknown_request` for a wrong id.
   */
  resume(run: RunRef, answers?: Answers, options?: ResumeOptions): Promise<Run<Output>>;
  /**
   * Adds the next user message, and returns the run when it pauses or ends. A completed or failed
   * run is reopened. If the run is paused, `whenPaused` decides what happens to its requests.
   *
   * @example
   * const next = await agent.send(run.id, "Make it shorter.");
   * @throws {AskanceError} `run_busy` if the run is running, `run_ended` if it was cancelled, or
   * `unknown_run`.
   */
  send(run: RunRef, message: Content | Message, options?: SendOptions): Promise<Run<Output>>;
  /**
   * Edits a user message, or regenerates the reply to it. That message and everything after it are
   * dropped, and the run continues from there. Tool calls are not undone, but the model reads which
   * of the dropped calls had run.
   *
   * @example
   * await agent.rewind(run.id, { before: 0, message: "Draft the menu." });
   * @throws {AskanceError} `invalid_input` if `before` is not the index of a user message, or
   * `forbidden` if a reviewed call would be dropped. Also `run_busy`, `run_ended` or `unknown_run`,
   * as `send` does.
   */
  rewind(run: RunRef, options: RewindOptions): Promise<Run<Output>>;
  /**
   * Stops the current reply, as a chat's Stop button does. Partial text is kept, running tools
   * finish, and the run completes with `stopped: true`. `send` can reopen the run.
   */
  stop(run: RunRef): Promise<Run<Output>>;
  /**
   * Ends the run permanently. Pending requests are closed, and `ctx.signal` aborts in running
   * tools.
   *
   * @throws {AskanceError} `run_ended` if the run has completed, or `unknown_run`.
   */
  cancel(run: RunRef, options?: { readonly reason?: string | undefined }): Promise<Run<Output>>;
  /** Reads a run from the store. Returns `undefined` if there is no such run. */
  get(run: RunRef): Promise<Run<Output> | undefined>;
  /** Deletes the run's data. Deleting an unknown run does nothing. */
  delete(run: RunRef): Promise<void>;
  /** Returns a page of run summaries, newest first. */
  list(query?: ListQuery): Promise<Page>;
  /**
   * Returns the reviews and other approvers' requests that wait for this person, oldest first.
   * Askance trusts `actor` and `roles`, so take them from your authentication.
   *
   * @example
   * const { items } = await agent.inbox({ actor: "lead-1", roles: ["lead"] });
   * for (const { runId, request } of items) console.log(runId, request.message);
   * @throws {AskanceError} `invalid_input` if `actor` is missing, or an option is wrong or unknown.
   */
  inbox(query: InboxQuery): Promise<InboxPage>;
  /**
   * Yields the audit log, oldest first: a record for each tool call that needed approval or was
   * denied.
   */
  decisions(query?: DecisionQuery): AsyncIterable<DecisionRecord>;
  /** Deletes old runs, including their audit records, and returns their ids. */
  prune(options: PruneOptions): Promise<string[]>;
  /**
   * Calls `listener` with the run's current state, and again on each change, including streamed
   * text. Returns a function that stops watching. If the run cannot be read, the listener gets an
   * `error`.
   *
   * @example
   * const unwatch = agent.watch(id, ({ run, draft }) => console.log(run?.status, draft?.text));
   */
  watch(run: RunRef, listener: (view: RunView<Output>) => void): () => void;
  /**
   * Yields the run's saved events in order, and then new events as they happen. Streamed text is
   * included if the model is running in this process. The iteration ends only when `signal` aborts,
   * or the run is cancelled or deleted.
   *
   * @example
   * for await (const event of agent.events(id)) {
   *   if (event.type === "status" && event.status !== "running") break;
   * }
   */
  events(run: RunRef, options?: EventOptions): AsyncIterable<RunEvent>;
  /** Exports the whole run as one JSON string, which `restore` can import into any store. */
  snapshot(run: RunRef): Promise<string>;
  /**
   * Imports a snapshot into this agent's store, and returns the run. If the stored run is further
   * on than the snapshot, the stored run is kept.
   *
   * @throws {AskanceError} `invalid_snapshot` if the snapshot is cut or corrupt, `conflict` if the
   * stored run has diverged from it, `forbidden` if the run is another owner's or agent's, or
   * `newer_format` if a later release wrote it.
   */
  restore(snapshot: string): Promise<Run<Output>>;
  /**
   * Does the work that is due: expires overdue requests, sends reminders, continues answered and
   * abandoned runs, and retries `notify`. It does not retry failed runs. Returns the ids of the
   * runs that changed. Call it on a timer.
   *
   * @example
   * setInterval(() => agent.sweep().catch(console.error), 60_000);
   */
  sweep(options?: SweepOptions): Promise<string[]>;
  /**
   * Turns this agent into a tool for another agent. The tool takes `{ input: string }`. When this
   * sub-agent needs a person, the top-level run pauses.
   *
   * @example
   * const refunds = agent.asTool({ name: "refunds", description: "Handles refunds." });
   * const desk = createAgent({ model, tools: [refunds] });
   */
  asTool(
    options: Omit<SubAgentOptions, "allowRemember"> &
      Pick<ToolDefinition<{ input: string }>, "allowRemember" | "enabled">,
  ): Tool;
}
