// Checks app/page.js in Chromium, however it was built and served.
import assert from "node:assert/strict";
import { serve } from "../../scripts/lib/serve.js";
import { launchChromium } from "../support/browser.js";
import { CYCLE } from "./project.js";

export async function assertPageRuns(url, places = ["inPage", "inWorker"]) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    await page.goto(url, { timeout: 120_000 });
    assert.deepEqual(faults, []);
    for (const place of places) assert.deepEqual(await page.evaluate(`${place}()`), CYCLE, place);
    // The page imports the form for its side effect alone, which a bundler must keep.
    assert.equal(await page.evaluate(() => typeof customElements.get("askance-form")), "function");
  } finally {
    await browser.close();
  }
}

/** Serves `folder` with `pages` (contents by path) in front of it. */
export async function assertSiteRuns(folder, { pages, path = "/", places } = {}) {
  const server = await serve(folder, { pages });
  await assertPageRuns(server.url + path, places).finally(server.close);
}
