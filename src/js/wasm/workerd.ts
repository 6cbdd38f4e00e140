import * as bindings from "../../../build/askance.js";
import module from "./askance.wasm";

/** Synchronous, because workerd cancels a request that waits on another request's promise. */
export function load(): typeof bindings {
  bindings.initSync({ module });
  return bindings;
}
