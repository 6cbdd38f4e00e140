// The way to one server: the client in use, and a new one when that has gone stale.
import { messageOf } from "../error.js";
import { settlesWithin } from "../util/waiting.js";
import { type CallLimits, type Leg, queueOf } from "./call-queue.js";
import { NotBegun, needsSignIn } from "./failure.js";
import type { CallParams, ElicitResult, McpTool, SdkClient } from "./protocol.js";

interface Options {
  readonly connect: (() => Promise<SdkClient>) | undefined;
  readonly isSameServer: (client: SdkClient) => boolean;
}

const ELSEWHERE = "Not sent: the MCP client is now connected to another server.";

export class Connection {
  readonly #options: Options;
  readonly #inFlight = new Set<Promise<Leg>>();
  #client: SdkClient;
  #renewal: Promise<void> | undefined;

  constructor(client: SdkClient, options: Options) {
    this.#client = client;
    this.#options = options;
  }

  /** Sends a call, and sends it once more if a stale client kept the server from beginning it. */
  async start(tool: McpTool, params: CallParams, limits: CallLimits): Promise<Leg> {
    const { connect, isSameServer } = this.#options;
    const send = (client: SdkClient) => {
      // The host may connect a client anew while a call waits for its turn.
      const check = () => {
        if (!isSameServer(client)) throw new NotBegun(ELSEWHERE, { reconnect: true });
      };
      return this.#track(queueOf(client).start({ tool, params, check }, limits));
    };
    const first = this.#client;
    try {
      return await send(first);
    } catch (error) {
      if (!(connect && error instanceof NotBegun && error.remedies.reconnect)) throw error;
    }
    // Calls that find the same client stale share its successor.
    if (this.#client === first) {
      this.#renewal ??= this.#renew(connect(), limits.timeoutMs).finally(() => {
        this.#renewal = undefined;
      });
      await this.#renewal;
    }
    return send(this.#client);
  }

  /** A held call is open on one client alone, so no new one is of use to it. */
  release(ticket: string, result: ElicitResult, limits: CallLimits): Promise<Leg> {
    return this.#track(queueOf(this.#client).release(ticket, result, limits));
  }

  async #renew(connecting: Promise<SdkClient>, timeoutMs: number): Promise<void> {
    if (!(await settlesWithin(connecting, timeoutMs))) {
      connecting.then((late) => this.#discard(late)).catch(() => {});
      throw new NotBegun(`Not sent: no connection was made in ${timeoutMs} ms.`);
    }
    const fresh = await connecting.catch((cause) => {
      const message = `Not sent: no connection could be made. ${messageOf(cause)}`;
      throw new NotBegun(message, { signIn: needsSignIn(cause) }, { cause });
    });
    if (!this.#options.isSameServer(fresh)) {
      this.#discard(fresh);
      throw new NotBegun(ELSEWHERE);
    }
    const stale = this.#client;
    this.#client = fresh;
    this.#discard(stale);
  }

  /** Closing a client under a call would make that call's outcome unknown. */
  #discard(client: SdkClient): void {
    Promise.allSettled(this.#inFlight)
      .then(() => (client === this.#client ? undefined : client.close?.()))
      .catch(() => {});
  }

  #track(leg: Promise<Leg>): Promise<Leg> {
    this.#inFlight.add(leg);
    return leg.finally(() => this.#inFlight.delete(leg));
  }
}
