// The routes that speak other projects' chat protocols.
import { agUi } from "./ag-ui/index.js";
import { chat } from "./chat/index.js";
import type { Frontend } from "./frontend.js";

/** By path, such as `"/v1/chat"`. */
export const frontends: Record<string, Frontend> = { "/v1/ag-ui": agUi, "/v1/chat": chat };
