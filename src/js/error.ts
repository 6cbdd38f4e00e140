import type { Issue } from "./types/request.js";

/** The `code` of an `AskanceError`, or of a failed run's `error`. More codes may be added. */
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

/** The optional third argument of the `AskanceError` constructor. */
export interface ErrorDetails {
  readonly issues?: readonly Issue[] | undefined;
  readonly runId?: string | undefined;
  readonly cause?: unknown;
}

/**
 * The error that Askance throws. Check its `code`, which is stable across releases. A model's
 * failure is not thrown: the run is returned as `failed`, with the code in `run.error`.
 *
 * @example
 * try {
 *   await agent.resume(run.id, approve(request));
 * } catch (error) {
 *   if (!(error instanceof AskanceError && error.code === "already_settled")) throw error;
 * }
 */
export class AskanceError extends Error {
  override readonly name = "AskanceError";
  readonly code: ErrorCode;
  /** For `invalid_answer`, what is wrong with each field. Empty for other codes. */
  readonly issues: readonly Issue[];
  /** The id of the run that the error is about, if known. */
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
