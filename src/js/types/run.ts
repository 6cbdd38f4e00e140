import type { ErrorCode } from "../error.js";
import type { Json, JsonObject } from "./json.js";
import type { Content, Delta, Message, Outcome, Usage } from "./model.js";
import type { InputRequest } from "./request.js";

/** The state of a run. `awaiting_input` means that it is paused until someone answers. */
export type RunStatus = "running" | "awaiting_input" | "completed" | "failed" | "cancelled";

/** A run without its messages, as `agent.list` returns it. Times are epoch milliseconds. */
export interface RunSummary {
  readonly id: string;
  /** A number that grows each time the run is saved. */
  readonly revision: number;
  readonly status: RunStatus;
  readonly owner?: string;
  /** The `name` of the run's agent. */
  readonly name?: string;
  readonly createdAt: number;
  readonly updatedAt: number;
  /** The earliest time at which `sweep` has something to do. */
  readonly wakeAt?: number;
  readonly metadata?: JsonObject;
  /** The kind of the first pending request. */
  readonly pauseReason?: InputRequest["kind"];
  /** The requests that are waiting for an answer. A `running` run can have some too. */
  readonly pending: readonly InputRequest[];
  /** Why the run failed, or why a `running` run is stuck. */
  readonly error?: { readonly code: ErrorCode; readonly message: string };
}

/**
 * One conversation with an agent, as frozen plain data. The object shows the run at `revision` and
 * never updates. Use `agent.get` or `agent.watch` for a later state.
 */
export interface Run<Output = Json> extends RunSummary {
  /** The model's final reply. Present only when the run has completed. */
  readonly text?: string;
  /**
   * The final reply, validated against the agent's `output` schema. Present only when completed.
   */
  readonly output?: Output;
  /** The tool's outcome and result, when a run from `agent.call` has completed. */
  readonly result?: { readonly outcome: Outcome; readonly content: Content };
  /** Present if `agent.stop`, or a rejection with `stop`, completed the run. */
  readonly stopped?: true;
  /** Present if the token limit cut `text` short. */
  readonly truncated?: true;
  /** The `reason` that was passed to `cancel`. */
  readonly cancelReason?: string;
  /** The closed requests, with their answers. */
  readonly settled: readonly InputRequest[];
  readonly messages: readonly Message[];
  /** User messages that wait for the open calls to finish. */
  readonly queued?: readonly Content[];
  /** The tokens that the run has used, including its sub-agents. */
  readonly usage: Usage;
  /** The tokens that `compact` summaries have used. They are not counted in `usage`. */
  readonly summaryUsage?: Usage;
}

interface CallEvent {
  readonly callId: string;
  readonly tool: string;
}

/** An event that is saved with the run. Its `id` never changes, and is unique within the run. */
export type SavedEvent = { readonly id: string; readonly at: number } & (
  | { readonly type: "message"; readonly message: Message }
  | ({ readonly type: "tool_started" } & CallEvent)
  | ({ readonly type: "tool_finished"; readonly outcome: Outcome } & CallEvent)
  /** A result that came after its call was closed. It is on record, outside the transcript. */
  | ({
      readonly type: "late_result";
      readonly outcome: Outcome;
      readonly content: Content;
    } & CallEvent)
  | { readonly type: "request_opened" | "request_settled"; readonly request: InputRequest }
  /** An approvers' request got a vote or a reminder, and still waits. */
  | { readonly type: "request_updated"; readonly request: InputRequest }
  /** A model replied, whether or not the reply could be used. */
  | {
      readonly type: "model_finished";
      readonly model?: string;
      readonly usage: Usage;
      readonly durationMs: number;
      /** It was a call of `summarize`. */
      readonly compaction?: true;
    }
  /** The messages from this index on were dropped. */
  | { readonly type: "rewound"; readonly before: number }
  | { readonly type: "compacted"; readonly summary: string }
  | { readonly type: "status"; readonly status: RunStatus }
);

/** What a running tool has reported, with `ctx.progress` or by yielding. It is not saved. */
export interface ToolProgress extends CallEvent {
  /** The sub-agent tools that lead to the call. */
  readonly path?: readonly string[];
  readonly progress: Json;
}

/** A tool's progress report, as `onEvent` and `agent.events` deliver it. */
export interface ToolProgressEvent extends ToolProgress {
  readonly type: "tool_progress";
  readonly runId: string;
  readonly id?: undefined;
}

/**
 * Something that happened in a run, as `onEvent` and `agent.events` deliver it. Check `type` to
 * tell events apart; more types may be added. A sub-agent's events have a `path`.
 */
export type RunEvent = { readonly runId: string; readonly path?: readonly string[] } & (
  | SavedEvent
  | (Delta & { readonly id?: undefined })
  | ToolProgressEvent
);

/** The text of the reply that the model is still writing. */
export interface Draft {
  readonly text: string;
  readonly reasoning: string;
}

/** What `agent.watch` passes to its listener. `run` is `undefined` if there is no such run. */
export interface RunView<Output = Json> {
  readonly run: Run<Output> | undefined;
  readonly draft: Draft | undefined;
  /** The latest report of each running call. Absent if there is none. */
  readonly progress?: readonly ToolProgress[];
  /** Why the run could not be read. `run` is then the last state that was read. */
  readonly error?: Error;
}
