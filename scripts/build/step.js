// Skips a step of the build when nothing that it reads has changed.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { filesIn, inRoot } from "../lib/project.js";
import { say } from "../lib/shell.js";

/** @param {string[]} files */
function digest(files) {
  const hash = createHash("sha256");
  for (const file of files) {
    hash.update(file).update(existsSync(inRoot(file)) ? readFileSync(inRoot(file)) : "missing");
  }
  return hash.digest("hex");
}

/**
 * Goes by content, not by time, and by outputs too: one that is gone or altered is made again.
 * @param {{ name: string, doing: string, inputs: string[], outputs: string[] }} description
 * @param {() => unknown} work
 */
export async function step({ name, doing, inputs, outputs }, work) {
  const stamp = inRoot("build/stamps", name);
  const read = digest([...inputs, ...filesIn("scripts/build")]);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === read + digest(outputs)) return;
  say(doing);
  rmSync(stamp, { force: true });
  await work();
  mkdirSync(inRoot("build/stamps"), { recursive: true });
  writeFileSync(stamp, read + digest(outputs));
}
