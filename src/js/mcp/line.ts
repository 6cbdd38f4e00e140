// The calls in flight on one client.
//
// Before protocol revision 2026-07-28, a server asks its question in mid-call, and does not say for
// which call. So on a client that can be asked this way, the server works on one call at a time;
// a call that waits for a person gives up its turn.
import { UnknownOutcome } from "askance";
import { newId } from "../agent/ids.js";
import { Call, type Progress, type Question } from "./call.js";
import { type CallParams, ELICIT, type ElicitResult, type SdkClient } from "./protocol.js";

const METHOD_NOT_FOUND = -32601;

export interface Patience {
  readonly timeoutMs: number;
  readonly holdMs: number;
  readonly signal: AbortSignal;
}

/** How far a call got. A question comes with the ticket that `release` takes. */
export type Leg = Progress & {
  readonly ticket?: string;
  /** The server had stopped waiting for the answer. */
  readonly isLate?: boolean;
};

interface Held {
  readonly call: Call;
  readonly question: Question;
  readonly timer: ReturnType<typeof setTimeout>;
}

export class Line {
  readonly #client: SdkClient;
  readonly #held = new Map<string, Held>();
  #working: Call | undefined;
  #lastTurn: Promise<unknown> = Promise.resolve();

  constructor(client: SdkClient) {
    this.#client = client;
    // As the fallback, it yields to any handler of the host's.
    const earlier = client.fallbackRequestHandler;
    client.fallbackRequestHandler = async (request, context) => {
      const call = request.method === ELICIT && this.#isAskedInMidCall() && this.#asker();
      if (call) {
        const { signal } = context.mcpReq ?? context;
        return new Promise((answer) => call.ask({ params: request.params ?? {}, signal, answer }));
      }
      if (earlier) return earlier(request, context);
      throw Object.assign(new Error("Method not found"), { code: METHOD_NOT_FOUND });
    };
  }

  start(params: CallParams, patience: Patience): Promise<Leg> {
    return this.#inTurn(patience, async () => {
      if (!this.#client.transport) throw new Error("Not sent: the MCP client is not connected.");
      return this.#follow(new Call(this.#client, params), patience);
    });
  }

  /** Answers a held call's question, and goes on with the call. */
  release(ticket: string, result: ElicitResult, patience: Patience): Promise<Leg> {
    return this.#inTurn(patience, async () => {
      const held = this.#held.get(ticket);
      if (!held) {
        throw new UnknownOutcome(
          "The server asked in mid-call, and that call is not open here: it was made by another " +
            "process, or waited too long. The answer was not delivered.",
        );
      }
      this.#held.delete(ticket);
      clearTimeout(held.timer);
      const isLate = !held.call.isOpen || held.question.signal?.aborted === true;
      held.question.answer(result);
      return { ...(await this.#follow(held.call, patience)), isLate };
    });
  }

  #inTurn({ signal }: Patience, work: () => Promise<Leg>): Promise<Leg> {
    const unlessAborted = async () => (signal.aborted ? Promise.reject(signal.reason) : work());
    if (!this.#isAskedInMidCall()) return unlessAborted();
    const turn = this.#lastTurn.then(unlessAborted);
    this.#lastTurn = turn.catch(() => {});
    return turn;
  }

  async #follow(call: Call, { timeoutMs, holdMs, signal }: Patience): Promise<Leg> {
    this.#working = call;
    try {
      const progress = await call.next(timeoutMs, signal);
      if ("result" in progress) return progress;
      return { ...progress, ticket: this.#hold(call, progress.question, holdMs) };
    } finally {
      this.#working = undefined;
    }
  }

  #hold(call: Call, question: Question, holdMs: number): string {
    const ticket = newId();
    const timer = setTimeout(() => {
      this.#held.delete(ticket);
      call.abort("Nobody answered in time.", question);
    }, holdMs);
    timer.unref?.();
    this.#held.set(ticket, { call, question, timer });
    return ticket;
  }

  /** A call may ask a second question while its first is open. If in doubt, nobody is asked. */
  #asker(): Call | undefined {
    const open = [...this.#held.values()].filter(({ call }) => call.isOpen);
    return this.#working ?? (open.length === 1 ? open[0]?.call : undefined);
  }

  #isAskedInMidCall(): boolean {
    try {
      // These throw unless the client declared elicitation, and the host has no handler for it.
      this.#client.assertRequestHandlerCapability?.(ELICIT);
      this.#client.assertCanSetRequestHandler?.(ELICIT);
    } catch {
      return false;
    }
    return this.#client.getProtocolEra?.() !== "modern";
  }
}

const lines = new WeakMap<SdkClient, Line>();

/** One for each client, so that a held call outlasts a new listing of the tools. */
export function lineOf(client: SdkClient): Line {
  const line = lines.get(client) ?? new Line(client);
  lines.set(client, line);
  return line;
}
