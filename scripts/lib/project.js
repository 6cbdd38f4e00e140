// Where things are, and what the two manifests say.
import { readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url)).slice(0, -1);

/** @param {...string} parts */
export const inRoot = (...parts) => resolve(root, ...parts);

/** Holds tools that are slow to build, for every checkout. @param {...string} parts */
export const inCache = (...parts) =>
  join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "askance", ...parts);

/** @param {string} path */
export const readJson = (path) => JSON.parse(readFileSync(inRoot(path), "utf8"));

/**
 * The files under `folder` whose names end in `suffix`, from the root and in a stable order.
 * @param {string} folder
 * @returns {string[]}
 */
export function filesIn(folder, suffix = "") {
  return readdirSync(inRoot(folder), { withFileTypes: true })
    .flatMap((entry) => {
      const path = `${folder}/${entry.name}`;
      if (entry.isDirectory()) return entry.name === "node_modules" ? [] : filesIn(path, suffix);
      return path.endsWith(suffix) ? [path] : [];
    })
    .sort();
}

/** @typedef {string | { [condition: string]: Target }} Target */

/**
 * @type {{
 *   name: string,
 *   version: string,
 *   exports: Record<string, Target>,
 *   devDependencies: Record<string, string>,
 * }}
 */
export const manifest = readJson("package.json");

/**
 * @type {{
 *   hosts: Record<string, string>,
 *   wasmOpt: string[],
 *   gzipBudgets: Record<string, number>,
 * }}
 */
export const pkg = readJson("pkg.json");

export const SITE = "build/www";
export const WASM_TARGET = "wasm32-unknown-unknown";
export const WASM_FILE = String(manifest.exports["./askance.wasm"]);

/**
 * Each file of a target, with its host: the conditions that lead to it, such as "node.module".
 * @param {Target} target
 * @param {string[]} conditions
 * @returns {{ host: string, output: string }[]}
 */
function outputsOf(target, conditions = []) {
  if (typeof target === "string") {
    return [{ host: conditions.join(".").replace(/\.default$/, ""), output: target }];
  }
  return Object.entries(target).flatMap(([name, inner]) => outputsOf(inner, [...conditions, name]));
}

/**
 * One bundle for each condition of each subpath in package.json. A subpath's `types` names its
 * source: dist/types/src/js/form/index.d.ts is built from src/js/form/index.ts.
 */
export const bundles = Object.entries(manifest.exports).flatMap(([subpath, conditions]) => {
  if (typeof conditions === "string") return [];
  const { types = "", ...outputs } = conditions;
  const source = String(types)
    .replace("./dist/types/", "")
    .replace(/\.d\.ts$/, ".ts");
  return outputsOf(outputs).map(({ host, output }) => ({ subpath, host, source, output }));
});
