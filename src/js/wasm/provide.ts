// askance/wasm: for a host in which the package cannot find its wasm.
import { AskanceError } from "../error.js";
import type { Awaitable } from "../types/json.js";
import { PROVIDER, slot, type WasmSource } from "./slot.js";

/**
 * Supplies the file "askance/askance.wasm", for a bundler or runtime in which Askance cannot find
 * it. Pass its bytes or a compiled module, before you use any agent. If you pass a function, it is
 * called when the wasm is first needed, and again after a failure.
 *
 * @example
 * provideWasm(() => WebAssembly.compileStreaming(fetch("/assets/askance.wasm")));
 * @throws {AskanceError} `invalid_config` if `source` is not bytes, a `WebAssembly.Module` or a
 * function.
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
