// Where `provideWasm` leaves the wasm for the main entry, which is another bundle.
import type { Awaitable } from "../types/json.js";

/** Set by the build. */
declare const PACKAGE_VERSION: string;

export type WasmSource = WebAssembly.Module | ArrayBuffer | ArrayBufferView;

/** A wasm fits only its own version's JavaScript, and a program may hold two versions. */
export const PROVIDER = Symbol.for(`askance.wasm@${PACKAGE_VERSION}`);

export const slot = globalThis as { [PROVIDER]?: () => Awaitable<WasmSource> };
