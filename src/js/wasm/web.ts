import * as bindings from "../../../build/askance.js";

let loading: Promise<typeof bindings> | undefined;

/** For pages, Web Workers and their bundlers. Callers share one download. */
export function load(): Promise<typeof bindings> {
  loading ??= download().finally(() => {
    loading = undefined;
  });
  return loading;
}

async function download(): Promise<typeof bindings> {
  // Bundlers look for exactly this expression, and copy the file.
  const url = new URL("./askance.wasm", import.meta.url);
  const response = await fetch(url);
  const type = response.headers.get("content-type");
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  // Compiling while downloading needs the right type, which not every server gives.
  const source = type === "application/wasm" ? response : await response.arrayBuffer();
  if (source instanceof ArrayBuffer && !WebAssembly.validate(source)) {
    throw new Error(`${url} answered with ${type}, which is not WebAssembly`);
  }
  await bindings.default({ module_or_path: source });
  return bindings;
}
