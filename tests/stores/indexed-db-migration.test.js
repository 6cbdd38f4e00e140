// The release's IndexedDB database becomes today's when it is opened.
import assert from "node:assert/strict";
import { relative } from "node:path";
import { after, before, test } from "node:test";
import { root } from "../../scripts/lib/project.js";
import { readPin } from "../release/pins.js";
import { releasedFolder, skip } from "../release/released.js";
import { openBrowser } from "../support/browser.js";
import { change, loadedAt } from "../support/changes.js";
import { A_DAY_AT_THE_DESK } from "./desk.js";
import { idsOf, PENDING_IDS } from "./released.js";

let chromium;
before(async () => {
  chromium = await openBrowser();
});
after(() => chromium?.close());

/** A tab with a `store` that has not opened yet, and shares its storage with `sibling`. */
async function openTab(sibling, module = "askance") {
  const page = await chromium.newPage("/", sibling?.context());
  await page.evaluate(async (module) => {
    Object.assign(window, await import("/tests/release/indexed-db.js"));
    window.store = (await import(module)).indexedDbStore();
  }, module);
  return page;
}

async function withReleasedDatabase(database = readPin("stores/indexed-db-1.json")) {
  const page = await openTab();
  await page.evaluate((database) => recreate(database), database);
  return page;
}

/** Calls a method of the tab's store. An error comes back as its code and message. */
const call = (page, method, ...args) =>
  page.evaluate(
    ([method, args]) => store[method](...args).catch((error) => `${error.code}: ${error.message}`),
    [method, args],
  );

const pendingIn = async (page) => idsOf((await call(page, "list", { pending: true })).runs);

test("three tabs open it at once, and find its runs by name and as pending", async () => {
  const page = await withReleasedDatabase();
  const tabs = [page, await openTab(page), await openTab(page)];
  assert.deepEqual(await Promise.all(tabs.map(pendingIn)), Array(3).fill(PENDING_IDS));
  assert.deepEqual(await call(page, "list", { names: [null] }), await call(page, "list", {}));

  const { version, stores } = await page.evaluate(() => dump("askance"));
  assert.deepEqual([version, stores.log], [2, readPin("stores/indexed-db-1.json").stores.log]);
  const day = await page.evaluate(async () =>
    (await import("/tests/stores/desk.js")).workDesk(store),
  );
  assert.deepEqual(day, A_DAY_AT_THE_DESK);
});

test("a damaged row does not keep the others from being upgraded", async () => {
  const database = readPin("stores/indexed-db-1.json");
  database.stores.runs.rows.push({ value: { id: "a", revision: 1, summary: "{" } });
  assert.deepEqual(await pendingIn(await withReleasedDatabase(database)), PENDING_IDS);
});

test("a connection that blocks the upgrade is named in each tab, until it closes", async () => {
  const holder = await withReleasedDatabase();
  await holder.evaluate(async () => {
    const request = indexedDB.open("askance");
    await new Promise((onsuccess) => Object.assign(request, { onsuccess }));
    window.held = request.result;
  });
  const tabs = [await openTab(holder), await openTab(holder)];
  for (const refusal of await Promise.all(tabs.map((tab) => call(tab, "list", {})))) {
    assert.match(refusal, /^store_failed: .*close this site's other tabs/);
  }
  await holder.evaluate(() => held.close());
  for (const tab of tabs) {
    while (!(await call(tab, "list", {})).runs);
    assert.deepEqual(await pendingIn(tab), PENDING_IDS);
  }
});

test("a tab of the release makes way, and is then refused", { skip }, async () => {
  const old = await openTab(undefined, `/${relative(root, releasedFolder)}/dist/web.js`);
  assert.equal(await call(old, "save", change("run", 1)), true);
  const page = await openTab(old);
  assert.deepEqual(await call(page, "load", "run"), loadedAt(1));
  assert.match(await call(old, "save", change("run", 2)), /^newer_format: /);
  assert.match(await call(old, "list", {}), /^newer_format: /);
  assert.deepEqual(await call(page, "load", "run"), loadedAt(1));
});
