// Ways to run a block of the docs in Node, against the built package.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { format, promisify } from "node:util";
import * as askance from "askance";
import { z } from "zod";
import { inRoot } from "../../scripts/lib/project.js";

/** Writes a file within the project, where "askance" resolves, until the test ends. */
export function fileOf(t, code, name = "snippet.js") {
  mkdirSync(inRoot("build"), { recursive: true });
  const folder = mkdtempSync(inRoot("build/snippet-"));
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, name), code);
  return join(folder, name);
}

/** What the comments after `console.log(...)` say that the block prints. */
const promisedBy = (code) =>
  [...code.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map(([, line]) => `${line}\n`).join("");

/** Runs a whole program as it stands, in a process of its own, and returns what it printed. */
export async function runProgram(code, t) {
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
  const { stdout } = await promisify(execFile)(process.execPath, [fileOf(t, code)], { env });
  if (promisedBy(code)) assert.equal(stdout, promisedBy(code));
  return stdout;
}

/**
 * Runs a fragment as a module, with `given` as its free names, and returns its top-level names.
 * One that imports nothing also gets `z` and the exports of "askance".
 */
export async function runFragment(code, t, given = {}) {
  let printed = "";
  const log = (...values) => {
    printed += `${format(...values)}\n`;
  };
  const imported = /^import /m.test(code) ? {} : { ...askance, z };
  globalThis.givenToSnippet = { ...imported, ...given, console: { ...console, log } };

  const declarations = code.matchAll(/^(?:const|let|async function) (\w+|\{.*?\})/gm);
  const names = [...declarations].flatMap(([, declared]) => declared.match(/\w+/g));
  const module = `const { ${Object.keys(globalThis.givenToSnippet)} } = givenToSnippet; ${code}
export { ${names} };`;
  const exported = await import(pathToFileURL(fileOf(t, module)));
  assert.equal(printed, promisedBy(code));
  return exported;
}

/** The block with one thing in it exchanged, such as a fixed port for a free one. */
export function swapped(code, from, to) {
  assert.ok(code.includes(from), `the block no longer has ${from}`);
  return code.replace(from, to);
}
