// The routes that speak other projects' chat protocols.
import type { RouteContext } from "../route-context.js";
import { agUi } from "./ag-ui/index.js";
import { chat } from "./chat/index.js";

/** A POST route. An `AskanceError` that either method throws is sent as problem+json. */
export interface Frontend {
  /**
   * The client's id for the conversation that this unchecked body is about. It becomes
   * `context.runId`, which is the same for the same owner and thread, and for no others.
   */
  threadOf(body: unknown): string;
  serve(context: RouteContext): Promise<Response>;
}

/** By path, such as `"/v1/chat"`. */
export const frontends: Record<string, Frontend> = { "/v1/ag-ui": agUi, "/v1/chat": chat };
