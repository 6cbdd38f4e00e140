// The installed tarball in a server's bundle, which runs far from any node_modules.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { CYCLE, node, pack, projectWith, temporaryFolder } from "./project.js";

const project = await projectWith((await pack()).tarball);
const WASM = join(project, "node_modules/askance/dist/askance.wasm");

/** Bundles the function into a new folder. */
async function deploy(file, options) {
  const folder = temporaryFolder();
  const { warnings } = await build({
    absWorkingDir: project,
    entryPoints: ["function.js"],
    bundle: true,
    platform: "node",
    outfile: join(folder, file),
    ...options,
  });
  assert.deepEqual(warnings, []);
  return folder;
}

async function assertRuns(folder, file) {
  const program = `import("./${file}").then(async (loaded) =>
    console.log(JSON.stringify(await (loaded.default ?? loaded).handler())))`;
  const result = JSON.parse(await node(folder, "-e", program));
  assert.deepEqual(result, { cycle: CYCLE, overHttp: "Hello." });
}

for (const [format, file] of Object.entries({ esm: "index.mjs", cjs: "index.cjs" })) {
  test(`esbuild's ${format} bundle needs no other file`, async () =>
    assertRuns(await deploy(file, { format, minify: true }), file));
}

test("a bundle made without the `module` condition reads the wasm from beside it", async () => {
  const folder = await deploy("index.mjs", { format: "esm", conditions: [] });
  await assert.rejects(assertRuns(folder, "index.mjs"), /ENOENT.*provideWasm/);
  copyFileSync(WASM, join(folder, "askance.wasm"));
  await assertRuns(folder, "index.mjs");
});

test("neither Node itself nor a browser's bundle gets the wasm as text", async () => {
  const base64 = readFileSync(WASM).toString("base64");
  const holdsWasm = (...path) => readFileSync(join(...path), "utf8").includes(base64);
  const inNode = await node(project, "-p", 'require.resolve("askance")');
  assert.equal(holdsWasm(inNode.trim()), false);
  const forBrowser = await deploy("page.js", { format: "esm", platform: "browser" });
  assert.equal(holdsWasm(forBrowser, "page.js"), false);
  assert.equal(holdsWasm(await deploy("server.js", { format: "esm" }), "server.js"), true);
});
