import type { Json, JsonObject, JsonSchema } from "./json.js";

export type RequestStatus =
  "pending" | "answered" | "dismissed" | "expired" | "superseded" | "cancelled";

/** One thing that is wrong with an answer. */
export interface Issue {
  /** The id of the request. */
  readonly request: string;
  /** A JSON Pointer into the answer's `input`; empty for the whole of it. */
  readonly path: string;
  readonly message: string;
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

export type ConfirmationRequest = RequestOf<"confirmation", Decision>;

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
  | UnknownOutcomeRequest;

export interface Signature {
  readonly note?: string | undefined;
  /** Who answered. The host vouches for it. */
  readonly answeredBy?: string | undefined;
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
