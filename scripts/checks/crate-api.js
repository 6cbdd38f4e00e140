// Holds the crate to its released API: every line of the released listing must still be true.
import { readFileSync } from "node:fs";
import { inRoot, readJson } from "../lib/project.js";
import { Failure, run } from "../lib/shell.js";
import { linesOf } from "./crate-listing.js";

export const CRATE_PIN = "tests/fixtures/release/crate-api.txt";

/** Apart, since RUSTC_BOOTSTRAP would make cargo rebuild the other checks' dependencies. */
const TARGET = "target/crate-api";

export function listCrateApi() {
  const asJson = ["-Z", "unstable-options", "--output-format", "json"];
  // Stable rustdoc writes JSON only with this variable.
  run("cargo", ["rustdoc", "--lib", "--target-dir", TARGET, "--", ...asJson], {
    env: { RUSTC_BOOTSTRAP: "askance" },
  });
  return linesOf(readJson(`${TARGET}/doc/askance.json`));
}

export function checkCrateApi() {
  const today = new Set(listCrateApi());
  const released = readFileSync(inRoot(CRATE_PIN), "utf8").trim().split("\n");
  const lost = released.filter((line) => !today.has(line));
  if (lost.length > 0) throw new Failure(`The crate no longer has:\n  ${lost.join("\n  ")}`);
  console.log(`All ${released.length} lines of the released API hold.`);
}
