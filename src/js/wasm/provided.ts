import * as bindings from "../../../build/askance.js";
import { PROVIDER, slot } from "./slot.js";

let loading: Promise<typeof bindings> | undefined;

/** Loads what `provideWasm` was given, if it was called. Callers share one attempt. */
export function loadProvided(): Promise<typeof bindings> | undefined {
  const provider = slot[PROVIDER];
  loading ??=
    provider &&
    bindings
      .default({ module_or_path: provider() })
      .then(() => bindings)
      .finally(() => {
        loading = undefined;
      });
  return loading;
}
