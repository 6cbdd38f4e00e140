// Applies a turn and streams what follows. Until the turn is saved, a failure is an HTTP error.
import { Mailbox } from "../../agent/mailbox.js";
import type { DriveOptions } from "../../types/agent.js";
import type { Run } from "../../types/run.js";
import type { Call } from "../call.js";
import { problemFrom } from "../problem.js";
import { type Frame, sseResponse } from "../sse.js";
import { type Dialect, type Send, Teller } from "./teller.js";
import { apply, type Turn } from "./turn.js";

/** How often to try to take over from another driver, which may have died. */
const TAKEOVER_MS = 5000;

export interface Exchange {
  readonly stored: Run<unknown> | undefined;
  readonly turn: Turn;
  readonly speak: (send: Send) => Dialect;
  readonly headers?: Record<string, string>;
  /** The data of a last frame, if the protocol has one. */
  readonly farewell?: string;
}

export function relay(call: Call, exchange: Exchange): Promise<Response> {
  const { stored, turn, speak, headers, farewell } = exchange;
  const outbox = new Mailbox<Frame | "end">();
  const dialect = speak((event) => outbox.put({ data: JSON.stringify(event) }));
  let teller: Teller | undefined;
  let gone: AbortSignal | undefined;

  function frames(signal: AbortSignal): AsyncIterable<Frame> {
    gone = signal;
    return (async function* () {
      for (let next = await outbox.take(); next !== "end"; next = await outbox.take()) yield next;
      if (farewell) yield { data: farewell };
    })();
  }

  return new Promise((respond, refuse) => {
    // Events from before `onSaved` are part of the run that it is given.
    let listener: Teller | undefined;
    const options: DriveOptions = {
      onEvent: (event) => listener?.hear(event),
      onSaved(run) {
        if (teller) teller.catchUp(run);
        else {
          teller = new Teller(dialect, run);
          respond(sseResponse(frames, { headers, report: call.report }));
        }
        listener = teller;
      },
    };

    async function work(): Promise<void> {
      let run = await apply(call, stored, turn, options);
      if (!teller) throw new Error("The run could not be told.");
      teller.fillIn(run);
      // Another driver has it, as after a double submit.
      while (run.status === "running" && !gone?.aborted) {
        listener = undefined;
        const rested = await atRest(call);
        if (rested) teller.catchUp(rested);
        run = rested ?? (await call.agent.resume(call.runId, undefined, options));
        teller.fillIn(run);
      }
      teller.close(run);
    }

    async function fail(error: unknown): Promise<void> {
      if (!teller) return refuse(error);
      // The words that a response would have had, which keep the server's own failures private.
      const { code, detail } = await problemFrom(error, call.report).json();
      dialect.fail({ code, message: detail });
    }

    call.keepAlive(
      work()
        .catch(fail)
        .finally(() => outbox.put("end")),
    );
  });
}

/** The run once it pauses or ends, or nothing if that takes a while. */
function atRest({ agent, runId }: Call): Promise<Run<unknown> | undefined> {
  return new Promise((resolve) => {
    const finish = (run?: Run<unknown>) => {
      unwatch();
      clearTimeout(timer);
      resolve(run);
    };
    const timer = setTimeout(finish, TAKEOVER_MS);
    const unwatch = agent.watch(runId, ({ run }) => run?.status !== "running" && finish(run));
  });
}
