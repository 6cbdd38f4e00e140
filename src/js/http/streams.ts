// The routes that follow a run: event by event, or as its latest value.
import { positionOf } from "../runtime/events.js";
import type { RunView } from "../types/run.js";
import { Mailbox } from "../util/mailbox.js";
import { refuse } from "./problem.js";
import type { RouteContext } from "./route-context.js";
import { found } from "./runs.js";
import { type Frame, sseResponse } from "./sse.js";
import { changeBetween } from "./view-change.js";

/** Tells a stream that is over from one that broke. */
const END: Frame = { event: "end", data: "{}" };

export async function events(context: RouteContext): Promise<Response> {
  const { agent, request, runId, report } = context;
  const after =
    request.headers.get("last-event-id") ||
    new URL(request.url).searchParams.get("after") ||
    undefined;
  if (after && !positionOf(after)) refuse("Last-Event-ID, or after, must be the id of an event.");

  if ((await found(context)).status === "cancelled") {
    const rest = agent.events(runId, { after })[Symbol.asyncIterator]();
    const { done } = await rest.next().finally(() => rest.return?.());
    // Only this status keeps an EventSource from coming back for ever.
    if (done) return new Response(null, { status: 204 });
  }

  async function* frames(signal: AbortSignal): AsyncGenerator<Frame> {
    for await (const event of agent.events(runId, { after, signal })) {
      yield { id: event.id, data: JSON.stringify(event) };
    }
    if (!signal.aborted) yield END;
  }
  return sseResponse(frames, { report });
}

export async function watch(context: RouteContext): Promise<Response> {
  const { agent, request, runId, report } = context;
  const isIncremental = new URL(request.url).searchParams.get("incremental") === "true";
  await found(context);

  // A slow client skips views, so nothing piles up for it.
  async function* frames(signal: AbortSignal): AsyncGenerator<Frame> {
    const news = new Mailbox<true>();
    let shown: RunView<unknown> = { run: undefined, draft: undefined };
    let latest = shown;
    const unwatch = agent.watch(runId, (view) => {
      latest = view;
      news.putOnce(true);
    });
    // Not left to `finally`, which runs only if the stream is read again or cancelled.
    signal.addEventListener("abort", () => {
      unwatch();
      news.putOnce(true);
    });
    try {
      while ((await news.take()) && !signal.aborted) {
        if (latest.error) throw latest.error;
        if (!latest.run) return yield END;
        const change = changeBetween(shown, latest, isIncremental);
        shown = latest;
        yield { data: JSON.stringify(change) };
      }
    } finally {
      unwatch();
    }
  }
  return sseResponse(frames, { report });
}
