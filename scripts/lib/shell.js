// Running other programs, and telling the person what is going on.
import { spawnSync } from "node:child_process";
import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { inRoot, readJson, root } from "./project.js";

/** Its message says it all, so it is shown without a stack. */
export class Failure extends Error {}

/** @param {string} message */
export const say = (message) => console.error(`» ${message}`);

/**
 * Runs a program in the project's root, showing its output. `hint` says what to do if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {{ env?: NodeJS.ProcessEnv, hint?: string }} [options]
 */
export function run(program, args, { env, hint } = {}) {
  const { status, error } = spawnSync(program, args, {
    cwd: root,
    // npm reads a `prepack` script's standard output as part of its own answer.
    stdio: ["inherit", process.env.npm_lifecycle_event === "prepack" ? 2 : "inherit", "inherit"],
    env: { ...process.env, ...env },
  });
  if (status === 0) return;
  const command = [program, ...args.slice(0, 3)].join(" ");
  throw new Failure(hint ?? `\`${command}\` failed${error ? `: ${error.message}` : "."}`);
}

/**
 * What a program prints, or undefined if it is missing or fails.
 * @param {string} program
 * @param {string[]} args
 */
export function outputOf(program, args) {
  const { status, stdout } = spawnSync(program, args, { cwd: root, encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}

/**
 * Runs a program that came with a dev dependency.
 * @param {string} dependency
 * @param {string} program
 * @param {string[]} args
 */
export function runPackage(dependency, program, args) {
  const { bin } = readJson(`node_modules/${dependency}/package.json`);
  const script = inRoot("node_modules", dependency, bin[program]);
  run(process.execPath, [script, ...args], { hint: `${program} failed.` });
}

/** The first of these programs that is on PATH. @param {...string} names */
export function onPath(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const suffix = process.platform === "win32" ? ".exe" : "";
  return names.flatMap((name) => folders.map((at) => join(at, name + suffix))).find(isProgram);
}

/** @param {string} path */
export function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Runs a script's body, and ends a `Failure` with its one line. @param {() => unknown} body */
export async function main(body) {
  try {
    await body();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    console.error(`✖ ${error.message}`);
    process.exitCode = 1;
  }
}
