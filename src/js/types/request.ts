import type { Json, JsonObject, JsonSchema } from "./json.js";
import type { Outcome } from "./model.js";

/** Whether a request is still `pending`, or how it was closed. */
export type RequestStatus =
  "pending" | "answered" | "dismissed" | "expired" | "superseded" | "cancelled";

/** The stable name of what is wrong with an answer. Later releases may add names. */
export type IssueCode =
  | "required"
  | "blank"
  | "not_allowed"
  | "type"
  | "enum"
  | "minimum"
  | "exclusive_minimum"
  | "maximum"
  | "exclusive_maximum"
  | "multiple_of"
  | "min_length"
  | "max_length"
  | "format"
  | "pattern"
  | "min_items"
  | "max_items"
  | "unique_items"
  | "min_properties"
  | "max_properties"
  | "custom";

/** One thing that is wrong with an answer. */
export interface Issue {
  /** The id of the request. */
  readonly request: string;
  /** A JSON Pointer into the answer's `input`; empty for the whole of it. */
  readonly path: string;
  /** In English, such as "must be at least 3". */
  readonly message: string;
  /** What to translate by. Every issue of an `invalid_answer` error has one. */
  readonly code?: IssueCode;
  /** What the schema asks for: a limit, a format, a pattern, or up to 20 types or values. */
  readonly expected?: Json;
}

/** Who may vote on a review: the listed people, and anyone who has one of the listed roles. */
export interface Approvers {
  /** Matched against an answer's `answeredBy`. */
  readonly people?: readonly string[] | undefined;
  /** Matched against an answer's `roles`. */
  readonly roles?: readonly string[] | undefined;
}

/** Calls `notify` again if a review is still waiting, and can escalate it. `sweep` sends it. */
export interface Reminder {
  /** When to remind, counted from when the request opens. */
  readonly afterMs: number;
  /** More approvers, who may also vote from that time on. */
  readonly approvers?: Approvers | undefined;
}

/** One approver's approval or rejection, as listed in `request.votes`. */
export interface Vote {
  readonly by: string;
  readonly approved: boolean;
  readonly at: number;
  readonly note?: string;
  readonly privateNote?: string;
}

/** An earlier review of the same tool in the same run, as listed in `request.earlier`. */
export interface EarlierReview {
  readonly id: string;
  readonly tool: string;
  readonly requestedAt: number;
  readonly status: RequestStatus;
  /** The call's arguments. Left out if they are over 2 kB. */
  readonly args?: JsonObject;
  readonly approved?: boolean;
  /** How its call ended. */
  readonly outcome?: Outcome;
}

interface RequestOf<Kind extends string, Input> {
  /** A random id that is never reused. */
  readonly id: string;
  readonly kind: Kind;
  readonly status: RequestStatus;
  /** Text to show the person. It makes sense alone, as in a notification. */
  readonly message: string;
  /** The JSON Schema of a valid answer's `input`. Present while the request is pending. */
  readonly schema?: JsonSchema;
  readonly tool: string;
  readonly callId: string;
  readonly args: JsonObject;
  readonly details?: Json;
  /** If a sub-agent asked: the names of the sub-agent tools, from the root down. */
  readonly path?: readonly string[];
  /** If the request asks again: why the tool's schema refused the last answer. */
  readonly issues?: readonly Omit<Issue, "request">[];
  readonly requestedAt: number;
  readonly expiresAt?: number;
  /** The answer's `input`, once the request is answered. */
  readonly input?: Input;
  readonly note?: string;
  /** When the request was closed, with or without an answer. */
  readonly answeredAt?: number;
  readonly answeredBy?: string;
  readonly privateNote?: string;
  /**
   * Who may answer. Only an approvers' request has this property and those below it. Over HTTP, the
   * run's owner sees none of them.
   */
  readonly approvers?: Approvers;
  /** How many people must approve, or choose to retry. */
  readonly quorum?: number;
  readonly votes?: readonly Vote[];
  /** The run's owner and actors when the review opened. They cannot vote without `allowSelf`. */
  readonly requestedBy?: readonly string[];
  readonly allowSelf?: true;
  readonly reminders?: readonly Reminder[];
}

/** The `input` that answers a confirmation. `approve` and `reject` build it for you. */
export interface Decision {
  readonly approved: boolean;
  /** Replaces all of the call's arguments. The tool must have `allowEdit`. */
  readonly args?: JsonObject;
  /** Also approves the tool's later calls in this run. The tool must have `allowRemember`. */
  readonly remember?: boolean;
  /** With a rejection, also stops the run. */
  readonly stop?: boolean;
}

/** One value that a `user_input` request asks the person for. */
export interface Field {
  readonly name: string;
  /** The type that the model asked for. A tool's own fields have their type in the schema. */
  readonly type?: "str" | "int" | "float" | "bool" | "list" | "dict";
  readonly description?: string;
  readonly required: boolean;
  /** Hide the value as it is typed. Askance saves `"[secret]"` in its place. */
  readonly secret?: boolean;
}

/** One of the choices that a multiple-choice question offers. */
export interface QuestionOption {
  readonly label: string;
  /** Unique within the question. */
  readonly value: string;
  readonly description?: string;
  readonly preview?: string;
}

/** One multiple-choice question of a `question` request. */
export interface Question {
  /** The key to answer under: the question's text, made unique. The header also works as a key. */
  readonly key: string;
  readonly question: string;
  readonly header?: string;
  readonly multiSelect: boolean;
  readonly required: boolean;
  readonly allowFreeText: boolean;
  readonly placeholder?: string;
  readonly options: readonly QuestionOption[];
}

/** The answer to one question: the values of the chosen options, and any text that was typed. */
export interface Choice {
  readonly values: readonly string[];
  readonly freeText?: string;
}

/**
 * Asks the person who is chatting whether a tool call may run. Answer with `approve` or `reject`.
 */
export interface ConfirmationRequest extends RequestOf<"confirmation", Decision> {
  /** The calls that `remember` would cover, if the tool's `allowRemember` is a function. */
  readonly scope?: string;
}

/**
 * Asks approvers whether a tool call may run. They vote with `approve` or `reject`. A requester can
 * withdraw it with `dismiss`.
 */
export interface ReviewRequest extends RequestOf<"review", { readonly approved: boolean }> {
  /** The run's last ten reviews of this tool. */
  readonly earlier?: readonly EarlierReview[];
}

/** Asks a person to fill in `fields`. Answer with `respond(request, { [name]: value })`. */
export interface UserInputRequest extends RequestOf<"user_input", JsonObject> {
  readonly fields: readonly Field[];
}

/** Asks multiple-choice `questions`. Answer with `respond(request, { [key]: { values } })`. */
export interface QuestionRequest extends RequestOf<"question", Readonly<Record<string, Choice>>> {
  readonly questions: readonly Question[];
}

/** An open question from `askUser`. Answer with text, or with JSON that fits its `schema`. */
export type ProvideInputRequest = RequestOf<"provide_input", Json>;

/** A question from a tool that returned `needsInput`. Answer with `respond`. */
export interface ToolInputRequest extends RequestOf<"tool_input", Json> {
  /** If true, the person can decline with an `input` of `null`, whatever the schema says. */
  readonly declinable?: boolean;
}

/**
 * Asks your code for the result of a tool that has no `execute`. Answer with
 * `respond(request, { result })` or `respond(request, { error })`.
 */
export type ExternalToolRequest = RequestOf<
  "external_tool",
  { readonly result: Json } | { readonly error: string }
>;

/**
 * Asks what happened to a tool call that started but has no result, as after a crash. Answer with
 * `respond(request, { action })`, where `action` is `"retry"`, `"succeeded"` or `"failed"`.
 */
export type UnknownOutcomeRequest = RequestOf<
  "unknown_outcome",
  { readonly action: "retry" | "succeeded" | "failed"; readonly result?: Json }
>;

/**
 * Something that a run needs from a person, as listed in `run.pending`. Check `kind` to tell
 * requests apart. More kinds may be added, and you can answer any kind from its `schema`.
 */
export type InputRequest =
  | ConfirmationRequest
  | UserInputRequest
  | QuestionRequest
  | ProvideInputRequest
  | ToolInputRequest
  | ExternalToolRequest
  | UnknownOutcomeRequest
  | ReviewRequest;

/** The options that every answer takes: who answered, and their notes. */
export interface Signature {
  /**
   * A comment that is saved with the answer. The model reads the note of a confirmation, of a
   * review's deciding vote, and of any other answer that closes the call.
   */
  readonly note?: string | undefined;
  /** Who answered. Askance does not verify it, so take it from your authentication. */
  readonly answeredBy?: string | undefined;
  /** That person's roles, for a vote on a review. Askance does not verify them. */
  readonly roles?: readonly string[] | undefined;
  /** A comment for the record. The model never reads it, and nor does the run's owner over HTTP. */
  readonly privateNote?: string | undefined;
}

/**
 * An answer to one request, as plain JSON. Build it with `approve`, `reject`, `respond` or
 * `dismiss`.
 */
export type Answer = Signature &
  (
    | { readonly id: string; readonly input: unknown }
    | { readonly id: string; readonly dismiss: true }
  );

/**
 * An answer without a request id. It applies only if the one pending request is a `provide_input`,
 * so it can never approve anything.
 */
export interface BareAnswer extends Signature {
  readonly input: unknown;
}
