// provideWasm, with the browser's entry in Node: there, the package cannot get the file by itself.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { provideWasm } from "askance/wasm";
import { root, WASM_FILE } from "../../scripts/lib/project.js";
import { startWorker } from "../support/workerd.js";

/** The lines that `code` prints in a new process. `attempt()` prints a run's text, or its error. */
function linesOf(code) {
  const program = `
    import { readFileSync } from "node:fs";
    import { runInNewContext } from "node:vm";
    import { provideWasm } from "askance/wasm";
    import { createAgent } from "./dist/web.js";
    const bytes = readFileSync("${WASM_FILE}");
    const attempt = () => createAgent({ model: () => ({ text: "Hello." }) }).run("Hi.").then(
      (run) => console.log(run.text),
      (error) => console.log(error.code, error.message),
    );
    ${code}`;
  const args = ["--input-type=module", "-e", program];
  return execFileSync(process.execPath, args, { cwd: root, encoding: "utf8" }).trim().split("\n");
}

test("the error for a missing wasm says how to supply it, and doing so works", () => {
  const [missing, supplied] = linesOf("await attempt(); provideWasm(bytes); await attempt();");
  assert.match(missing, /^invalid_config Cannot load .* call provideWasm from "askance\/wasm"/);
  assert.equal(supplied, "Hello.");
});

for (const [name, source] of Object.entries({
  "an ArrayBuffer": "new Uint8Array(bytes).buffer",
  "a module": "new WebAssembly.Module(bytes)",
  "another realm's module": 'runInNewContext("new WebAssembly.Module(bytes)", { bytes })',
})) {
  test(`it takes ${name}`, () => {
    assert.deepEqual(linesOf(`provideWasm(${source}); await attempt();`), ["Hello."]);
  });
}

test("a function is called on first use, once for all callers", () => {
  const lines = linesOf(`
    provideWasm(async () => (console.log("asked"), bytes));
    console.log("provided");
    await Promise.all([attempt(), attempt()]);
    await attempt();`);
  assert.deepEqual(lines, ["provided", "asked", "Hello.", "Hello.", "Hello."]);
});

test("after a function fails, or gives something else, the next call asks it again", () => {
  const [thrown, nothing, html, good] = linesOf(`
    const tries = [() => { throw new Error("offline"); }, () => {}, () => Buffer.from("<html>"), () => bytes];
    provideWasm(() => tries.shift()());
    for (let left = 4; left--; ) await attempt();`);
  assert.match(thrown, /^invalid_config Cannot load askance\.wasm: offline/);
  assert.match(nothing, /needs bytes or a WebAssembly\.Module.* got Undefined/);
  assert.match(html, /^invalid_config .*magic word/);
  assert.equal(good, "Hello.");
});

test("what is neither bytes nor a module is refused at once, by its type", () => {
  const wrong = { String: "askance.wasm", Promise: Promise.resolve(), Response: new Response() };
  for (const [type, source] of Object.entries(wrong)) {
    assert.throws(() => provideWasm(source), { code: "invalid_config", message: RegExp(type) });
  }
});

test("workerd takes a module, for many first requests at once", async (t) => {
  const worker = await startWorker("tests/loading/provide.worker.js");
  t.after(() => worker.dispose());
  const ask = async () => (await worker.dispatchFetch("http://localhost/")).text();
  assert.deepEqual(await Promise.all(Array.from({ length: 20 }, ask)), Array(20).fill("Hello."));
});
