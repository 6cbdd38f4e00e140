// From Rust to dist/askance.wasm, leaving wasm-bindgen's glue in build/.
import { copyFileSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { filesIn, inRoot, pkg, root, WASM_FILE, WASM_TARGET } from "../lib/project.js";
import { run, runPackage } from "../lib/shell.js";
import { setUpWasmTools, sysroot } from "../setup/rust.js";
import { step } from "./step.js";

export const GLUE = "build/askance.js";
export const GLUE_TYPES = "build/askance.d.ts";
/** It still has its function names, which profilers and twiggy want. */
const UNOPTIMISED = "build/askance_bg.wasm";

/** Panic locations would otherwise carry this machine's paths into the package. */
function remappedPaths() {
  const cargoHome = process.env.CARGO_HOME || join(homedir(), ".cargo");
  const remaps = [`${root}=.`, `${cargoHome}=cargo`, `${sysroot()}=rust`];
  return remaps.map((remap) => `--remap-path-prefix=${remap}`).join("\x1f");
}

function compile() {
  setUpWasmTools();
  const target = inRoot(process.env.CARGO_TARGET_DIR || "target");
  const what = ["--lib", "--release", "--features", "allocator", "--target", WASM_TARGET];
  run("cargo", ["build", ...what, "--target-dir", target], {
    env: { CARGO_ENCODED_RUSTFLAGS: remappedPaths() },
  });
  const compiled = join(target, WASM_TARGET, "release/askance.wasm");
  // Each host's loader finds the wasm in its own way.
  const flags = ["--target", "web", "--omit-default-module-path", "--out-dir", "build"];
  // With this, a new instance can take the place of one that has trapped.
  run("wasm-bindgen", [...flags, "--experimental-reset-state-function", compiled]);
}

/** @param {{ quick: boolean }} options */
export async function buildWasm({ quick }) {
  await step(
    {
      name: "cargo",
      doing: "Compiling the engine to wasm",
      inputs: ["Cargo.toml", "Cargo.lock", ...filesIn("src", ".rs")],
      outputs: [GLUE, GLUE_TYPES, UNOPTIMISED],
    },
    compile,
  );
  mkdirSync(inRoot("dist"), { recursive: true });
  if (quick) return copyFileSync(inRoot(UNOPTIMISED), inRoot(WASM_FILE));
  await step(
    {
      name: "wasm-opt",
      doing: "Optimising the wasm",
      inputs: [UNOPTIMISED, "pkg.json", "package-lock.json"],
      outputs: [WASM_FILE],
    },
    () => runPackage("binaryen", "wasm-opt", [...pkg.wasmOpt, UNOPTIMISED, "-o", WASM_FILE]),
  );
}
