import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { inRoot, WASM_FILE } from "../../../scripts/lib/project.js";
import { openBrowser } from "../../support/browser.js";

export default {
  "docs/install.md": {
    async provideWasm(code, t) {
      const chromium = await openBrowser({ pages: { "/snippet.js": code } });
      t.after(() => chromium.close());
      const page = await chromium.newPage();
      const printed = [];
      page.on("console", (message) => message.type() === "log" && printed.push(message.text()));
      const file = { body: readFileSync(inRoot(WASM_FILE)), contentType: "application/wasm" };
      await page.route("**/dist/askance.wasm", (route) => route.abort());
      await page.route("**/assets/askance.wasm", (route) => route.fulfill(file));
      await page.evaluate('import("/snippet.js").then(() => {})');
      assert.deepEqual(printed, ["Hello."]);
    },
  },
};
