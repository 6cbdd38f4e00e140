// IndexedDB in Chromium.
import { join } from "node:path";
import { chromium } from "playwright-core";
import { root } from "../../scripts/lib/project.js";
import { serve } from "../../scripts/lib/serve.js";
import { QUIET_FLAGS, setUpBrowser } from "../../scripts/setup/browser.js";

const PAGE = `<!doctype html><script type="importmap">{ "imports": { "askance": "/dist/web.js" } }</script>`;

/** @param {string} folder @param {number} runs @returns {Promise<import("./measure.js").Costs>} */
export async function measureIndexedDb(folder, runs) {
  // Without a profile of its own, Chromium would keep IndexedDB in memory.
  const browser = await chromium.launchPersistentContext(join(folder, "profile"), {
    executablePath: setUpBrowser().browser,
    args: QUIET_FLAGS,
  });
  const server = await serve(root, { pages: { "/": PAGE } });
  try {
    const page = await browser.newPage();
    await page.goto(server.url);
    return await page.evaluate(
      `import("/bench/storage/page.js").then((page) => page.measureHere(${runs}))`,
    );
  } finally {
    await browser.close();
    await server.close();
  }
}
