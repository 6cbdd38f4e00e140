// What the tools of one drive report while they run. A report goes to the session, which masks its
// secrets, and comes back to be published.
import { messageOf } from "../error.js";
import type { ToolProgress } from "../types/run.js";
import { parseFrozen, toJson } from "../util/plain.js";
import type { Job } from "./protocol.js";

/** A call may make this many reports in a window. Of the rest, the latest waits for the next. */
const REPORTS_IN_A_WINDOW = 10;
const WINDOW_MS = 250;

export interface ProgressSink {
  toSession(ticket: string, json: string): void;
  /** Without `progress`, that call has ended. */
  publish(ticket: string, progress: ToolProgress | undefined): void;
}

interface Reporter {
  readonly job: Job;
  readonly throttle: Throttle;
  isShown: boolean;
}

export class Progress {
  readonly #sink: ProgressSink;
  readonly #reporters = new Map<string, Reporter>();

  constructor(sink: ProgressSink) {
    this.#sink = sink;
  }

  /** Returns the `ctx.progress` of this job. */
  begin(job: Job): (progress: unknown) => void {
    const throttle = new Throttle((value) => this.#sink.toSession(job.ticket, jsonOf(value)));
    this.#reporters.set(job.ticket, { job, throttle, isShown: false });
    return (progress) => throttle.offer(progress);
  }

  /** The tool has returned, so a report that waits must go now, ahead of the result. */
  flush(ticket: string): void {
    this.#reporters.get(ticket)?.throttle.close();
  }

  show(ticket: string, json: string): void {
    const reporter = this.#reporters.get(ticket);
    if (!reporter) return;
    reporter.isShown = true;
    const { path, callId = "", tool = "" } = reporter.job;
    this.#sink.publish(ticket, {
      ...(path && { path }),
      callId,
      tool,
      progress: parseFrozen(json),
    });
  }

  end(ticket: string): void {
    const reporter = this.#reporters.get(ticket);
    this.#reporters.delete(ticket);
    reporter?.throttle.close();
    if (reporter?.isShown) this.#sink.publish(ticket, undefined);
  }

  endAll(): void {
    for (const ticket of this.#reporters.keys()) this.end(ticket);
  }
}

/** It never throws: a report that cannot be shown must not fail a tool halfway through its work. */
function jsonOf(progress: unknown): string {
  try {
    return toJson(progress);
  } catch (thrown) {
    return JSON.stringify(`The progress cannot be shown: ${messageOf(thrown)}.`);
  }
}

class Throttle {
  readonly #send: (value: unknown) => void;
  #allowed = REPORTS_IN_A_WINDOW;
  #waiting: { readonly value: unknown } | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isClosed = false;

  constructor(send: (value: unknown) => void) {
    this.#send = send;
  }

  offer(value: unknown): void {
    if (this.#isClosed) return;
    this.#timer ??= setTimeout(() => this.#nextWindow(), WINDOW_MS);
    if (this.#allowed-- > 0) this.#send(value);
    else this.#waiting = { value };
  }

  close(): void {
    this.#nextWindow();
    clearTimeout(this.#timer);
    this.#isClosed = true;
  }

  #nextWindow(): void {
    const waiting = this.#waiting;
    clearTimeout(this.#timer);
    [this.#allowed, this.#waiting, this.#timer] = [REPORTS_IN_A_WINDOW, undefined, undefined];
    if (waiting) this.offer(waiting.value);
  }
}
