import { execFileSync } from "node:child_process";
import { root } from "../../scripts/lib/project.js";

/** Builds one of the crate's examples, and returns the program's path. */
export function buildExample(name) {
  const args = ["build", "--quiet", "--example", name, "--message-format=json"];
  const lines = execFileSync("cargo", args, { cwd: root, encoding: "utf8" }).trim().split("\n");
  return lines.map((line) => JSON.parse(line).executable).findLast(Boolean);
}
