import type { Issue } from "./types/request.js";

/** Stable. More may be added. */
export type ErrorCode =
  // Thrown by the agent's methods.
  | "invalid_config"
  | "invalid_input"
  | "invalid_answer"
  | "unknown_run"
  | "unknown_request"
  | "already_settled"
  | "run_exists"
  | "run_ended"
  | "run_busy"
  | "forbidden"
  | "tool_changed"
  | "invalid_snapshot"
  | "newer_format"
  | "conflict"
  | "limit_exceeded"
  | "store_failed"
  | "engine_failed"
  // Found in a failed run's `error`.
  | "step_limit"
  | "policy_failed"
  | "interrupted"
  | "validator_failed"
  | "model_failed"
  | "invalid_reply"
  | "authentication"
  | "rate_limit"
  | "context_overflow"
  | "network"
  | "refusal";

// Each subpath of the package is bundled alone, so `instanceof` goes by a shared mark.
const MARK = Symbol.for("askance.error");

export interface ErrorDetails {
  readonly issues?: readonly Issue[] | undefined;
  readonly runId?: string | undefined;
  readonly cause?: unknown;
}

export class AskanceError extends Error {
  override readonly name = "AskanceError";
  readonly code: ErrorCode;
  /** Of `invalid_answer`: what is wrong, field by field. Otherwise empty. */
  readonly issues: readonly Issue[];
  /** The run that the call was about, if it got that far. */
  readonly runId: string | undefined;

  constructor(code: ErrorCode, message: string, details: ErrorDetails = {}) {
    super(message, details.cause === undefined ? {} : { cause: details.cause });
    this.code = code;
    this.issues = details.issues ?? [];
    this.runId = details.runId;
    Object.defineProperty(this, MARK, { value: true });
  }

  static override [Symbol.hasInstance](value: unknown): value is AskanceError {
    return typeof value === "object" && value !== null && MARK in value;
  }
}

/** The words of anything that was thrown. */
export function messageOf(thrown: unknown): string {
  try {
    const message = (thrown as { message?: unknown } | null)?.message;
    if (typeof message === "string" && message) return message;
    return typeof thrown === "object" && !(thrown instanceof Error)
      ? JSON.stringify(thrown)
      : String(thrown);
  } catch {
    return "an error that cannot be printed";
  }
}
