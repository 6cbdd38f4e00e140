// Following a run over a connection that may break.

import { AskanceError } from "../../error.js";
import type { EventOptions } from "../../types/agent.js";
import type { RunEvent, RunView } from "../../types/run.js";
import { parseFrozen } from "../../util/plain.js";
import { applyChange, type ViewChange } from "../view-change.js";
import {
  backOff,
  type Exchange,
  hasCode,
  isPassing,
  overNetwork,
  pathOf,
  type Transport,
} from "./transport.js";

/** Many of the server's heartbeats. A connection can die without a word. */
const LONGEST_SILENCE_MS = 30_000;

/** The values of one connection. It returns only if the server says that there are no more. */
async function* stream<T>(request: Transport, exchange: Exchange): AsyncGenerator<T> {
  const response = await request({ ...exchange, headers: { accept: "text/event-stream" } });
  if (response.status === 204 || !response.body) return;
  const reader = response.body.getReader();
  const close = () => void reader.cancel().catch(() => {});
  exchange.signal?.addEventListener("abort", close);
  const decoder = new TextDecoder();
  let unended = "";
  try {
    while (!exchange.signal?.aborted) {
      const silence = setTimeout(close, LONGEST_SILENCE_MS);
      const { done, value } = await overNetwork(reader.read(), exchange.signal).finally(() =>
        clearTimeout(silence),
      );
      if (done) break;
      // The server writes each value on one line.
      const lines = decoder.decode(value, { stream: true }).split("\n");
      lines[0] = unended + lines[0];
      unended = lines.pop() as string;
      for (const line of lines) {
        if (line === "event: end") return;
        if (line.startsWith("data:")) yield parseFrozen<T>(line.slice("data:".length));
      }
    }
    throw new AskanceError("network", "The connection to the server was lost.");
  } finally {
    exchange.signal?.removeEventListener("abort", close);
    close();
  }
}

export async function* events(
  request: Transport,
  runId: string,
  { after, signal }: EventOptions,
): AsyncGenerator<RunEvent> {
  let [hasBegun, hasDraft] = [false, false];
  for (let failures = 0; !signal?.aborted; await backOff(failures++, signal)) {
    const path = pathOf(runId, `/events${after ? `?after=${encodeURIComponent(after)}` : ""}`);
    try {
      for await (const event of stream<RunEvent>(request, { path, signal, runId })) {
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
    if (hasDraft) yield Object.freeze({ type: "draft_dropped", runId });
    hasDraft = false;
  }
}

/** The run as it is, then each change, until `signal` aborts. A failure is a view too. */
export async function* views(
  request: Transport,
  runId: string,
  signal: AbortSignal | undefined,
): AsyncGenerator<RunView<unknown>> {
  // A server that does not know the parameter sends whole runs, which are changes too.
  const path = pathOf(runId, "/watch?incremental=true");
  let shown: RunView<unknown> | undefined;
  for (let failures = 0; !signal?.aborted; await backOff(failures++, signal)) {
    let error: Error | undefined;
    try {
      for await (const change of stream<ViewChange>(request, { path, signal, runId })) {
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
