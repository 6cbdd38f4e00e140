// What a person is told when their answer is not taken.

import { AskanceError, type ErrorCode } from "../error.js";
import type { Report } from "../util/report.js";

export const MESSAGES = {
  unlinked: "Your Slack account is not linked to anyone who can answer this.",
  notYours:
    "You cannot answer this. You are not one of its approvers, or you asked for it yourself, or it was deleted.",
  tooLate: "This has already been decided or closed, so your answer was not counted.",
  forbidden: "You are not allowed to give this answer.",
  toolChanged: "The tool has changed since this was asked, so it cannot be approved.",
  failed: "Something failed, and your answer may not have been saved. Try again.",
};

const BY_CODE: Partial<Record<ErrorCode, string>> = {
  unknown_run: MESSAGES.notYours,
  unknown_request: MESSAGES.notYours,
  already_settled: MESSAGES.tooLate,
  run_ended: MESSAGES.tooLate,
  forbidden: MESSAGES.forbidden,
  tool_changed: MESSAGES.toolChanged,
};

export class Refusal extends Error {
  /** If so, a dialog stays open with what was typed. */
  readonly canRetry: boolean;

  constructor(message: string, { canRetry = false } = {}) {
    super(message);
    this.canRetry = canRetry;
  }
}

/** The cause of a failure of the server's own is reported, and never shown in Slack. */
export function refusalOf(error: unknown, report: Report): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof AskanceError) {
    const words = BY_CODE[error.code];
    if (words) return new Refusal(words);
    if (error.code === "invalid_answer") {
      const why = error.issues.map(({ message }) => message).join("; ") || error.message;
      return new Refusal(`This answer was refused: ${why}`, { canRetry: true });
    }
  }
  report(error);
  return new Refusal(MESSAGES.failed, { canRetry: true });
}
