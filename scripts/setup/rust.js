// The Rust toolchain's parts, and the tools that cargo builds.
import { existsSync, readFileSync } from "node:fs";
import { delimiter } from "node:path";
import { inCache, inRoot, WASM_TARGET } from "../lib/project.js";
import { Failure, outputOf, run, say } from "../lib/shell.js";

const WASM_PACK_VERSION = "0.15.1";

/** These tools run for seconds, so a quick build of them beats a fast one. */
const QUICK_BUILD = {
  CARGO_PROFILE_RELEASE_OPT_LEVEL: "1",
  CARGO_PROFILE_RELEASE_LTO: "off",
  CARGO_PROFILE_RELEASE_CODEGEN_UNITS: "16",
};

/** @param {...string} args */
function rustc(...args) {
  const output = outputOf("rustc", args);
  if (output === undefined) throw new Failure("Rust is missing. Get it from https://rustup.rs");
  return output;
}

export const sysroot = () => rustc("--print", "sysroot");

/** @param {"target" | "component"} kind @param {string} name */
function rustupAdd(kind, name) {
  say(`Adding the Rust ${kind} ${name}`);
  run("rustup", [kind, "add", name], {
    hint: `Rust lacks ${name}. Get it with \`rustup ${kind} add ${name}\`.`,
  });
}

/**
 * Puts `program` on PATH at exactly `version`, building it if need be.
 * @param {string} crate
 * @param {string} program
 * @param {string} version
 * @param {string[]} [flags] For `cargo install`.
 */
function provide(crate, program, version, flags = []) {
  const fits = () => outputOf(program, ["--version"])?.split(/\s+/)[1] === version;
  if (fits()) return;
  const home = inCache(`${crate}-${version}`);
  process.env.PATH = inCache(`${crate}-${version}`, "bin") + delimiter + process.env.PATH;
  if (fits()) return;
  say(`Building ${crate} ${version} into ${home}. This takes a few minutes, once`);
  run("cargo", ["install", crate, "--version", version, "--root", home, "--force", ...flags], {
    env: { ...QUICK_BUILD, CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS: "fallback" },
    hint: `Cannot build ${crate}. Put version ${version} of ${program} on PATH, and try again.`,
  });
}

export function setUpWasmTools() {
  if (!existsSync(rustc("--print", "target-libdir", "--target", WASM_TARGET))) {
    rustupAdd("target", WASM_TARGET);
  }
  const lock = readFileSync(inRoot("Cargo.lock"), "utf8");
  const version = /name = "wasm-bindgen"\s+version = "(.+)"/.exec(lock)?.[1];
  if (!version) throw new Failure("Cargo.lock does not name wasm-bindgen.");
  provide("wasm-bindgen-cli", "wasm-bindgen", version);
}

export function setUpWasmPack() {
  setUpWasmTools();
  // Its dependencies' latest versions need a newer Rust than this project does.
  provide("wasm-pack", "wasm-pack", WASM_PACK_VERSION, ["--locked"]);
}

/** @param {"clippy" | "rustfmt"} component */
export function setUpComponent(component) {
  sysroot();
  const command = component === "rustfmt" ? "fmt" : component;
  if (!outputOf("cargo", [command, "--version"])) rustupAdd("component", component);
}
