import type { Json, JsonObject } from "./json.js";
import type { Outcome } from "./model.js";
import type { InputRequest } from "./request.js";
import type { Run, RunStatus } from "./run.js";
import type { Approval, ToolContext } from "./tool.js";

/** The argument of `policy`: the tool call to allow or deny. */
export interface PolicyCall extends Pick<ToolContext, "runId" | "context" | "signal"> {
  readonly tool: string;
  // biome-ignore lint/suspicious/noExplicitAny: they are those of whichever tool was called
  readonly args: any;
  /** If a sub-agent made the call: the names of the sub-agent tools, from the root down. */
  readonly path: readonly string[];
  readonly owner: string | undefined;
  readonly metadata: JsonObject | undefined;
  /** Present once the call has been confirmed or reviewed. */
  readonly approval?: Approval;
}

/**
 * A callback that can deny any tool call. Return `undefined` to let the call go on to its
 * confirmation and review, or `{ deny: reason }`. Any other value also denies the call.
 *
 * @example
 * createAgent({
 *   name: "refunds",
 *   policy: ({ args }) => (args.amount > 5000 ? { deny: "That is over the limit." } : undefined),
 * });
 */
export type Policy = (call: PolicyCall) => PolicyVerdict | PromiseLike<PolicyVerdict>;
/** What `policy` returns: `undefined` to allow the call, or `{ deny: reason }`. */
// biome-ignore lint/suspicious/noConfusingVoidType: a function with no `return` has this type
export type PolicyVerdict = { readonly deny: string } | undefined | void;

/** The third argument of `notify`: why it is being called, and a place to keep state. */
export interface Notice {
  /** Stays the same when this notice is retried. Use it to drop duplicates. */
  readonly id: string;
  readonly reason: "opened" | "voted" | "reminder" | "settled";
  /** What this callback last passed to `keep` for this request. */
  readonly state: Json | undefined;
  /** Saves JSON, such as a message's id, for this request's later notices. */
  keep(state: unknown): void;
}

/** A `notify` callback, which tells someone about a request. If it throws, `sweep` retries it. */
export type Notifier<Output = Json> = (
  request: InputRequest,
  run: Run<Output>,
  notice: Notice,
) => unknown;

/** Someone who may be an approver. Askance trusts these values, so take them from your login. */
export interface Person {
  /** The person's id, which is matched against a review's `approvers.people`. */
  readonly actor: string;
  /** The person's roles, which are matched against a review's `approvers.roles`. */
  readonly roles?: readonly string[] | undefined;
}

/** The argument of `inbox`: whose inbox to read, and which page. */
export interface InboxQuery extends Person {
  /** The most items in one page. Default 50. */
  readonly limit?: number | undefined;
  /** The `cursor` of the previous page, to get the next page. */
  readonly cursor?: string | undefined;
}

/** An approvers' request, with the id and owner of its run. */
export interface InboxItem {
  /** A URL-safe id for this item. Pass it to `inboxItem` or `answerInbox`. */
  readonly ref: string;
  readonly runId: string;
  readonly owner?: string;
  readonly request: InputRequest;
}

/** One page of an approver's inbox, oldest first. */
export interface InboxPage {
  readonly items: readonly InboxItem[];
  /** Present if there are more items. Pass it to `inbox` to get the next page. */
  readonly cursor?: string;
}

/** The time range of `decisions`, in epoch milliseconds. */
export interface DecisionQuery {
  /** Only calls that ended at this time or later. */
  readonly since?: number | undefined;
  /** Only calls that ended before this time. */
  readonly until?: number | undefined;
}

/** One record of the audit log: how a tool call that needed approval, or was denied, ended. */
export interface DecisionRecord {
  readonly at: number;
  readonly runId: string;
  readonly owner?: string;
  readonly tool: string;
  readonly path?: readonly string[];
  readonly args: JsonObject;
  readonly idempotencyKey: string;
  /** Every request about the call, with the answers and votes. */
  readonly requests: readonly InputRequest[];
  readonly outcome: Outcome;
  /** Present if this is a second record, for a result that arrived after the call was closed. */
  readonly late?: true;
}

/** The argument of `prune`: which runs to delete. */
export interface PruneOptions {
  /** Only runs that were last saved before this time, in epoch milliseconds. */
  readonly updatedBefore: number;
  /**
   * Only runs with one of these statuses. Default: completed, failed and cancelled. A run with one
   * of those three is kept while it has an open call.
   */
  readonly statuses?: readonly RunStatus[] | undefined;
  /** The most runs to delete. Default: no limit. */
  readonly limit?: number | undefined;
}
