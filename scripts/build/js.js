// From TypeScript to the bundles and declarations in dist/.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path/posix";
import * as esbuild from "esbuild";
import { bundles, filesIn, inRoot, manifest, pkg, root, WASM_FILE } from "../lib/project.js";
import { Failure, runPackage } from "../lib/shell.js";
import { step } from "./step.js";
import { GLUE, GLUE_TYPES } from "./wasm.js";

const sources = () => ["package.json", "package-lock.json", "tsconfig.json", ...filesIn("src/js")];

/**
 * Bundles one ES module. `wasmLoader` is the file that `wasm()` gets the engine from.
 * @param {esbuild.BuildOptions & { wasmLoader?: string | undefined }} options
 */
export async function bundle({ wasmLoader, ...options }) {
  try {
    return await esbuild.build({
      absWorkingDir: root,
      bundle: true,
      format: "esm",
      target: "es2022",
      logLevel: "warning",
      inject: wasmLoader ? [inRoot("src/js/wasm/microtask.ts")] : [],
      alias: wasmLoader ? { "#loader": inRoot(wasmLoader), "#base64": inRoot(WASM_FILE) } : {},
      loader: { ".wasm": "base64" },
      define: { PACKAGE_VERSION: JSON.stringify(manifest.version) },
      ...options,
    });
  } catch (cause) {
    throw new Failure(`Cannot bundle ${options.outfile ?? options.outdir ?? "it"}.`, { cause });
  }
}

/** @param {(typeof bundles)[number]} description */
function bundleExport({ subpath, host, source, output }) {
  // What a browser may download as it is has a budget. The rest stays readable.
  const minify = host === "default" && subpath in pkg.gzipBudgets;
  return bundle({
    entryPoints: [source],
    outfile: output,
    wasmLoader: pkg.hosts[host],
    external: [
      manifest.name,
      "react",
      "./askance.wasm",
      "./askance.wasm?module",
      "node:*",
      "cloudflare:*",
    ],
    minify,
    sourcemap: minify,
  });
}

export const buildBundles = () =>
  step(
    {
      name: "bundles",
      doing: "Bundling the JavaScript",
      inputs: [...sources(), "pkg.json", GLUE, WASM_FILE],
      outputs: bundles.map(({ output }) => output),
    },
    () => Promise.all(bundles.map(bundleExport)),
  );

const declarations = bundles.map(({ source }) => `dist/types/${source.replace(/\.ts$/, ".d.ts")}`);

/** tsc describes every module. The package needs only those that an export's types lead to. */
function removeUnreachedDeclarations() {
  const reached = new Set(declarations);
  for (const file of reached) {
    for (const [, path] of readFileSync(inRoot(file), "utf8").matchAll(/"(\.\.?\/[^"]+)\.js"/g)) {
      reached.add(join(file, "..", `${path}.d.ts`));
    }
  }
  for (const file of filesIn("dist/types")) if (!reached.has(file)) rmSync(inRoot(file));
}

export const buildDeclarations = () =>
  step(
    {
      name: "declarations",
      doing: "Writing the type declarations",
      inputs: [...sources(), "tsconfig.build.json", GLUE_TYPES],
      outputs: declarations,
    },
    () => {
      rmSync(inRoot("dist/types"), { recursive: true, force: true });
      runPackage("typescript", "tsc", ["--project", "tsconfig.build.json"]);
      removeUnreachedDeclarations();
    },
  );
