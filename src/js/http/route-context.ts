// What a route about an owner's runs works with.
import type { OwnersAgent } from "../types/owners-agent.js";
import type { Person } from "../types/team.js";
import { ownersAgent, type Setup } from "./agents.js";

/** Who is calling, and about which run. It is settled before a request is served or forwarded. */
export interface Caller extends Person {
  /** Never empty. */
  readonly owner: string;
  /** The run that the request is about, which may not exist. Empty for the list of runs. */
  readonly runId: string;
}

/** An authenticated request, where its run is. */
export interface RouteContext extends Caller, Setup {
  /** For its URL and headers. Its body has been read. */
  readonly request: Request;
  /** Any JSON, unchecked. */
  readonly body: unknown;
  /** This owner's. Behind a Durable Object it reaches only the run `runId`. */
  readonly agent: OwnersAgent;
  /** Lets work outlive the response, or a client that has gone. Its failure is yours to handle. */
  keepAlive(work: Promise<unknown>): void;
}

export function routeContext(
  setup: Setup,
  { owner, actor, roles, runId }: Caller,
  exchange: Pick<RouteContext, "request" | "body" | "keepAlive">,
): RouteContext {
  const agent = ownersAgent(setup, { owner, actor, request: exchange.request });
  return { ...setup, owner, actor, roles, runId, ...exchange, agent };
}
