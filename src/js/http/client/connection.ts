// What one connection tells of a run: a stream, or polls if the browser has no stream to spare.
import { AskanceError } from "../../error.js";
import type { Run, RunEvent } from "../../types/run.js";
import { parseFrozen } from "../../util/plain.js";
import type { ViewChange } from "../view-change.js";
import type { StreamQuota } from "./stream-quota.js";
import { type Exchange, fetchJson, overNetwork, pathOf, type Transport } from "./transport.js";

/** Many of the server's heartbeats. A connection can die without a word. */
const LONGEST_SILENCE_MS = 30_000;
/** A follower that may not stream takes the saved events, and hangs up after this much silence. */
const VISIT_SILENCE_MS = 1000;
/** It visits after this many polls even if nothing has changed, in case a visit was cut short. */
const MOST_POLLS = 15;

/** One run, as one follower reaches it. */
export interface Source {
  readonly request: Transport;
  readonly runId: string;
  readonly quota: StreamQuota;
  /** Tells the run as it was at the last poll from any other. */
  polled?: string | undefined;
}

export async function* eventsAfter(
  source: Source,
  after: string | undefined,
): AsyncGenerator<RunEvent> {
  const { request, runId, quota } = source;
  for (let polls = 0; !quota.mayStream && polls < MOST_POLLS && !(await poll(source)); polls++) {
    await quota.untilNextPoll();
  }
  const path = pathOf(runId, `/events${after ? `?after=${encodeURIComponent(after)}` : ""}`);
  const exchange = { path, signal: quota.signal, runId };
  if (quota.mayStream) return yield* stream<RunEvent>(request, exchange);
  for await (const event of stream<RunEvent>(request, exchange, VISIT_SILENCE_MS)) {
    // Deltas follow the saved events, and would keep the connection for a whole reply.
    if (event.id === undefined) throw lost();
    yield event;
  }
}

export async function* changes(source: Source): AsyncGenerator<ViewChange> {
  const { request, runId, quota } = source;
  // A server that does not know the parameter sends whole runs, which are changes too.
  const path = pathOf(runId, "/watch?incremental=true");
  source.polled = undefined;
  for (;;) {
    const { mayStream, signal } = quota;
    signal.throwIfAborted();
    try {
      if (mayStream) return yield* stream<ViewChange>(request, { path, signal, runId });
      const run = await poll(source);
      if (run) yield { run };
      await quota.untilNextPoll();
    } catch (error) {
      // To change from streaming to polling, or back, is no failure.
      if (signal === quota.signal) throw error;
      source.polled = undefined;
    }
  }
}

/** Reads the run, and gives it if it has changed since the last poll. */
async function poll(source: Source): Promise<Run<unknown> | undefined> {
  const { request, runId, quota, polled } = source;
  const exchange = { path: pathOf(runId), signal: quota.signal, runId };
  const run = await fetchJson<Run<unknown>>(request, exchange);
  source.polled = `${run.createdAt} ${run.revision}`;
  return source.polled === polled ? undefined : run;
}

/** The values of one connection. It returns only if the server says that there are no more. */
async function* stream<T>(
  request: Transport,
  exchange: Exchange,
  silenceMs = LONGEST_SILENCE_MS,
): AsyncGenerator<T> {
  const response = await request({ ...exchange, headers: { accept: "text/event-stream" } });
  if (response.status === 204 || !response.body) return;
  const reader = response.body.getReader();
  const close = () => void reader.cancel().catch(() => {});
  exchange.signal?.addEventListener("abort", close);
  const decoder = new TextDecoder();
  let unended = "";
  try {
    while (!exchange.signal?.aborted) {
      const silence = setTimeout(close, silenceMs);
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
    throw lost();
  } finally {
    exchange.signal?.removeEventListener("abort", close);
    close();
  }
}

const lost = () => new AskanceError("network", "The connection to the server was lost.");
