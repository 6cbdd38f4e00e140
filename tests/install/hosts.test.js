// The installed tarball, in the hosts that every run of the tests tries. More are in *.slow.js.
import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as vite from "vite";
import { assertPageRuns, assertSiteRuns } from "./pages.js";
import {
  addReact,
  assertRunsScript,
  CYCLE,
  node,
  pack,
  projectWith,
  SPECIFIERS,
} from "./project.js";

const root = await projectWith((await pack()).tarball);

/** Counts how many names each subpath exports. */
const IMPORT_ALL = `
  ${SPECIFIERS.map((specifier, at) => `import * as m${at} from "${specifier}";`).join("\n")}
  export const counts = [${SPECIFIERS.map((_, at) => `Object.keys(m${at}).length`)}];`;
writeFileSync(join(root, "everything.js"), IMPORT_ALL);

function assertAllImported(counts) {
  assert.deepEqual(
    SPECIFIERS.filter((_, at) => counts[at] > 0),
    SPECIFIERS,
  );
}

test("Node", () => assertRunsScript(root, process.execPath));

test("a Vite build, in the page and in a Web Worker", async () => {
  await vite.build({ root, logLevel: "warn" });
  await assertSiteRuns(join(root, "dist"));
});

test("Vite's dev server, in the page and in a Web Worker", async (t) => {
  const server = await vite.createServer({
    root,
    logLevel: "warn",
    server: { host: "127.0.0.1", port: 0 },
  });
  t.after(() => server.close());
  await server.listen();
  await assertPageRuns(server.resolvedUrls.local[0]);
  assert.ok(existsSync(join(root, "node_modules/.vite/deps/askance.js")), "it was pre-bundled");
});

test("workerd, through wrangler", async (t) => {
  // Wrangler would otherwise ask Cloudflare for a `cf` object, and the registry for a newer version.
  process.env.CLOUDFLARE_CF_FETCH_ENABLED = "false";
  process.env.WRANGLER_HIDE_BANNER = "true";
  const { unstable_startWorker } = await import("wrangler");
  const server = { hostname: "127.0.0.1", port: 0 };
  const worker = await unstable_startWorker({
    config: join(root, "wrangler.json"),
    dev: { server, inspector: false, persist: false, watch: false, logLevel: "error" },
  });
  t.after(() => worker.dispose());
  assert.deepEqual(await (await fetch(await worker.url)).json(), CYCLE);
});

test("server rendering imports every subpath, in Node and in Vite", async (t) => {
  addReact(root);
  const program = 'console.log(JSON.stringify((await import("./everything.js")).counts))';
  assertAllImported(JSON.parse(await node(root, "--input-type=module", "-e", program)));

  const server = await vite.createServer({
    root,
    logLevel: "warn",
    server: { middlewareMode: true, ws: false },
  });
  t.after(() => server.close());
  assertAllImported((await server.ssrLoadModule("/everything.js")).counts);
});

test("a server that is given the browser's entry can import it", async () => {
  const program =
    'console.log(typeof (await import("./node_modules/askance/dist/web.js")).createAgent)';
  assert.equal(await node(root, "--input-type=module", "-e", program), "function\n");
});
