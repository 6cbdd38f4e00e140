// Applies a turn and streams what follows. Until the turn is saved, a failure is an HTTP error.

import type { DriveOptions } from "../../types/agent.js";
import type { Run } from "../../types/run.js";
import { Mailbox } from "../../util/mailbox.js";
import { problemFrom } from "../problem.js";
import type { RouteContext } from "../route-context.js";
import { type Frame, sseResponse } from "../sse.js";
import { type ProtocolEncoder, type Send, StreamProjector } from "./stream-projector.js";
import { apply, type Turn } from "./turn.js";

/** How often to try to take over from another driver, which may have died. */
const TAKEOVER_MS = 5000;

export interface Exchange {
  readonly stored: Run<unknown> | undefined;
  readonly turn: Turn;
  readonly createEncoder: (send: Send) => ProtocolEncoder;
  readonly headers?: Record<string, string>;
  /** The data of a last frame, if the protocol has one. */
  readonly finalFrame?: string;
}

export function relay(context: RouteContext, exchange: Exchange): Promise<Response> {
  const { stored, turn, createEncoder, headers, finalFrame } = exchange;
  const outbox = new Mailbox<Frame | "end">();
  const encoder = createEncoder((event) => outbox.put({ data: JSON.stringify(event) }));
  let projector: StreamProjector | undefined;
  let gone: AbortSignal | undefined;

  function frames(signal: AbortSignal): AsyncIterable<Frame> {
    gone = signal;
    return (async function* () {
      for (let next = await outbox.take(); next !== "end"; next = await outbox.take()) yield next;
      if (finalFrame) yield { data: finalFrame };
    })();
  }

  return new Promise((respond, refuse) => {
    // Events from before `onSaved` are part of the run that it is given.
    let listener: StreamProjector | undefined;
    const options: DriveOptions = {
      onEvent: (event) => listener?.hear(event),
      onSaved(run) {
        if (projector) projector.catchUp(run);
        else {
          projector = new StreamProjector(encoder, run);
          respond(sseResponse(frames, { headers, report: context.report }));
        }
        listener = projector;
      },
    };

    async function work(): Promise<void> {
      let run = await apply(context, stored, turn, options);
      if (!projector) throw new Error("The run could not be told.");
      projector.fillIn(run);
      // Another driver has it, as after a double submit.
      while (run.status === "running" && !gone?.aborted) {
        listener = undefined;
        const rested = await follow(context, projector);
        run = rested ?? (await context.agent.resume(context.runId, undefined, options));
        projector.fillIn(run);
      }
      // A client that only stopped reading must not be told later that a running turn has ended.
      if (run.status !== "running") projector.close(run);
    }

    async function fail(error: unknown): Promise<void> {
      if (!projector) return refuse(error);
      // The words that a response would have had, which keep the server's own failures private.
      const { code, detail } = await problemFrom(error, context.report).json();
      encoder.fail({ code, message: detail });
    }

    context.keepAlive(
      work()
        .catch(fail)
        .finally(() => outbox.put("end")),
    );
  });
}

/** Tells the run as it changes. Gives it once it pauses or ends, or nothing if that takes a while. */
function follow({ agent, runId }: RouteContext, projector: StreamProjector) {
  return new Promise<Run<unknown> | undefined>((resolve, reject) => {
    const stop = () => {
      unwatch();
      clearTimeout(timer);
    };
    const finish = (run?: Run<unknown>) => {
      stop();
      resolve(run);
    };
    const timer = setTimeout(finish, TAKEOVER_MS);
    const unwatch = agent.watch(runId, (view) => {
      try {
        projector.follow(view);
        if (view.run?.status !== "running") finish(view.run);
      } catch (error) {
        stop();
        reject(error);
      }
    });
  });
}
