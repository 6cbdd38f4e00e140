// Errors as application/problem+json (RFC 9457).

import { AskanceError, type ErrorCode } from "../error.js";
import type { Report } from "../util/report.js";

/** A code that is not here is the server's own failure. */
const STATUSES: Partial<Record<ErrorCode, number>> = {
  invalid_input: 400,
  forbidden: 403,
  unknown_run: 404,
  already_settled: 409,
  conflict: 409,
  run_busy: 409,
  run_ended: 409,
  run_exists: 409,
  tool_changed: 409,
  limit_exceeded: 413,
  invalid_answer: 422,
  unknown_request: 422,
  store_failed: 503,
};

const TITLES: Record<number, string> = {
  400: "Bad Request",
  401: "Unauthorized",
  403: "Forbidden",
  404: "Not Found",
  405: "Method Not Allowed",
  409: "Conflict",
  410: "Gone",
  413: "Content Too Large",
  415: "Unsupported Media Type",
  422: "Unprocessable Content",
  500: "Internal Server Error",
  503: "Service Unavailable",
};

export function problem(
  status: number,
  { code, message, issues = [] }: { code: string; message: string; issues?: readonly unknown[] },
  headers: Record<string, string> = {},
): Response {
  const body = { title: TITLES[status], status, code, detail: message, issues };
  return Response.json(body, {
    status,
    headers: { ...headers, "content-type": "application/problem+json" },
  });
}

export function problemFrom(error: unknown, report: Report): Response {
  const ours = error instanceof AskanceError ? error : undefined;
  const status = (ours && STATUSES[ours.code]) ?? 500;
  if (ours && status < 500) return problem(status, ours);
  report(error);
  const code = ours?.code ?? "internal";
  return status === 503
    ? problem(status, { code, message: "The store failed. Try again." }, { "retry-after": "1" })
    : problem(status, { code, message: "The server failed. Its log has the cause." });
}

/** For a request that no route takes. */
export const refusal = (status: number, message: string, headers?: Record<string, string>) =>
  problem(status, { code: "invalid_input", message }, headers);

export function refuse(message: string): never {
  throw new AskanceError("invalid_input", message);
}

export const unknownRun = (id: string): AskanceError =>
  new AskanceError("unknown_run", `There is no run with the id "${id}".`, { runId: id });

/** The same for a request that does not exist and for one that is others' to answer. */
export const unknownItem = (): AskanceError =>
  new AskanceError("unknown_run", "There is no such request, or it is not yours to answer.");
