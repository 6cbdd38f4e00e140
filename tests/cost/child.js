// Wasm memory never shrinks, so each measure of it takes a process of its own.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const MB = 2 ** 20;

/** Runs a program of this folder, and gives the JSON that it prints. Rejects if it dies. */
export async function inChild(program, args, nodeFlags = []) {
  const path = fileURLToPath(new URL(program, import.meta.url));
  const command = [...nodeFlags, path, ...args];
  const { stdout } = await promisify(execFile)(process.execPath, command, { timeout: 120_000 });
  return JSON.parse(stdout);
}

/** Call it before the engine loads. It gives a function that lists each instance's memory, in MB. */
export function watchWasmMemory() {
  const memories = [];
  WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
    construct(Instance, args) {
      const instance = new Instance(...args);
      // Node's `fetch` has a wasm of its own.
      if (instance.exports.callModel) memories.push(instance.exports.memory);
      return instance;
    },
  });
  return () => memories.map(({ buffer }) => Math.round(buffer.byteLength / MB));
}
