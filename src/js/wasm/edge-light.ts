import * as bindings from "../../../build/askance.js";
import module from "./askance.wasm?module";

/** For the edge runtime of Next.js and Vercel, which may not compile bytes. */
export async function load(): Promise<typeof bindings> {
  // Next.js compiles the module in another realm, where initSync would take it for bytes.
  await bindings.default({ module_or_path: module });
  return bindings;
}
