// node examples/react/serve.js: bundles the example and serves it on loopback. Build Askance first.
import { copyFileSync, mkdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { context } from "esbuild";

/** @param {string} path */
const near = (path) => fileURLToPath(new URL(path, import.meta.url));

const site = near("../../build/react");
mkdirSync(site, { recursive: true });
copyFileSync(near("index.html"), `${site}/index.html`);
// Vite and webpack bring the wasm along by themselves; esbuild does not.
copyFileSync(near(import.meta.resolve("askance/askance.wasm")), `${site}/askance.wasm`);

const bundler = await context({
  entryPoints: [near("main.tsx")],
  bundle: true,
  format: "esm",
  outdir: site,
});
const { port } = await bundler.serve({ host: "127.0.0.1", servedir: site });
// Or esbuild's own process may outlive this one.
process.once("SIGTERM", () => bundler.dispose());
console.log(`http://127.0.0.1:${port}/`);
