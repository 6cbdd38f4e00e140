import { mkdirSync, writeFileSync } from "node:fs";
import { inRoot } from "../lib/project.js";
import { run } from "../lib/shell.js";
import { setUpWasmPack } from "../setup/rust.js";

/** Runs tests/browser.rs in headless Chromium. */
export async function testInBrowser() {
  const { QUIET_FLAGS, setUpBrowser } = await import("../setup/browser.js");
  const { bundle } = await import("../build/js.js");
  setUpWasmPack();
  const { browser, driver } = setUpBrowser({ withDriver: true });

  await bundle({
    entryPoints: ["tests/support/browser-glue.js"],
    outfile: "build/browser-glue.js",
    wasmLoader: "tests/support/browser-loader.js",
  });

  const capabilities = inRoot("build/webdriver.json");
  mkdirSync(inRoot("build"), { recursive: true });
  writeFileSync(
    capabilities,
    JSON.stringify({ "goog:chromeOptions": { binary: browser, args: QUIET_FLAGS } }),
  );
  const offline = driver ? ["--chromedriver", driver, "--mode", "no-install"] : [];
  run("wasm-pack", ["test", "--headless", "--chrome", ...offline, "--test", "browser"], {
    env: {
      WASM_BINDGEN_TEST_WEBDRIVER_JSON: capabilities,
      WASM_BINDGEN_TEST_TIMEOUT: "300",
      WASM_BINDGEN_TEST_DRIVER_TIMEOUT: "120",
    },
    ...(!driver && {
      hint: "wasm-pack failed. If it found no chromedriver, put one on PATH or set CHROMEDRIVER.",
    }),
  });
}
