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

/** Takes frames only as fast as the client reads. `signal` aborts when the client has gone. */
export function sseResponse(
  frames: (signal: AbortSignal) => AsyncIterable<Frame>,
  { headers, report = console.error }: StreamOptions = {},
): Response {
  const gone = new AbortController();
  const source = frames(gone.signal)[Symbol.asyncIterator]();
  const encoder = new TextEncoder();
  let heartbeat: ReturnType<typeof setInterval>;

  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      const beat = () => controller.enqueue(encoder.encode(COMMENT));
      // The first sends the headers on their way.
      beat();
      heartbeat = setInterval(() => (controller.desiredSize ?? 0) > 0 && beat(), HEARTBEAT_MS);
    },
    async pull(controller) {
      const next = await source.next().catch((error) => void report(error));
      if (gone.signal.aborted) return;
      if (next && !next.done) return controller.enqueue(encoder.encode(written(next.value)));
      clearInterval(heartbeat);
      controller.close();
    },
    cancel() {
      clearInterval(heartbeat);
      gone.abort();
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
