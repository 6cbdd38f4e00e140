// The waits that a drive went on from. The log has them, so the process that paused may be gone.
import type { LogEntry } from "../runtime/entry.js";
import type { InputRequest } from "../types/request.js";
import { type Span, set } from "./spans.js";
import { spanContextOf } from "./traceparent.js";

/** Links to the drive that opened each request, and records the longest wait. */
export function recordWaits(span: Span, entries: readonly LogEntry[], traceparent: string): void {
  const requests = settledFor(entries, traceparent);
  if (requests.length === 0) return;
  set(span, { "askance.wait.duration_ms": Math.max(...requests.map(waitOf)) });

  const openers = new Map<string, string | undefined>();
  for (const { records, trace } of entries) {
    for (const { opened } of records) if (opened) openers.set(opened, trace);
  }
  for (const request of requests) {
    const opener = openers.get(request.id);
    const context = opener !== traceparent && spanContextOf(opener);
    if (!context) continue;
    const attributes = {
      "gen_ai.tool.name": request.tool,
      "askance.request.id": request.id,
      "askance.request.kind": request.kind,
      "askance.request.status": request.status,
      "askance.wait.duration_ms": waitOf(request),
    };
    span.addLink?.({ context, attributes });
  }
}

/** Two processes' clocks may differ. */
const waitOf = ({ requestedAt, answeredAt = requestedAt }: InputRequest): number =>
  Math.max(0, answeredAt - requestedAt);

/**
 * The requests that this drive settled, and those settled by calls that do not drive, such as
 * `answer`, if this drive was the next to save. So each wait is reported once.
 */
function settledFor(entries: readonly LogEntry[], traceparent: string): InputRequest[] {
  const own: InputRequest[] = [];
  let unclaimed: InputRequest[] = [];
  for (const { records, trace } of entries) {
    for (const { settled } of records) if (settled) unclaimed.push(settled);
    if (trace === traceparent) own.push(...unclaimed);
    // A drive that was not traced is known by its work.
    if (trace || records.some(({ started, model }) => started ?? model)) unclaimed = [];
  }
  return own;
}
