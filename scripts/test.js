// npm test [-- <word>...]: sets up and runs every check, or those that a word picks.
// A word is the name of a check below, or else part of a test file's path.
import { build } from "./build/index.js";
import { checkCrateApi } from "./checks/crate-api.js";
import { checkSizes } from "./checks/size.js";
import { testInBrowser } from "./checks/wasm-pack.js";
import { filesIn, WASM_TARGET } from "./lib/project.js";
import { Failure, main, run, runPackage, say } from "./lib/shell.js";
import { setUpOtherBrowsers } from "./setup/other-browsers.js";
import { setUpPackages } from "./setup/packages.js";
import { setUpPostgres } from "./setup/postgres.js";
import { setUpComponent, setUpWasmTools } from "./setup/rust.js";
import { setUpSqlite } from "./setup/sqlite.js";

/** @type {Promise<void> | undefined} */
let building;
const built = () => (building ??= build());

/** @param {string[]} files */
function runTests(files) {
  // A test that hangs must fail, and let the others run.
  const flags = ["--test", "--test-reporter=spec", `--test-timeout=${15 * 60_000}`];
  run(process.execPath, [...flags, ...files], { hint: "Tests failed." });
}

/** @param {string[]} files */
async function testPackage(files) {
  await built();
  setUpSqlite();
  setUpPostgres();
  (await import("./setup/browser.js")).setUpBrowser();
  runTests(files);
}

const FUZZERS = ["--manifest-path", "fuzz/Cargo.toml"];
const testFiles = filesIn("tests", ".test.js");

/** @type {Record<string, () => unknown>} */
const CHECKS = {
  rustfmt() {
    setUpComponent("rustfmt");
    run("cargo", ["fmt", "--check"]);
    run("cargo", ["fmt", "--check", ...FUZZERS]);
  },
  clippy() {
    setUpComponent("clippy");
    setUpWasmTools();
    run("cargo", ["clippy", "--all-targets", "--", "-D", "warnings"]);
    const wasm = ["--target", WASM_TARGET, "--lib", "--tests"];
    run("cargo", ["clippy", ...wasm, "--features", "allocator", "--", "-D", "warnings"]);
    run("cargo", ["clippy", ...FUZZERS, "--no-default-features", "--", "-D", "warnings"]);
  },
  biome: () => runPackage("@biomejs/biome", "biome", ["check", "--error-on-warnings"]),
  tsc: () => built().then(() => runPackage("typescript", "tsc", [])),
  cargo: () => run("cargo", ["test"]),
  "crate-api": checkCrateApi,
  "wasm-pack": () => built().then(testInBrowser),
  package: () => testPackage(testFiles),
  size: () => built().then(checkSizes),
};

/** Too slow for every run, these are run only by name. @type {typeof CHECKS} */
const SLOW_CHECKS = {
  "every-install": () =>
    testPackage([...filesIn("tests/install", ".test.js"), ...filesIn("tests/install", ".slow.js")]),
  async "other-browsers"() {
    await built();
    setUpOtherBrowsers();
    runTests(filesIn("tests/browser", ".slow.js"));
  },
};

/** @param {string} word @returns {[string, () => unknown]} */
function pick(word) {
  const named = { ...CHECKS, ...SLOW_CHECKS };
  const check = Object.entries(named).find(([name]) => name === word);
  if (check) return check;
  const files = testFiles.filter((file) => file.includes(word));
  if (files.length > 0) return [word, () => testPackage(files)];
  const names = Object.keys(named).join(", ");
  throw new Failure(`"${word}" is in no test file's path, and is none of: ${names}.`);
}

await main(async () => {
  const words = process.argv.slice(2);
  const chosen = words.length > 0 ? words.map(pick) : Object.entries(CHECKS);
  setUpPackages();

  const failures = [];
  for (const [name, check] of chosen) {
    say(`Checking: ${name}`);
    try {
      await check();
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      failures.push(`${name}: ${error.message}`);
    }
  }
  if (failures.length > 0) throw new Failure(failures.join("\n✖ "));
  console.log(`✔ Passed: ${chosen.map(([name]) => name).join(", ")}`);
});
