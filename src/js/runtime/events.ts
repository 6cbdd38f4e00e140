// Every record of the log is an event, so what is told live and what is replayed are the same.
import type { InputRequest } from "../types/request.js";
import type { RunEvent } from "../types/run.js";
import { freeze } from "../util/plain.js";
import type { LogRecord } from "./entry.js";
import type { Log } from "./log.js";

/** The events of the entry at `index`, without those of its first `from` records. */
export function eventsOf(
  log: Log,
  index: number,
  pending: readonly InputRequest[],
  from = 0,
): RunEvent[] {
  const entry = log.entries[index];
  const request = (id: string) => pending.find((open) => open.id === id) ?? log.settled(id);
  return (entry?.records ?? []).flatMap((record, position) => {
    const told = position >= from && describe(record, request);
    if (!told) return [];
    return freeze({
      ...told,
      id: `${index}-${position}`,
      runId: log.id,
      at: entry?.at,
    }) as RunEvent;
  });
}

/** Where the event with this id stands: its entry, and its place in it. */
export function positionOf(id: string): [index: number, position: number] | undefined {
  const found = typeof id === "string" && /^(\d+)-(\d+)$/.exec(id.trim());
  return found ? [Number(found[1]), Number(found[2])] : undefined;
}

/** Nothing for a decision, which other records tell of, or for a record of a later release. */
function describe(record: LogRecord, request: (id: string) => InputRequest | undefined) {
  const { message, child, opened, settled, started, finished, late, compacted, status } = record;
  const about = (request?: InputRequest) =>
    request?.path ? { request, path: request.path } : { request };
  if (message) return { type: "message", message };
  if (child) return { type: "message", message: child.message, path: child.path };
  if (opened) return { type: "request_opened", ...about(request(opened)) };
  if (record.updated) return { type: "request_updated", ...about(request(record.updated)) };
  if (settled) return { type: "request_settled", ...about(settled) };
  if (started) return { type: "tool_started", ...started };
  if (finished) return { type: "tool_finished", ...finished };
  if (late) return { type: "late_result", ...late };
  if (compacted) return { type: "compacted", ...compacted };
  if (record.rewound !== undefined) return { type: "rewound", before: record.rewound };
  if (record.model) return { type: "model_finished", ...record.model };
  return status ? { type: "status", status } : undefined;
}
