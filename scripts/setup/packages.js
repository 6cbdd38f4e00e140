// The npm dependencies. Nothing that runs before this may import one.
import { existsSync } from "node:fs";
import { inRoot, manifest, readJson } from "../lib/project.js";
import { run, say } from "../lib/shell.js";

/** @param {string[]} args @param {Parameters<typeof run>[2]} [options] */
export function npm(args, options) {
  const script = process.env.npm_execpath;
  if (script?.endsWith("npm-cli.js")) run(process.execPath, [script, ...args], options);
  else run("npm", args, options);
}

/** @param {[string, string]} dependency */
function isInstalled([name, version]) {
  const path = `node_modules/${name}/package.json`;
  return existsSync(inRoot(path)) && readJson(path).version === version;
}

export function setUpPackages() {
  if (Object.entries(manifest.devDependencies).every(isInstalled)) return;
  say("Installing the npm dependencies");
  // The second and third undo what an enclosing `npm pack --dry-run` or NODE_ENV would pass down.
  npm(["ci", "--include=dev", "--dry-run=false", "--ignore-scripts", "--no-audit", "--no-fund"]);
}
