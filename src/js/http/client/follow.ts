// Following a run over a connection that may break.
import type { EventOptions } from "../../types/agent.js";
import type { RunEvent, RunView } from "../../types/run.js";
import { applyChange } from "../view-change.js";
import { changes, eventsAfter, type Source } from "./connection.js";
import { StreamQuota } from "./stream-quota.js";
import { backOff, hasCode, isPassing, type Transport } from "./transport.js";

export const events = (request: Transport, runId: string, options: EventOptions) =>
  following(request, runId, options.signal, (source) => allEvents(source, options));

/** The run as it is, then each change, until `signal` aborts. A failure is a view too. */
export const views = (request: Transport, runId: string, signal: AbortSignal | undefined) =>
  following(request, runId, signal, (source) => allViews(source, signal));

async function* following<T>(
  request: Transport,
  runId: string,
  signal: AbortSignal | undefined,
  follow: (source: Source) => AsyncGenerator<T>,
): AsyncGenerator<T> {
  const quota = new StreamQuota(request.url, signal);
  try {
    yield* follow({ request, runId, quota });
  } finally {
    quota.leave();
  }
}

async function* allEvents(
  source: Source,
  { after, signal }: EventOptions,
): AsyncGenerator<RunEvent> {
  let [hasBegun, hasDraft] = [false, false];
  for (let failures = 0; !signal?.aborted; await backOff(failures++, signal)) {
    try {
      for await (const event of eventsAfter(source, after)) {
        if (signal?.aborted) return;
        [hasBegun, failures, after] = [true, 0, event.id ?? after];
        if (!event.path && event.type.endsWith("_delta")) hasDraft = true;
        else if (!event.path && ["message", "draft_dropped"].includes(event.type)) hasDraft = false;
        yield event;
      }
      return;
    } catch (error) {
      if (signal?.aborted || (hasBegun && hasCode(error, "unknown_run"))) return;
      if (!isPassing(error)) throw error;
    }
    // Deltas are not replayed, so the draft would have a hole in it.
    if (hasDraft) yield Object.freeze({ type: "draft_dropped", runId: source.runId });
    hasDraft = false;
  }
}

async function* allViews(
  source: Source,
  signal: AbortSignal | undefined,
): AsyncGenerator<RunView<unknown>> {
  let shown: RunView<unknown> | undefined;
  for (let failures = 0; !signal?.aborted; await backOff(failures++, signal)) {
    let error: Error | undefined;
    try {
      for await (const change of changes(source)) {
        failures = 0;
        shown = applyChange(shown, change);
        yield shown;
      }
    } catch (thrown) {
      if (signal?.aborted) return;
      if (!hasCode(thrown, "unknown_run")) error = thrown as Error;
    }
    const run = error && shown?.run;
    if (shown && shown.run === run && shown.error?.message === error?.message) continue;
    shown = Object.freeze({ run, draft: undefined, ...(error && { error }) });
    yield shown;
  }
}
