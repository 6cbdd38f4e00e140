// askance/wasm: for a host in which the package cannot find its wasm.
import { AskanceError } from "../error.js";
import type { Awaitable } from "../types/json.js";
import { PROVIDER, slot, type WasmSource } from "./slot.js";

/**
 * Supplies the file `askance/askance.wasm`: its bytes, or a compiled module. Call it before any
 * agent is used. A function is called when the engine is first needed, and again if that fails.
 *
 * @example
 * provideWasm(() => WebAssembly.compileStreaming(fetch("/assets/askance.wasm")));
 */
export function provideWasm(source: WasmSource | (() => Awaitable<WasmSource>)): void {
  if (typeof source === "function") {
    slot[PROVIDER] = async () => checked(await source());
  } else {
    checked(source);
    slot[PROVIDER] = () => source;
  }
}

function checked(source: unknown): WasmSource {
  // A sandbox may hand over an object of another realm, which `instanceof` would refuse.
  const type = Object.prototype.toString.call(source).slice("[object ".length, -1);
  if (ArrayBuffer.isView(source) || ["ArrayBuffer", "WebAssembly.Module"].includes(type)) {
    return source as WasmSource;
  }
  throw new AskanceError(
    "invalid_config",
    `provideWasm needs bytes or a WebAssembly.Module, or a function that gives one, but got ${type}`,
  );
}
