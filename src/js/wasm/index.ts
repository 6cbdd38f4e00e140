// The build points "#loader" at one of the files beside this one: see `hosts` in pkg.json.
import { load } from "#loader";
import { AskanceError, messageOf } from "../error.js";

/** What the crate exports through wasm-bindgen. */
export type Wasm = Omit<typeof import("../../../build/askance.js"), "default" | "initSync">;

let loaded: Wasm | undefined;

/** The engine, loaded on first use. After a failure, the next call tries again. */
export async function wasm(): Promise<Wasm> {
  try {
    loaded ??= await load();
    return loaded;
  } catch (cause) {
    throw new AskanceError("invalid_config", `Cannot load askance.wasm: ${messageOf(cause)}`, {
      cause,
    });
  }
}
