// The files in tests/fixtures that a release wrote.
import { readFileSync } from "node:fs";
import { basename } from "node:path/posix";
import { inRoot } from "../../scripts/lib/project.js";

export const pathOf = (file) => inRoot("tests/fixtures", file);

export const readPin = (file) => JSON.parse(readFileSync(pathOf(file), "utf8"));

/** `[sha256, file]` for each. */
export const SUMS = readFileSync(pathOf("SHA256SUMS"), "utf8")
  .trim()
  .split("\n")
  .map((line) => line.split("  "));

/** The cases that the release stored, but for its tombstone. Cases added since are not its. */
export const RELEASED_CASES = SUMS.flatMap(([, file]) =>
  file.startsWith("format-1/stored/") ? basename(file, ".json") : [],
).filter((id) => id !== "deleted");
