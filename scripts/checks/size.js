import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { bundles, inRoot, pkg, WASM_FILE } from "../lib/project.js";
import { Failure } from "../lib/shell.js";

/** @param {string} file */
const gzipped = (file) => gzipSync(readFileSync(inRoot(file)), { level: 9 }).length;

/** Holds what a browser downloads to the budgets in pkg.json. The main entry brings the wasm. */
export function checkSizes() {
  const over = Object.entries(pkg.gzipBudgets).filter(([subpath, budget]) => {
    const entry = bundles.find((each) => each.subpath === subpath && each.host === "default");
    if (!entry) throw new Failure(`pkg.json has a budget for ${subpath}, which is not exported.`);
    const files = subpath === "." ? [entry.output, WASM_FILE] : [entry.output];
    const size = files.reduce((sum, file) => sum + gzipped(file), 0);
    console.log(`${files.join(" + ")}: ${size} of ${budget} bytes, gzipped`);
    return size > budget;
  });
  if (over.length > 0) throw new Failure(`Over budget: ${over.map(([name]) => name).join(", ")}`);
}
