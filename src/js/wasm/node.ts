import * as bindings from "../../../build/askance.js";

/** For Node, Bun and Deno. At this size, a round trip to a thread pool costs more than it saves. */
export async function load(): Promise<typeof bindings> {
  // An import of node:fs also loads all that the module would leave for later, in about 7 ms.
  const fs = globalThis.process?.getBuiltinModule?.("node:fs") ?? (await import("node:fs"));
  bindings.initSync({ module: fs.readFileSync(new URL("./askance.wasm", import.meta.url)) });
  return bindings;
}
