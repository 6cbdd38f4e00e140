// What both handlers offer the server's own code, across all owners.
import type { RunSummary } from "../types/run.js";
import type {
  DecisionQuery,
  DecisionRecord,
  InboxItem,
  InboxPage,
  InboxQuery,
  Person,
  PruneOptions,
} from "../types/team.js";

/** The part of a Worker's `ExecutionContext` that the handler uses. */
export interface Lifetime {
  waitUntil?(work: Promise<unknown>): void;
}

/** An approver's answer, such as `{ input: { approved: true } }`. */
export interface InboxAnswer {
  readonly input: unknown;
  /** If this answer settles the request, the requester and the model read it. */
  readonly note?: string | undefined;
  /** Only approvers and the host read it. */
  readonly privateNote?: string | undefined;
}

/** None of these asks `authenticate`: the caller vouches for each person. */
export interface HostMethods<Env = unknown> {
  /** The approvers' requests that this person may answer and has not, oldest first. */
  inbox(query: InboxQuery, env?: Env): Promise<InboxPage>;
  /** One request, pending or settled, if this person is one of its approvers. */
  inboxItem(ref: string, person: Person, env?: Env): Promise<InboxItem | undefined>;
  /**
   * Returns once the answer is saved. The run then goes on as its owner. Throws `unknown_run`
   * where `inboxItem` gives nothing.
   */
  answerInbox(
    ref: string,
    person: Person,
    answer: InboxAnswer,
    env?: Env,
    ctx?: Lifetime,
  ): Promise<InboxItem>;
  /** How each gated or denied call ended, oldest first. */
  decisions(query?: DecisionQuery, env?: Env): AsyncIterable<DecisionRecord>;
  /** Deletes old runs, and returns their ids. */
  prune(options: PruneOptions, env?: Env): Promise<string[]>;
  /** Removes a run's data, even if it has had a review. */
  delete(run: Pick<RunSummary, "id" | "owner">, env?: Env): Promise<void>;
}
