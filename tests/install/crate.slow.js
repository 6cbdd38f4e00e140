import assert from "node:assert/strict";
import { test } from "node:test";
import { root } from "../../scripts/lib/project.js";
import { output } from "./project.js";

const cargoPackage = (...args) =>
  output(root, "cargo", "package", "--locked", "--allow-dirty", ...args);

test("the crate has its README, licences and example, and none of the JavaScript", async () => {
  const files = (await cargoPackage("--list")).trim().split("\n");
  const others = files.filter((file) => !/^src\/.*\.rs$|^Cargo\.|^\.cargo_vcs_info/.test(file));
  assert.deepEqual(others, ["LICENSE-APACHE", "LICENSE-MIT", "README.md", "examples/native.rs"]);
});

test("the packaged crate builds by itself", () => cargoPackage());
