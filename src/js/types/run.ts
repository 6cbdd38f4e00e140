import type { ErrorCode } from "../error.js";
import type { Json, JsonObject } from "./json.js";
import type { Content, Delta, Message, Outcome, Usage } from "./model.js";
import type { InputRequest } from "./request.js";

export type RunStatus = "running" | "awaiting_input" | "completed" | "failed" | "cancelled";

/** A run without its history: a row of an inbox. */
export interface RunSummary {
  readonly id: string;
  readonly revision: number;
  readonly status: RunStatus;
  readonly owner?: string;
  /** Its agent's. */
  readonly name?: string;
  readonly createdAt: number;
  readonly updatedAt: number;
  /** The earliest time at which `sweep` has something to do. */
  readonly wakeAt?: number;
  readonly metadata?: JsonObject;
  /** The kind of the first pending request. */
  readonly pauseReason?: InputRequest["kind"];
  readonly pending: readonly InputRequest[];
  /** Why it failed, or why it is `running` and the last agent that tried could not move it. */
  readonly error?: { readonly code: ErrorCode; readonly message: string };
}

/** Plain, immutable data. The store is the truth; this is how the run stood at `revision`. */
export interface Run<Output = Json> extends RunSummary {
  /** The model's last words. Only when completed: a paused run's words are not its answer. */
  readonly text?: string;
  /** When completed: the answer, validated against the agent's `output` schema. */
  readonly output?: Output;
  /** When a run from `agent.call` has completed: how the call ended. */
  readonly result?: { readonly outcome: Outcome; readonly content: Content };
  /** It was completed by `stop`, or by a rejection with `stop`. */
  readonly stopped?: true;
  /** The token limit cut `text` short. */
  readonly truncated?: true;
  /** What `cancel` was told. */
  readonly cancelReason?: string;
  readonly settled: readonly InputRequest[];
  readonly messages: readonly Message[];
  /** User messages that wait for the open calls to finish. */
  readonly queued?: readonly Content[];
  /** Sub-agents included. */
  readonly usage: Usage;
  /** What the replies that `summarize` returned have cost. It is not in `usage`. */
  readonly summaryUsage?: Usage;
}

interface CallEvent {
  readonly callId: string;
  readonly tool: string;
}

/** An event that was saved before it was told. Its `id` is stable, and unique within the run. */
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

/** What a running call has reported, with `ctx.progress` or by yielding. It is not saved. */
export interface ToolProgress extends CallEvent {
  /** The sub-agent tools that lead to the call. */
  readonly path?: readonly string[];
  readonly progress: Json;
}

/** A report, as `onEvent` and `events` give it. */
export interface ToolProgressEvent extends ToolProgress {
  readonly type: "tool_progress";
  readonly runId: string;
  readonly id?: undefined;
}

/** More types may be added. A sub-agent's events have a `path`. */
export type RunEvent = { readonly runId: string; readonly path?: readonly string[] } & (
  | SavedEvent
  | (Delta & { readonly id?: undefined })
  | ToolProgressEvent
);

/** The reply that the model is writing now. */
export interface Draft {
  readonly text: string;
  readonly reasoning: string;
}

/** What `watch` tells. `run` is undefined while there is no such run. */
export interface RunView<Output = Json> {
  readonly run: Run<Output> | undefined;
  readonly draft: Draft | undefined;
  /** The latest report of each running call. Absent if there is none. */
  readonly progress?: readonly ToolProgress[];
  /** Why the run could not be read just now. `run` is then the last that was. */
  readonly error?: Error;
}
