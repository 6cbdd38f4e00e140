import type { RouteContext } from "../route-context.js";

/** A POST route. An `AskanceError` that either method throws is sent as problem+json. */
export interface Frontend {
  /**
   * The client's id for the conversation that this unchecked body is about. It becomes
   * `context.runId`, which is the same for the same owner and thread, and for no others.
   */
  threadOf(body: unknown): string;
  serve(context: RouteContext): Promise<Response>;
}
