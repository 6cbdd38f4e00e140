import type { Json, JsonObject, JsonSchema } from "./json.js";
import type { Outcome } from "./model.js";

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

/** People by name, and anyone who has one of the roles. The two never match each other. */
export interface Approvers {
  readonly people?: readonly string[] | undefined;
  readonly roles?: readonly string[] | undefined;
}

export interface Reminder {
  /** From when the request opens. */
  readonly afterMs: number;
  /** They may answer too from then on. */
  readonly approvers?: Approvers | undefined;
}

export interface Vote {
  readonly by: string;
  readonly approved: boolean;
  readonly at: number;
  readonly note?: string;
  readonly privateNote?: string;
}

/** Another review of the same tool in the same run, as it now stands. */
export interface EarlierReview {
  readonly id: string;
  readonly tool: string;
  readonly requestedAt: number;
  readonly status: RequestStatus;
  /** Left out if they are over 2 kB. */
  readonly args?: JsonObject;
  readonly approved?: boolean;
  /** How its call ended. */
  readonly outcome?: Outcome;
}

interface RequestOf<Kind extends string, Input> {
  /** Random, and never reused. */
  readonly id: string;
  readonly kind: Kind;
  readonly status: RequestStatus;
  /** Makes sense alone, as in a notification. */
  readonly message: string;
  /** What a valid `input` looks like. Present while the request is pending. */
  readonly schema?: JsonSchema;
  readonly tool: string;
  readonly callId: string;
  readonly args: JsonObject;
  readonly details?: Json;
  /** Of a sub-agent's request: the names of the sub-agent tools, from the root down. */
  readonly path?: readonly string[];
  /** Of a request that asks again: what the tool's own schema refused in the last answer. */
  readonly issues?: readonly Omit<Issue, "request">[];
  readonly requestedAt: number;
  readonly expiresAt?: number;
  readonly input?: Input;
  readonly note?: string;
  /** When it was settled, by a person or otherwise. */
  readonly answeredAt?: number;
  readonly answeredBy?: string;
  readonly privateNote?: string;
  /** Only an approvers' request has this and the rest. Over HTTP, its run's owner sees none of them. */
  readonly approvers?: Approvers;
  /** How many must approve, or choose to retry. */
  readonly quorum?: number;
  readonly votes?: readonly Vote[];
  /** The run's owner and actors when the review opened. Unless `allowSelf`, they cannot answer. */
  readonly requestedBy?: readonly string[];
  readonly allowSelf?: true;
  readonly reminders?: readonly Reminder[];
}

export interface Decision {
  readonly approved: boolean;
  /** The whole arguments, edited. In the request's schema only if the tool has `allowEdit`. */
  readonly args?: JsonObject;
  /** In the request's schema only if the tool has `allowRemember`. */
  readonly remember?: boolean;
  /** With a rejection: end the run too. */
  readonly stop?: boolean;
}

export interface Field {
  readonly name: string;
  /** The type that the model asked for. A tool's own fields have their type in the schema. */
  readonly type?: "str" | "int" | "float" | "bool" | "list" | "dict";
  readonly description?: string;
  readonly required: boolean;
  /** Mask it. Its value is stored as `"[secret]"`. */
  readonly secret?: boolean;
}

export interface QuestionOption {
  readonly label: string;
  /** Unique within the question. */
  readonly value: string;
  readonly description?: string;
  readonly preview?: string;
}

export interface Question {
  /** The key of its answer: the question's text, made unique. The header is accepted too. */
  readonly key: string;
  readonly question: string;
  readonly header?: string;
  readonly multiSelect: boolean;
  readonly required: boolean;
  readonly allowFreeText: boolean;
  readonly placeholder?: string;
  readonly options: readonly QuestionOption[];
}

export interface Choice {
  readonly values: readonly string[];
  readonly freeText?: string;
}

export interface ConfirmationRequest extends RequestOf<"confirmation", Decision> {
  /** The calls that `remember` would cover, if the tool's `allowRemember` is a function. */
  readonly scope?: string;
}

/** Answered with `approve` or `reject`, by approvers. A requester may `dismiss` it. */
export interface ReviewRequest extends RequestOf<"review", { readonly approved: boolean }> {
  /** The run's last ten reviews of this tool. */
  readonly earlier?: readonly EarlierReview[];
}

export interface UserInputRequest extends RequestOf<"user_input", JsonObject> {
  readonly fields: readonly Field[];
}

export interface QuestionRequest extends RequestOf<"question", Readonly<Record<string, Choice>>> {
  readonly questions: readonly Question[];
}

export type ProvideInputRequest = RequestOf<"provide_input", Json>;

/** Raised by a running tool that returned `needsInput`. */
export interface ToolInputRequest extends RequestOf<"tool_input", Json> {
  /** An `input` of `null` declines, whatever the schema says. */
  readonly declinable?: boolean;
}

export type ExternalToolRequest = RequestOf<
  "external_tool",
  { readonly result: Json } | { readonly error: string }
>;

export type UnknownOutcomeRequest = RequestOf<
  "unknown_outcome",
  { readonly action: "retry" | "succeeded" | "failed"; readonly result?: Json }
>;

/** A pause. More kinds may be added; each can be answered from its `schema`. */
export type InputRequest =
  | ConfirmationRequest
  | UserInputRequest
  | QuestionRequest
  | ProvideInputRequest
  | ToolInputRequest
  | ExternalToolRequest
  | UnknownOutcomeRequest
  | ReviewRequest;

export interface Signature {
  readonly note?: string | undefined;
  /** Who answered. The host vouches for it. */
  readonly answeredBy?: string | undefined;
  /** Their roles, which count for an approvers' request. The host vouches for them. */
  readonly roles?: readonly string[] | undefined;
  /** For the record. Unlike `note`, it reaches neither the model nor, over HTTP, the run's owner. */
  readonly privateNote?: string | undefined;
}

export type Answer = Signature &
  (
    | { readonly id: string; readonly input: unknown }
    | { readonly id: string; readonly dismiss: true }
  );

/** Answers the one pending request, if that is a `provide_input`. It never approves anything. */
export interface BareAnswer extends Signature {
  readonly input: unknown;
}
