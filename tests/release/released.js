// The released package, if ASKANCE_RELEASED names the folder that holds its tarball.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { inRoot } from "../../scripts/lib/project.js";

const TARBALL = "askance-8256307.tgz";
const given = process.env.ASKANCE_RELEASED;

export const skip = !given && "ASKANCE_RELEASED is unset";

function unpack() {
  mkdirSync(inRoot("build"), { recursive: true });
  // Test files run side by side, so each has its own copy.
  const folder = mkdtempSync(inRoot("build/released-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  execFileSync("tar", ["-xzf", join(given, TARBALL), "-C", folder, "--strip-components=1"]);
  // Inside the package, "askance" means the release.
  for (const file of ["format/agent.js", "format/cases.js", "release/stage.js"]) {
    cpSync(inRoot("tests", file), join(folder, "tests", file));
  }
  return folder;
}

export const releasedFolder = given && unpack();

/** Imports a file of the released package, or one of the test files that were copied into it. */
export const fromRelease = (path) =>
  skip ? {} : import(pathToFileURL(join(releasedFolder, path)).href);
