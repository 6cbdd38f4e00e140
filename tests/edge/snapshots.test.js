import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { approve } from "askance/client";
import { openBrowser } from "../support/browser.js";
import { KINDS, openShop } from "./shop.js";

let browser;
before(async () => {
  browser = await openBrowser();
});
after(() => browser?.close());

for (const kind of KINDS) {
  test(`${kind}: a snapshot from Chromium is finished in workerd, and the reverse`, async (t) => {
    const shop = await openShop(kind);
    t.after(shop.close);
    const page = await browser.newPage();
    const fromBrowser = await page.evaluate(async () => {
      const { createAgent, indexedDbStore } = await import("askance");
      const { shop } = await import("/tests/http/shop.js");
      globalThis.agent = createAgent({ ...shop(() => {}), owner: "ann", store: indexedDbStore() });
      return agent.snapshot(await agent.run("refund"));
    });
    const moved = await shop.ask("restore", { snapshot: fromBrowser });
    assert.deepEqual((await shop.client.list()).runs[0].pending, moved.pending);
    assert.equal((await shop.client.resume(moved, approve(moved.pending[0]))).text, "Well, ok.");
    assert.equal(shop.world.of("execute", moved.id).length, 1);

    const run = await shop.client.run("refund");
    const finished = await page.evaluate(
      async ([snapshot, answer]) => agent.resume(await agent.restore(snapshot), answer),
      [await shop.ask("snapshot", { id: run.id }), approve(run.pending[0])],
    );
    assert.deepEqual([finished.id, finished.text], [run.id, "Well, ok."]);
    assert.deepEqual(shop.world.of("execute", run.id), []);
  });
}
