import { existsSync } from "node:fs";
import { inRoot } from "../lib/project.js";
import { setUpPackages } from "../setup/packages.js";
import { buildWasm } from "./wasm.js";

/** Makes dist/ and the site, setting up what that needs. `quick` skips wasm-opt and the types. */
export async function build({ quick = false } = {}) {
  setUpPackages();
  // These import esbuild, which may have arrived only now.
  const { buildBundles, buildDeclarations } = await import("./js.js");
  const { buildPage } = await import("./page.js");

  await buildWasm({ quick });
  await buildBundles();
  if (!quick) await buildDeclarations();
  if (existsSync(inRoot("www/main.ts"))) await buildPage();
}
