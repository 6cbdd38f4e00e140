// The build points "#loader" at one of the files beside this one: see `hosts` in pkg.json.
import { load } from "#loader";
import { AskanceError, messageOf } from "../error.js";
import { sleep } from "../util/waiting.js";
import { loadProvided } from "./provided.js";
import { forgetTrap, hasTrapped } from "./trap.js";

/** What the crate exports through wasm-bindgen. */
export type Wasm = Omit<typeof import("../../../build/askance.js"), "default" | "initSync">;

let loaded: Wasm | undefined;

/** The engine, loaded on first use. After a failure, the next call tries again. */
export async function wasm(): Promise<Wasm> {
  try {
    loaded ??= await (loadProvided() ?? load());
    // What is already queued for the instance that trapped must not reach the new one.
    if (hasTrapped()) await sleep(0);
    if (hasTrapped()) {
      loaded.__wbg_reset_state();
      forgetTrap();
    }
    return loaded;
  } catch (cause) {
    const remedy = 'To supply the file yourself, call provideWasm from "askance/wasm".';
    const message = `Cannot load askance.wasm: ${messageOf(cause)}. ${remedy}`;
    throw new AskanceError("invalid_config", message, { cause });
  }
}
