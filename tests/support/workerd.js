// Real workerd, through Miniflare, on loopback.
import { readFileSync } from "node:fs";
import { Miniflare } from "miniflare";
import { bundle } from "../../scripts/build/js.js";
import { inRoot, root, WASM_FILE } from "../../scripts/lib/project.js";

/**
 * Bundles the Worker at `entry` (from the project's root) as wrangler would, and starts it.
 * `options` are Miniflare's. The caller ends it with `dispose()`.
 */
export async function startWorker(entry, { wasmLoader, ...options } = {}) {
  const { outputFiles } = await bundle({
    entryPoints: [entry],
    conditions: ["workerd", "worker"],
    external: ["./askance.wasm", "cloudflare:*"],
    write: false,
    wasmLoader,
  });
  const wasm = readFileSync(inRoot(WASM_FILE));
  const worker = new Miniflare({
    host: "127.0.0.1",
    cf: false,
    compatibilityDate: "2026-04-01",
    modulesRoot: root,
    modules: [
      { type: "ESModule", path: inRoot("worker.js"), contents: outputFiles[0].text },
      { type: "CompiledWasm", path: inRoot("askance.wasm"), contents: wasm },
    ],
    ...options,
  });
  await worker.ready;
  return worker;
}
