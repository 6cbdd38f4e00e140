// A user's project, outside the checkout: a copy of app/ with the package installed in it.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { promisify } from "node:util";
import { bundles, inRoot, manifest, root } from "../../scripts/lib/project.js";

/** What `pauseAndResume` in app/cycle.js gives. */
export const CYCLE = {
  atPause: { status: "awaiting_input", deployed: [] },
  atEnd: { status: "completed", text: "Deployed 1.2.3.", deployed: ["1.2.3"] },
};

/** Everything that can be imported as code. */
export const SPECIFIERS = [
  ...new Set(bundles.map(({ subpath }) => manifest.name + subpath.slice(1))),
];

/** What a program prints. If it fails, that is part of the error. */
export async function output(cwd, program, ...args) {
  try {
    return (await promisify(execFile)(program, args, { cwd })).stdout;
  } catch (error) {
    throw new Error(error.message + (error.stdout ?? ""));
  }
}

export const node = (cwd, ...args) => output(cwd, process.execPath, ...args);

export const npm = (cwd, ...args) => output(cwd, "npm", ...args, "--no-audit", "--no-fund");

/** It is removed when the test, or else the test file, ends. */
export function temporaryFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "askance-install-")));
  after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Gives the folder of a new project, after `npm install <source>`. */
export async function projectWith(source) {
  const folder = temporaryFolder();
  cpSync(inRoot("tests/install/app"), folder, { recursive: true });
  await npm(folder, "install", source);
  return folder;
}

/** What a project that imports "askance/react" has installed itself. */
export function addReact(project) {
  for (const name of ["react", "@types/react", "csstype"]) {
    cpSync(inRoot("node_modules", name), join(project, "node_modules", name), { recursive: true });
  }
}

/** Gives the path of a new tarball, and the names of the files in it. */
export async function pack() {
  const folder = temporaryFolder();
  const [{ filename, files }] = JSON.parse(
    await npm(root, "pack", "--json", "--pack-destination", folder),
  );
  return { tarball: join(folder, filename), files: files.map(({ path }) => path) };
}

export async function assertRunsScript(project, program, ...args) {
  assert.deepEqual(JSON.parse(await output(project, program, ...args, "script.js")), CYCLE);
}
