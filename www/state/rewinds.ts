// What edits and regenerations have dropped from a conversation. A run does not say, but its events do.
import type { RunEvent } from "askance";
import { useEffect, useState } from "preact/hooks";
import type { ChatAgent } from "../agent.js";
import { hasRun } from "./turns.js";

export interface Rewind {
  /** The index of the user's message that it went back to. */
  readonly before: number;
  readonly at: number;
  /** The ids of the dropped requests, which stay in `run.settled`. */
  readonly requests: readonly string[];
  /** The tools of the dropped calls that had run. */
  readonly ran: readonly string[];
}

const RETRY_MS = 2000;

async function* rewindsIn(events: AsyncIterable<RunEvent>): AsyncGenerator<Rewind> {
  const messages: { requests: string[]; ran: string[] }[] = [];
  for await (const event of events) {
    if (event.type === "request_opened") messages.at(-1)?.requests.push(event.request.id);
    if (event.path) continue;
    if (event.type === "message") {
      const { message } = event;
      const ran = message.role === "tool" && hasRun(message) ? [message.name] : [];
      messages.push({ requests: [], ran });
    }
    if (event.type === "rewound") {
      const { before, at } = event;
      const dropped = messages.splice(before);
      const requests = dropped.flatMap((each) => each.requests);
      yield { before, at, requests, ran: dropped.flatMap((each) => each.ran) };
    }
  }
}

/** A run's rewinds, oldest first, whichever tab or client made them. */
export function useRewinds(agent: ChatAgent, id: string): readonly Rewind[] {
  const [rewinds, setRewinds] = useState<readonly Rewind[]>([]);
  useEffect(() => {
    const stop = new AbortController();
    async function follow(): Promise<void> {
      if (stop.signal.aborted) return;
      const seen: Rewind[] = [];
      try {
        for await (const rewind of rewindsIn(agent.events(id, { signal: stop.signal }))) {
          seen.push(rewind);
          setRewinds([...seen]);
        }
      } catch {
        // The view of the run already says why it cannot be read.
        setTimeout(follow, RETRY_MS);
      }
    }
    follow();
    return () => stop.abort();
  }, [agent, id]);
  return rewinds;
}

/** The tools that ran in what was dropped at this message, or after it before an earlier rewind. */
export function ranBefore(index: number, rewinds: readonly Rewind[]): string[] {
  const placeOf = (at: number) => Math.min(...rewinds.slice(at).map(({ before }) => before));
  return rewinds.flatMap(({ ran }, at) => (placeOf(at) === index ? ran : []));
}
