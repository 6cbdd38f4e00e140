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

/** A Worker's `ExecutionContext`. The handler uses it to keep working after it has responded. */
export interface Lifetime {
  waitUntil?(work: Promise<unknown>): void;
}

/** An approver's answer for `answerInbox`, such as `{ input: { approved: true } }`. */
export interface InboxAnswer {
  readonly input: unknown;
  /** A comment. If this answer closes the request, the requester and the model read it. */
  readonly note?: string | undefined;
  /** A comment that only approvers and your server code can read. */
  readonly privateNote?: string | undefined;
}

/**
 * The methods that a handler offers your own server code. They work across all owners and do not
 * call `authenticate`, so check who is asking first.
 */
export interface HostMethods<Env = unknown> {
  /** Returns the approvers' requests that wait for this person, oldest first. */
  inbox(query: InboxQuery, env?: Env): Promise<InboxPage>;
  /**
   * Returns one request, open or closed, or `undefined` unless this person is an approver of it.
   */
  inboxItem(ref: string, person: Person, env?: Env): Promise<InboxItem | undefined>;
  /**
   * Saves an approver's answer, and returns the updated item. The run then continues in the
   * background, as its owner.
   *
   * @throws {AskanceError} `unknown_run` if `inboxItem` would return `undefined`, and otherwise the
   * codes of `agent.answer`.
   */
  answerInbox(
    ref: string,
    person: Person,
    answer: InboxAnswer,
    env?: Env,
    ctx?: Lifetime,
  ): Promise<InboxItem>;
  /**
   * Yields the audit log, oldest first: a record for each tool call that needed approval or was
   * denied.
   */
  decisions(query?: DecisionQuery, env?: Env): AsyncIterable<DecisionRecord>;
  /** Deletes old runs, including their audit records, and returns their ids. */
  prune(options: PruneOptions, env?: Env): Promise<string[]>;
  /** Deletes a run's data, even if the run has had a review, which its owner cannot do. */
  delete(run: Pick<RunSummary, "id" | "owner">, env?: Env): Promise<void>;
}
