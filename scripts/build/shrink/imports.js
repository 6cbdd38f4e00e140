// wasm-bindgen ends each import's name with a hash, which gzip cannot shrink, in the wasm or its glue.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { inRoot } from "../../lib/project.js";
import { renameImports } from "./binary.js";

/**
 * Numbers the imports instead. One hash names their module, so that a wasm file left in a cache
 * does not link with another build's glue.
 * @param {string} wasmFile @param {string} glueFile
 */
export function shortenImports(wasmFile, glueFile) {
  const wasm = readFileSync(inRoot(wasmFile));
  const build = createHash("sha256").update(wasm).digest("hex").slice(0, 8);
  let glue = readFileSync(inRoot(glueFile), "utf8");
  const renamed = renameImports(wasm, (module, name, index) => {
    glue = glue.replace(`"${module}":`, `"${build}":`).replace(`${name}:`, `${index}:`);
    return [build, String(index)];
  });
  writeFileSync(inRoot(wasmFile), renamed);
  writeFileSync(inRoot(glueFile), glue);
}
