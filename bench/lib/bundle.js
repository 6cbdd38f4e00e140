// Bundles each adapter, minified, and weighs what a browser would download.
import { copyFileSync, mkdtempSync, readFileSync } from "node:fs";
import { builtinModules } from "node:module";
import { basename, join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { inRoot, manifest, root, WASM_FILE } from "../../scripts/lib/project.js";
import { Failure } from "../../scripts/lib/shell.js";
import { coldStart } from "./host.js";

/** @import { BuildOptions } from "esbuild" */
/** @typedef {{ bytes: number, gzipBytes: number }} Weight */
/** @typedef {Weight & { target: string, zodBytes: number, rejected: string[] }} Bundle */

/** @satisfies {Record<string, BuildOptions>} */
const TARGETS = {
  browser: { platform: "browser" },
  "node-compat": {
    platform: "neutral",
    mainFields: ["module", "main"],
    conditions: ["workerd", "worker", "module"],
    external: ["node:*", ...builtinModules],
  },
};

/** Each file is gzipped by itself, as a server would. @param {Uint8Array[]} files @returns {Weight} */
const weigh = (...files) => ({
  bytes: files.reduce((sum, file) => sum + file.length, 0),
  gzipBytes: files.reduce((sum, file) => sum + gzipSync(file, { level: 9 }).length, 0),
});

/** @param {string} outfile @param {BuildOptions} options */
async function bundle(outfile, options) {
  const { metafile } = await build({
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    legalComments: "none",
    logLevel: "silent",
    // Its paths are for the type checker. They must not lead "askance" anywhere but to dist/.
    tsconfigRaw: {},
    ...options,
    outfile,
    metafile: true,
  });
  const zodBytes = Object.values(metafile.outputs)
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([path]) => path.includes("node_modules/zod/"))
    .reduce((sum, [, input]) => sum + input.bytesInOutput, 0);
  return { code: readFileSync(outfile), zodBytes };
}

/**
 * Askance is weighed as a browser gets it. It is timed with the entry that differs only in
 * reading the wasm from a file.
 * @param {string} parent
 * @param {string} [home] The package's folder.
 * @returns {Promise<{ file: string, bundle: Bundle }>}
 */
export async function bundleAskance(parent, home = root) {
  const folder = mkdtempSync(join(parent, "askance-"));
  const entryPoints = [inRoot("bench/askance.js")];
  const alias = (/** @type {string} */ entry) => ({ askance: resolve(home, "dist", entry) });
  const [file, wasm] = [join(folder, "askance.node.mjs"), resolve(home, WASM_FILE)];
  await bundle(file, { entryPoints, platform: "node", alias: alias("node.js") });
  copyFileSync(wasm, join(folder, basename(WASM_FILE)));

  const { code, zodBytes } = await bundle(join(folder, "askance.mjs"), {
    entryPoints,
    alias: alias("web.js"),
    ...TARGETS.browser,
  });
  const weight = weigh(code, readFileSync(wasm));
  return { file, bundle: { target: "browser", ...weight, zodBytes, rejected: [] } };
}

/**
 * Takes the first target whose bundle both builds and gets through a pause and a resume.
 * @param {string} folder
 * @param {string} name
 * @returns {Promise<{ file: string, bundle: Bundle }>}
 */
export async function bundlePeer(folder, name) {
  const entryPoints = [inRoot(`bench/peers/${name}.js`)];
  const rejected = [];
  for (const [target, options] of Object.entries(TARGETS)) {
    const file = join(folder, `${name}.${target}.mjs`);
    try {
      const { code, zodBytes } = await bundle(file, { entryPoints, ...options });
      await coldStart(file);
      return { file, bundle: { target, ...weigh(code), zodBytes, rejected } };
    } catch (error) {
      const { errors, message } = /** @type {Partial<import("esbuild").BuildFailure>} */ (error);
      const fault = errors ? `does not build: ${errors[0]?.text}` : `fails when run: ${message}`;
      rejected.push(`The ${target} bundle of ${name} ${fault}`);
    }
  }
  throw new Failure(rejected.join("\n"));
}

/** All of `askance`, its providers included, as it is published. */
export function askanceDownload() {
  const entry = /** @type {{ default: string }} */ (manifest.exports["."]);
  return weigh(readFileSync(inRoot(entry.default)), readFileSync(inRoot(WASM_FILE)));
}

/**
 * Only as much of the AI SDK as an agent needs, and the two providers that match ours. An override
 * in peers/package.json keeps the code that they share from being counted twice.
 * @param {string} folder
 * @param {{ providers: boolean }} options
 */
export async function aiSdkDownload(folder, { providers }) {
  const core = 'export { isLoopFinished, ToolLoopAgent, tool } from "ai";';
  const both = `export { createOpenAICompatible } from "@ai-sdk/openai-compatible";
    export { createAnthropic } from "@ai-sdk/anthropic";`;
  const stdin = { contents: providers ? core + both : core, resolveDir: inRoot("bench/peers") };
  const { code } = await bundle(join(folder, "download.mjs"), { stdin, ...TARGETS.browser });
  return weigh(code);
}
