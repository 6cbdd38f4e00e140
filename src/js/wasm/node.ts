import { readFileSync } from "node:fs";
import * as bindings from "../../../build/askance.js";

/** For Node, Bun and Deno. At this size, a round trip to a thread pool costs more than it saves. */
export function load(): typeof bindings {
  bindings.initSync({ module: readFileSync(new URL("./askance.wasm", import.meta.url)) });
  return bindings;
}
