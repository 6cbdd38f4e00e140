// Real Chromium, on files served from loopback.
import { chromium } from "playwright-core";
import { bundles, manifest, root } from "../../scripts/lib/project.js";
import { serve } from "../../scripts/lib/serve.js";
import { browserPath, QUIET_FLAGS } from "../../scripts/setup/browser.js";

const imports = Object.fromEntries(
  bundles
    .filter(({ host }) => host === "default")
    .map(({ subpath, output }) => [manifest.name + subpath.slice(1), output.slice(1)]),
);

/** Lets a page import the built package by name, when the project's root is served. */
export const IMPORT_MAP = `<script type="importmap">${JSON.stringify({ imports })}</script>`;

const BLANK = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Test</title>${IMPORT_MAP}`;

export const launchChromium = () =>
  chromium.launch({ executablePath: browserPath(), args: QUIET_FLAGS });

/**
 * Starts Chromium and a server of `folder` and `pages` (contents by path). By default that is the
 * project's root, with a blank page at "/" where `await import("askance")` works.
 */
export async function openBrowser({ folder, pages } = {}) {
  const browser = await launchChromium();
  const server = await serve(folder ?? root, {
    pages: { ...(!folder && { "/": BLANK }), ...pages },
  });
  return {
    browser,
    url: server.url,
    /** Opens a tab. It has storage of its own, unless given another tab's `page.context()`. */
    async newPage(path = "/", context = undefined) {
      const page = await (context ?? (await browser.newContext())).newPage();
      page.setDefaultTimeout(120_000);
      await page.goto(server.url + path);
      return page;
    },
    async close() {
      await browser.close();
      await server.close();
    },
  };
}
