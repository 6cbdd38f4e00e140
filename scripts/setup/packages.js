// The npm dependencies. Nothing that runs before this may import one.
import { existsSync } from "node:fs";
import { dirname } from "node:path/posix";
import { inRoot, manifest, readJson } from "../lib/project.js";
import { run, say } from "../lib/shell.js";

/** @param {string[]} args @param {Parameters<typeof run>[2]} [options] */
export function npm(args, options) {
  const script = process.env.npm_execpath;
  if (script?.endsWith("npm-cli.js")) run(process.execPath, [script, ...args], options);
  else run("npm", args, options);
}

export function setUpPackages() {
  const locked = readJson("package-lock.json").packages;
  const isInstalled = (/** @type {string} */ name) => {
    const path = `node_modules/${name}/package.json`;
    return existsSync(inRoot(path)) && readJson(path).version === locked[dirname(path)]?.version;
  };
  if (Object.keys(manifest.devDependencies).every(isInstalled)) return;
  say("Installing the npm dependencies");
  // NODE_ENV, or an enclosing `npm pack --dry-run`, must not turn this into nothing.
  const really = ["--include=dev", "--dry-run=false"];
  npm(["ci", ...really, "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]);
}
