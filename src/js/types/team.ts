import type { Json, JsonObject } from "./json.js";
import type { Outcome } from "./model.js";
import type { InputRequest } from "./request.js";
import type { Run, RunStatus } from "./run.js";
import type { Approval, ToolContext } from "./tool.js";

/** A call that is put to `policy`. */
export interface PolicyCall extends Pick<ToolContext, "runId" | "context" | "signal"> {
  readonly tool: string;
  // biome-ignore lint/suspicious/noExplicitAny: they are those of whichever tool was called
  readonly args: any;
  /** The names of the sub-agent tools, from the root down. */
  readonly path: readonly string[];
  readonly owner: string | undefined;
  readonly metadata: JsonObject | undefined;
  /** Present once the call has been confirmed or reviewed. */
  readonly approval?: Approval;
}

/** Gives nothing to let a call go on, or `{ deny: reason }`. Anything else denies it too. */
export type Policy = (call: PolicyCall) => PolicyVerdict | PromiseLike<PolicyVerdict>;
// biome-ignore lint/suspicious/noConfusingVoidType: a function with no `return` has this type
export type PolicyVerdict = { readonly deny: string } | undefined | void;

export interface Notice {
  /** The same each time that this notice is tried. Drop a repeat by it. */
  readonly id: string;
  readonly reason: "opened" | "voted" | "reminder" | "settled";
  /** What this notifier last kept for this request. */
  readonly state: Json | undefined;
  /** Saves JSON, such as a message's id, for this request's later notices. */
  keep(state: unknown): void;
}

/** Tells someone of a request. If it throws, it is called again later. */
export type Notifier<Output = Json> = (
  request: InputRequest,
  run: Run<Output>,
  notice: Notice,
) => unknown;

/** Someone who may be an approver. The host vouches for both members. */
export interface Person {
  readonly actor: string;
  readonly roles?: readonly string[] | undefined;
}

export interface InboxQuery extends Person {
  /** Default 50. */
  readonly limit?: number | undefined;
  readonly cursor?: string | undefined;
}

export interface InboxItem {
  /** Names this request in a URL. */
  readonly ref: string;
  readonly runId: string;
  readonly owner?: string;
  readonly request: InputRequest;
}

export interface InboxPage {
  readonly items: readonly InboxItem[];
  /** Present if there are more. */
  readonly cursor?: string;
}

export interface DecisionQuery {
  /** Only those at this time or later. */
  readonly since?: number | undefined;
  /** Only those before this time. */
  readonly until?: number | undefined;
}

/** How a gated or denied call ended. */
export interface DecisionRecord {
  readonly at: number;
  readonly runId: string;
  readonly owner?: string;
  readonly tool: string;
  readonly path?: readonly string[];
  readonly args: JsonObject;
  readonly idempotencyKey: string;
  /** All that was asked about it, with the answers and votes. */
  readonly requests: readonly InputRequest[];
  readonly outcome: Outcome;
  /** This result came after the call was closed, which has a record of its own. */
  readonly late?: true;
}

export interface PruneOptions {
  /** Only runs that were last saved before this time. */
  readonly updatedBefore: number;
  /** Default: completed, failed and cancelled. Those three are kept while a call is still open. */
  readonly statuses?: readonly RunStatus[] | undefined;
  /** Default: no limit. */
  readonly limit?: number | undefined;
}
