// The calls in flight on one client.
//
// Before protocol revision 2026-07-28, a server asks its question in mid-call, and does not say for
// which call. So on a client that can be asked this way, the server works on one call at a time;
// a call that waits for a person gives up its turn.
import { UnknownOutcome } from "askance";
import { newId } from "../util/ids.js";
import { NotBegun } from "./failure.js";
import { McpCall, type Patience, type Progress, type Question } from "./mcp-call.js";
import {
  type CallParams,
  ELICIT,
  type ElicitResult,
  type McpTool,
  type SdkClient,
} from "./protocol.js";

const METHOD_NOT_FOUND = -32601;

export interface CallLimits extends Patience {
  readonly holdMs: number;
}

interface Outgoing {
  readonly tool: McpTool;
  readonly params: CallParams;
  /** Runs at the last moment, and throws to keep the call from being sent. */
  readonly check: () => void;
}

/** How far a call got. A question comes with the ticket that `release` takes. */
export type Leg = Progress & {
  readonly ticket?: string;
  /** The server had stopped waiting for the answer. */
  readonly isLate?: boolean;
};

interface Held {
  readonly call: McpCall;
  readonly question: Question;
  readonly timer: ReturnType<typeof setTimeout>;
}

export class CallQueue {
  readonly #client: SdkClient;
  readonly #held = new Map<string, Held>();
  #working: McpCall | undefined;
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

  start({ tool, params, check }: Outgoing, limits: CallLimits): Promise<Leg> {
    return this.#inTurn(limits, async () => {
      if (!this.#client.transport) {
        throw new NotBegun("Not sent: the MCP client is not connected.", { reconnect: true });
      }
      check();
      return this.#follow(new McpCall(this.#client, tool, params), limits);
    });
  }

  /** Answers a held call's question, and goes on with the call. */
  release(ticket: string, result: ElicitResult, limits: CallLimits): Promise<Leg> {
    return this.#inTurn(limits, async () => {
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
      return { ...(await this.#follow(held.call, limits)), isLate };
    });
  }

  #inTurn({ signal }: CallLimits, work: () => Promise<Leg>): Promise<Leg> {
    const unlessAborted = async () => (signal.aborted ? Promise.reject(signal.reason) : work());
    if (!this.#isAskedInMidCall()) return unlessAborted();
    const turn = this.#lastTurn.then(unlessAborted);
    this.#lastTurn = turn.catch(() => {});
    return turn;
  }

  async #follow(call: McpCall, limits: CallLimits): Promise<Leg> {
    this.#working = call;
    try {
      const progress = await call.next(limits);
      if ("result" in progress) return progress;
      return { ...progress, ticket: this.#hold(call, progress.question, limits.holdMs) };
    } finally {
      this.#working = undefined;
    }
  }

  #hold(call: McpCall, question: Question, holdMs: number): string {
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
  #asker(): McpCall | undefined {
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

const queues = new WeakMap<SdkClient, CallQueue>();

/** One for each client, so that a held call outlasts a new listing of the tools. */
export function queueOf(client: SdkClient): CallQueue {
  const queue = queues.get(client) ?? new CallQueue(client);
  queues.set(client, queue);
  return queue;
}
