// Each host's way of getting the wasm, with the least around it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { bundle } from "../../scripts/build/js.js";
import { inRoot, pkg, root, WASM_FILE } from "../../scripts/lib/project.js";
import { openBrowser } from "../support/browser.js";
import { startWorker } from "../support/workerd.js";

const bytes = readFileSync(inRoot(WASM_FILE));
const entryPoints = ["src/js/wasm/index.ts"];

test("the wasm holds no path of the machine that built it", () => {
  for (const path of [root, join(homedir(), ".cargo"), join(homedir(), ".rustup")]) {
    assert.equal(bytes.includes(`${path}/`), false, path);
  }
});

test("Node imports without the wasm, names it when missing, and finds it later", async (t) => {
  const cwd = mkdtempSync(join(tmpdir(), "askance-"));
  t.after(() => rmSync(cwd, { recursive: true }));
  const outfile = join(cwd, "node.mjs");
  await bundle({ entryPoints, outfile, platform: "node", wasmLoader: pkg.hosts.node });
  const program = `
    import { copyFileSync } from "node:fs";
    import { wasm } from "./node.mjs";
    await wasm().catch((error) => console.log(error.message));
    copyFileSync(${JSON.stringify(inRoot(WASM_FILE))}, "askance.wasm");
    console.log(typeof (await wasm()));`;
  const args = ["--input-type=module", "-e", program];
  const output = execFileSync(process.execPath, args, { cwd, encoding: "utf8" });
  assert.match(output, /^Cannot load askance\.wasm: ENOENT.*provideWasm.*\nobject\n$/);
});

test("workerd loads it for many first requests at once", async (t) => {
  const worker = await startWorker("tests/loading/worker.js", { wasmLoader: pkg.hosts.workerd });
  t.after(() => worker.dispose());
  const ask = async () => (await worker.dispatchFetch("http://localhost/")).text();
  assert.deepEqual(await Promise.all(Array.from({ length: 20 }, ask)), Array(20).fill("object"));
});

describe("a page", () => {
  let chromium;
  before(async () => {
    const { outputFiles } = await bundle({
      entryPoints,
      write: false,
      wasmLoader: pkg.hosts.default,
    });
    chromium = await openBrowser({ pages: { "/loader.js": outputFiles[0].text } });
  });
  after(() => chromium?.close());

  /** Serves the wasm with these responses in turn. Gives a function that loads it, twice at once. */
  async function pageGetting(...responses) {
    const page = await chromium.newPage();
    await page.route("**/askance.wasm", (route) =>
      route.fulfill(responses.shift() ?? { status: 500 }),
    );
    return () =>
      page.evaluate(async () => {
        const { wasm } = await import("/loader.js");
        return Promise.all([wasm(), wasm()]).then(
          () => "loaded",
          (error) => error.message,
        );
      });
  }

  for (const contentType of ["application/wasm", "application/octet-stream"]) {
    test(`downloads it once, as ${contentType}`, async () => {
      const load = await pageGetting({ body: bytes, contentType });
      assert.deepEqual([await load(), await load()], ["loaded", "loaded"]);
    });
  }

  test("says why a download failed, and tries again", async () => {
    const fallback = { body: "<!doctype html>", contentType: "text/html" };
    const load = await pageGetting({ status: 404 }, fallback, { body: bytes });
    assert.match(await load(), /askance\.wasm answered 404/);
    assert.match(await load(), /text\/html, which is not WebAssembly/);
    assert.equal(await load(), "loaded");
  });
});
