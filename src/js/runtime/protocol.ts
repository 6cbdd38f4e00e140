// Generated from the Rust types by `cargo test typescript`. Do not edit.
import type { AskanceError } from "../error.js";
import type { Attempt } from "../types/agent.js";
import type { InputRequest } from "../types/request.js";
import type { Change } from "../types/store.js";
import type { Approval, ToolContext } from "../types/tool.js";
import type { LogEntry as Entry, View } from "./entry.js";
import type { JsonText } from "./json-text.js";

export type Command = { verb: Verb, runId: string, token: string, owner?: string, actor?: string, idempotencyKey?: string, trace?: string,
/**
 * Whether the agent has `authorize`.
 */
authorizes: boolean,
/**
 * Whether the caller wants the action `accepted`.
 */
acknowledges: boolean, pollMs?: number, maxPollMs?: number, answers?: unknown, message?: unknown, metadata?: unknown, reason?: string, before?: number, tool?: string, args?: unknown,
/**
 * With `sweep`: whether the run comes from a list of those that are due.
 */
isDue?: boolean, updatedBefore?: number, statuses?: readonly string[], };

export type Verb = "get" | "snapshot" | "start" | "call" | "answer" | "resume" | "send" | "queue" | "rewind" | "stop" | "cancel" | "sweep" | "delete" | "deleteAsOwner" | "prune" | "restore";

export type Piece = { "document": unknown } | { "entry": unknown } | { "record": unknown } | { "texts": { roles: Array<string>, bytes: number, } };

export type Action = { "type": "load", from: number, known?: number, } | { "type": "save", expected?: number, head: string, entry: JsonText<Entry> | undefined, summary: JsonText<Change["summary"]>, imported?: Imported, } | { "type": "authorize", run: JsonText<View>, attempts: JsonText<Omit<Attempt, "run">[]>, } | { "type": "checkDriver", token: string, } | { "type": "perform", effects: JsonText<Effect[]>,
/**
 * Only with a notice.
 */
run: JsonText<View> | undefined, } | { "type": "abort", ticket: string, } | { "type": "endDraft", ticket: string, } | { "type": "showProgress", ticket: string, progress: string, } | { "type": "setTimer", timer: number, ms: number, } | { "type": "clearTimer", timer: number, } | { "type": "announce", entry?: number, pending: JsonText<InputRequest[]> | undefined, } | { "type": "accepted", run: JsonText<View>, } | { "type": "keep", id: string, work: string, hasResults: boolean, } | { "type": "forget", id: string, } | { "type": "finish", run: JsonText<View> | undefined,
/**
 * Without its log.
 */
snapshot: JsonText<object> | undefined, } | { "type": "fail", error: JsonText<Pick<AskanceError, "code" | "message" | "issues">>, };

export type Imported = "history" | { "logFrom": number };

export type Event = { "loaded": [number, string] | undefined } | "unchanged" | { "saved": boolean } | { "storeFailed": { reason: string, mayPass: boolean, } } | { "authorized": number } | { "liveness": Liveness } | { "done": { ticket: string, ending: Ending, } } | { "progress": { ticket: string, json: string, } } | { "timer": number } | "changed" | "halted";

export type Liveness = "alive" | "gone" | "unknown";

export type Ending = { "text": string } | { "json": JsonText<unknown> } | { "completion": JsonText<Completion> } | { "unusable": Failure } | { "paid": { ending: Ending, cost: JsonText<unknown>, } };

export type Effect = {
/**
 * Which piece of work this is.
 */
job: Job,
/**
 * What to do.
 */
task: Task,
/**
 * Of a [`Task::Notify`].
 */
notice?: Notice, };

export type Job = {
/**
 * Unique. Begin each ticket once.
 */
ticket: string,
/**
 * The sub-agent tools that lead to the agent whose model or tool is meant.
 */
path?: Array<string>,
/**
 * Whether it runs the tool. Such a job's end must be handed in, whatever has become of the run.
 */
executes?: boolean,
/**
 * Whether it delivers a notice.
 */
notifies?: boolean,
/**
 * The tool, if the work is for a call.
 */
tool?: string,
/**
 * The model's id of that call.
 */
callId?: string,
/**
 * The call's key, if its result goes on the record of decisions.
 */
gatedKey?: string, };

export type Task = { "model": Transcript } | { "summarize": Transcript } | { "validate": {
/**
 * What to validate.
 */
value: unknown, } } | { "gate": Invocation } | { "execute": Invocation } | { "notify": string } | { "policy": Invocation } | { "review": Invocation } | { "scope": Invocation } | { "enabled": Invocation };

export type Notice = {
/**
 * The same each time that this notice is tried.
 */
id: string,
/**
 * Why.
 */
reason: Reason,
/**
 * Which of the agent's notifiers is to be told.
 */
notifier: number,
/**
 * What that one last kept for this request.
 */
state?: unknown, };

export type Reason = "opened" | "voted" | "reminder" | "settled";

export type Transcript = {
/**
 * The index of the first message.
 */
from: number,
/**
 * The index after the last.
 */
to: number,
/**
 * A sub-agent's thread, or `None` for the root.
 */
thread?: string,
/**
 * What stands in for the messages before `from`.
 */
summary?: string,
/**
 * To each message, apply the first of these whose `to` is past its index.
 */
clips?: Array<Clip>,
/**
 * The run's.
 */
metadata?: ToolContext["metadata"],
/**
 * The run's.
 */
owner?: string,
/**
 * Each goes before its message, if that is among those sent.
 */
asides?: Array<Aside>, };

export type Clip = {
/**
 * The index after the last message that it applies to.
 */
to: number,
/**
 * How much of a result is shown.
 */
bytes: number, };

export type Aside = {
/**
 * The index of the message that it comes before.
 */
before: number,
/**
 * To be sent as a user message.
 */
text: string, };

export type Invocation = {
/**
 * Exactly what was approved. For [`Task::Execute`], the secrets are in `source`, or else here.
 */
args: unknown,
/**
 * The same across retries and restores.
 */
idempotencyKey: string,
/**
 * Whether the tool's own validator must run first: on `source`, or else on `args`.
 */
reparse?: boolean,
/**
 * After a [lossy](super::Verdict::lossy) verdict: the input from which to make the rest of `args`.
 */
source?: unknown,
/**
 * Who let it run.
 */
approval?: Approval,
/**
 * After a [`NeedsInput`](crate::request::NeedsInput): `{ input, state }`, or `{ dismissed, state }`.
 */
resumed?: ToolContext["resumed"],
/**
 * The run's.
 */
metadata?: ToolContext["metadata"],
/**
 * The run's.
 */
owner?: string, };

export type Completion = { "reply": unknown } | { "summary": string } | { "verdict": Verdict } | { "gate": unknown } | { "result": unknown } | { "value": unknown } | { "unusable": Failure } | { "needsInput": unknown } | { "unknown": string } | "notified" | { "interrupted": string } | { "failed": Failure } | { "json": string } | { "turn": unknown } | "allowed" | { "kept": {
/**
 * Any JSON.
 */
state: unknown,
/**
 * Whether it then delivered the notice.
 */
delivered: boolean, } } | { "wasted": [Failure, unknown] } | { "restricted": {
/**
 * The reply.
 */
turn: unknown,
/**
 * The [conditional](crate::config::Tool::conditional) tools that were not enabled.
 */
hidden: Array<string>, } };

export type Verdict = {
/**
 * Empty if the value is valid.
 */
issues: Array<Issue>,
/**
 * The value, normalised.
 */
value?: unknown,
/**
 * Whether `value` lacks secrets that are yet to come, or has stand-ins for what is not JSON.
 */
lossy: boolean,
/**
 * The schema as of now, if the host computes defaults. They go into input that is parsed again.
 */
schema?: unknown, };

export type Issue = {
/**
 * A JSON Pointer into the value. A missing or unexpected property is itself pointed at.
 */
path: string,
/**
 * For a person, such as "must be at least 3". It never repeats the value, which may be secret.
 */
message: string, };

export type Failure = {
/**
 * Such as `model_failed`, `rate_limit` or `step_limit`.
 */
code: string,
/**
 * The cause, for a person.
 */
message: string, };

export type Reparse = {
/**
 * What was approved.
 */
saved: unknown,
/**
 * The parts of the output that are not JSON.
 */
instances: Array<Instance>,
/**
 * Of a tool with secrets: the output's keys.
 */
keys?: Array<string>, };

export type Instance = { path: Array<string>, kind: InstanceKind,
/**
 * As it would be saved.
 */
json: unknown, };

export type InstanceKind = "date" | "bigint" | "other";

export type Revival = { args: unknown, replacements: Array<Replacement>, };

export type Replacement = { path: Array<string>, kind: InstanceKind, };
