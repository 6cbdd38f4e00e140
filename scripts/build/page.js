// From www/ to a static site, which uses the built package as any other site would.
import { cpSync, rmSync } from "node:fs";
import { bundles, filesIn, inRoot, SITE, WASM_FILE } from "../lib/project.js";
import { bundle } from "./js.js";
import { step } from "./step.js";

/** www/main.ts becomes main.js; every file that is not TypeScript is copied. */
export const buildPage = () =>
  step(
    {
      name: "page",
      doing: "Bundling the page",
      inputs: [...filesIn("www"), ...bundles.map(({ output }) => output), WASM_FILE],
      outputs: [`${SITE}/index.html`, `${SITE}/main.js`, `${SITE}/askance.wasm`],
    },
    () => {
      rmSync(inRoot(SITE), { recursive: true, force: true });
      cpSync(inRoot("www"), inRoot(SITE), {
        recursive: true,
        filter: (path) => !/\.tsx?$/.test(path),
      });
      cpSync(inRoot(WASM_FILE), inRoot(SITE, "askance.wasm"));
      return bundle({ entryPoints: ["www/main.ts"], outdir: SITE, minify: true, sourcemap: true });
    },
  );
