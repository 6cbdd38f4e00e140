// Server-sent events, as a response.

export interface Frame {
  readonly data: string;
  readonly id?: string | undefined;
  readonly event?: string | undefined;
}

export interface StreamOptions {
  readonly headers?: Record<string, string> | undefined;
  /** Hears what `frames` throws. The stream then just ends. */
  readonly report?: ((error: unknown) => void) | undefined;
}

/** Keeps proxies from closing a quiet stream, and finds out a client that has gone. */
const HEARTBEAT_MS = 5000;
const COMMENT = ":\n\n";
/** Some servers never cancel the response of a client that left before it was written. */
const LONGEST_UNREAD_MS = 60_000;

/**
 * Takes frames only as fast as the client reads. `signal` aborts when the client has gone, or has
 * stopped reading. In the second case it may yet read what `frames` still gives.
 */
export function sseResponse(
  frames: (signal: AbortSignal) => AsyncIterable<Frame>,
  { headers, report = console.error }: StreamOptions = {},
): Response {
  const gone = new AbortController();
  const source = frames(gone.signal)[Symbol.asyncIterator]();
  const encoder = new TextEncoder();
  let heartbeat: ReturnType<typeof setInterval>;
  let unreadMs = 0;
  let isCancelled = false;

  function letGo(): void {
    clearInterval(heartbeat);
    gone.abort();
  }

  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      const beat = () => {
        const isAllRead = (controller.desiredSize ?? 0) > 0;
        unreadMs = isAllRead ? 0 : unreadMs + HEARTBEAT_MS;
        if (isAllRead) controller.enqueue(encoder.encode(COMMENT));
        else if (unreadMs >= LONGEST_UNREAD_MS) letGo();
      };
      // The first sends the headers on their way.
      beat();
      heartbeat = setInterval(beat, HEARTBEAT_MS);
    },
    async pull(controller) {
      unreadMs = 0;
      const next = await source.next().catch((error) => void report(error));
      if (isCancelled) return;
      if (next && !next.done) return controller.enqueue(encoder.encode(written(next.value)));
      clearInterval(heartbeat);
      controller.close();
    },
    cancel() {
      isCancelled = true;
      letGo();
      source.return?.().catch(report);
    },
  });
  return new Response(body, {
    headers: { "content-type": "text/event-stream", "x-accel-buffering": "no", ...headers },
  });
}

function written({ data, id, event }: Frame): string {
  const lines = data.split(/\r\n?|\n/).map((line) => `data: ${line}\n`);
  return `${id ? `id: ${id}\n` : ""}${event ? `event: ${event}\n` : ""}${lines.join("")}\n`;
}
