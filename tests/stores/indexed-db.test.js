import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { after, before, describe, test } from "node:test";
import { indexedDbStore } from "askance";
import { storeSuite } from "askance/testing";
import { openBrowser } from "../support/browser.js";
import { change, loadedAt } from "../support/changes.js";
import { A_DAY_AT_THE_DESK } from "./desk.js";

let chromium;
before(async () => {
  chromium = await openBrowser();
});
after(() => chromium?.close());

/** A tab with a `store`, which shares its storage with `sibling`. */
async function openTab(sibling) {
  const page = await chromium.newPage("/", sibling?.context());
  await page.evaluate(async () => {
    window.store = (await import("askance")).indexedDbStore();
  });
  return page;
}

/** Calls a method of the tab's store. An error comes back as its code and message. */
const call = (page, method, ...args) =>
  page.evaluate(
    ([method, args]) => store[method](...args).catch((error) => `${error.code}: ${error.message}`),
    [method, args],
  );

/** Fails if the request is blocked by a connection that stays open. */
const administer = (page, method, ...args) =>
  page.evaluate(
    ([method, args]) =>
      new Promise((onsuccess, fail) => {
        const request = indexedDB[method](...args);
        Object.assign(request, { onsuccess: () => onsuccess(), onerror: fail, onblocked: fail });
      }),
    [method, args],
  );

describe("indexedDbStore passes the suite in Chromium", () => {
  let page;
  before(async () => {
    page = await chromium.newPage();
  });
  for (const [index, { name }] of storeSuite().entries()) {
    test(name, () =>
      page.evaluate(async (index) => {
        const { indexedDbStore } = await import("askance");
        const { storeSuite } = await import("askance/testing");
        await storeSuite(() => indexedDbStore({ name: `case ${index}` }))[index].run();
      }, index),
    );
  }
});

test("an agent's inbox, record and pruning work", async () => {
  const page = await openTab();
  const day = await page.evaluate(async () =>
    (await import("/tests/stores/desk.js")).workDesk(store),
  );
  assert.deepEqual(day, A_DAY_AT_THE_DESK);
});

test("it opens on first use, and saves in one strict transaction", async () => {
  const page = await openTab();
  assert.deepEqual(await page.evaluate(() => indexedDB.databases()), []);
  await page.evaluate(() => {
    const { transaction } = IDBDatabase.prototype;
    window.seen = [];
    IDBDatabase.prototype.transaction = function (...args) {
      const begun = transaction.apply(this, args);
      seen.push([begun.mode, begun.durability]);
      return begun;
    };
  });
  await call(page, "save", change("run", 1));
  assert.deepEqual(await page.evaluate(() => seen), [["readwrite", "strict"]]);
});

test("of two tabs that race, one wins, and the run outlives both", async () => {
  const first = await openTab();
  const tabs = [first, await openTab(first)];
  for (const revision of [1, 2, 3]) {
    const results = await Promise.all(
      tabs.map((tab) => call(tab, "save", change("run", revision))),
    );
    assert.deepEqual(results.sort(), [false, true]);
  }
  await Promise.all(tabs.map((tab) => tab.close()));
  assert.deepEqual(await call(await openTab(first), "load", "run"), loadedAt(3));
});

test("it makes way for another tab's deletion, and for its upgrade", async () => {
  const page = await openTab();
  const other = await openTab(page);
  await call(page, "save", change("run", 1));
  await administer(other, "deleteDatabase", "askance");
  assert.equal(await call(page, "save", change("run", 1)), true);
  await administer(other, "open", "askance", 3);
  assert.match(await call(page, "load", "run"), /^newer_format: /);
});

test("it opens again after the browser clears the site's data", async () => {
  const page = await openTab();
  await call(page, "save", change("run", 1));
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Storage.clearDataForOrigin", {
    origin: chromium.url,
    storageTypes: "indexeddb",
  });
  assert.equal(await call(page, "save", change("run", 1)), true);
});

test("a full quota is named, and the run is as it was", async () => {
  const page = await openTab();
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Storage.overrideQuotaForOrigin", {
    origin: chromium.url,
    quotaSize: 200_000,
  });
  await call(page, "save", change("run", 1));
  const append = [{ noise: randomBytes(600_000).toString("base64") }];
  assert.match(await call(page, "save", change("run", 2, { append })), /^store_failed: .*quota/);
  assert.deepEqual(await call(page, "load", "run"), loadedAt(1));
});

test("a message reaches other tabs, but not its sender or a listener that stopped", async () => {
  const first = await openTab();
  const second = await openTab(first);
  for (const tab of [first, second]) {
    await tab.evaluate(() => {
      window.heard = [];
      store.peers.listen(() => heard.push("stopped"))();
      store.peers.listen((message) => heard.push(message));
    });
  }
  await first.evaluate(() => store.peers.post({ from: 1 }));
  await second.waitForFunction(() => heard.length > 0);
  await second.evaluate(() => store.peers.post({ from: 2 }));
  await first.waitForFunction(() => heard.length > 0);
  assert.deepEqual(await first.evaluate(() => heard), [{ from: 2 }]);
  assert.deepEqual(await second.evaluate(() => heard), [{ from: 1 }]);
});

test("a name is held until it is released or its tab is gone", { timeout: 120_000 }, async () => {
  const holder = await openTab();
  const other = await openTab(holder);
  const isHeld = (name) => other.evaluate((name) => store.peers.isHeld(name), name);
  await holder.evaluate(async () => {
    window.release = await store.peers.hold("a");
    await store.peers.hold("b");
  });
  assert.deepEqual([await isHeld("a"), await isHeld("b"), await isHeld("c")], [true, true, false]);
  await holder.evaluate(() => release());
  while (await isHeld("a"));
  assert.equal(await isHeld("b"), true);
  await holder.close();
  while (await isHeld("b"));
});

test("without IndexedDB, making the store is harmless and using it is store_failed", async () => {
  const store = indexedDbStore();
  assert.equal(store.peers, undefined);
  await assert.rejects(store.load("run"), { code: "store_failed", message: /not available/ });
  assert.throws(() => indexedDbStore("name"), { code: "invalid_config" });
});

test("where IndexedDB is shimmed into Node, a listener does not keep the process alive", () => {
  const program = `
    globalThis.indexedDB = {};
    (await import("askance")).indexedDbStore().peers.listen(() => {});
    console.log("listening");`;
  const args = ["--input-type=module", "-e", program];
  const output = execFileSync(process.execPath, args, { encoding: "utf8", timeout: 120_000 });
  assert.equal(output, "listening\n");
});
