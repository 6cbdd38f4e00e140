import type { Agent } from "../types/agent.js";
import type { Report } from "./problem.js";

/** Who is calling, and about which run. It is settled before a request is served or forwarded. */
export interface Caller {
  /** Never empty. */
  readonly owner: string;
  /** For `answeredBy`. */
  readonly actor: string;
  /** The run that the request is about, which may not exist. Empty for the inbox. */
  readonly runId: string;
}

/** An authenticated request, where its run is. */
export interface RouteContext extends Caller {
  /** For its URL and headers. Its body has been read. */
  readonly request: Request;
  /** Any JSON, unchecked. */
  readonly body: unknown;
  /** This owner's. Behind a Durable Object it reaches only the run `runId`. */
  readonly agent: Agent<unknown>;
  /** Lets work outlive the response, or a client that has gone. Its failure is yours to handle. */
  keepAlive(work: Promise<unknown>): void;
  /** For a failure that no response can carry any more. */
  readonly report: Report;
}
