import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { openBrowser } from "../support/browser.js";

let site;
before(async () => {
  site = await openBrowser();
});
after(() => site.close());

/** A tab with an `agent` on IndexedDB. It never polls, and its leases outlast the test. */
async function agentTab(context) {
  const page = await site.newPage("/", context);
  await page.evaluate(async () => {
    const { askUser, createAgent, indexedDbStore } = await import("askance");
    const ask = { toolCalls: [{ name: "ask_user", arguments: { question: "Why?" } }] };
    window.model = ({ messages }) => (messages.length > 1 ? { text: "Done." } : ask);
    window.agent = createAgent({
      model: (request) => model(request),
      tools: [askUser()],
      store: indexedDbStore(),
      leaseMs: 3_600_000,
      pollMs: 3_600_000,
    });
  });
  return page;
}

test("watch follows another tab with frozen values, and keeps what did not change", async () => {
  const driver = await agentTab();
  const watcher = await agentTab(driver.context());
  await watcher.evaluate(() => {
    window.views = [];
    agent.watch("one", (view) => views.push(view));
  });
  const reaches = (status) =>
    watcher.waitForFunction((s) => views.at(-1)?.run?.status === s, status);
  await watcher.waitForFunction(() => views.length === 1 && !views[0].run);
  await driver.evaluate(() => agent.run("Go.", { id: "one" }));
  await reaches("awaiting_input");
  await driver.evaluate(() => agent.resume("one", { input: "Because." }));
  await reaches("completed");

  const seen = await watcher.evaluate(() => {
    const isFrozen = (value) =>
      typeof value !== "object" ||
      !value ||
      (Object.isFrozen(value) && Object.values(value).every(isFrozen));
    const runs = views.slice(1).map(({ run }) => run);
    return {
      frozen: views.every(isFrozen),
      rising: runs.every((run, at) => at === 0 || run.revision > runs[at - 1].revision),
      firstMessages: new Set(runs.map(({ messages }) => messages[0])).size,
    };
  });
  assert.deepEqual(seen, { frozen: true, rising: true, firstMessages: 1 });
});

test("resume leaves a live tab's run alone, and takes a closed tab's without waiting", async () => {
  const driver = await agentTab();
  await driver.evaluate(
    () =>
      new Promise((called) => {
        window.model = () => new Promise(() => called());
        agent.run("Go.", { id: "one" });
      }),
  );
  const other = await agentTab(driver.context());
  const resume = () => other.evaluate(async () => (await agent.resume("one")).status);
  assert.equal(await resume(), "running");

  await driver.close();
  // The browser lets go of a closed tab's locks a moment later.
  await other.evaluate(async () => {
    for (const { name } of (await navigator.locks.query()).held)
      await navigator.locks.request(name, () => {});
  });
  assert.equal(await resume(), "awaiting_input");
});

test("a full quota is store_failed, and the same answer goes in once there is room", async () => {
  const page = await agentTab();
  const devtools = await page.context().newCDPSession(page);
  const setQuota = (quotaSize) =>
    devtools.send("Storage.overrideQuotaForOrigin", { origin: site.url, quotaSize });
  await setQuota(200_000);
  await page.evaluate(async () => {
    await agent.run("Go.", { id: "one" });
    window.input = Array.from({ length: 20_000 }, () => crypto.randomUUID()).join("");
  });
  const answer = () =>
    page.evaluate(() =>
      agent.resume("one", { input }).then(
        ({ status }) => status,
        ({ code, message }) => `${code}: ${message}`,
      ),
    );
  assert.match(await answer(), /^store_failed: .*(quota|full)/i);
  await setQuota(undefined);
  assert.equal(await answer(), "completed");
});

test("an unavailable IndexedDB is store_failed, to callers and to watchers", async () => {
  const page = await agentTab();
  const errors = await page.evaluate(async () => {
    IDBFactory.prototype.open = () => {
      throw new DOMException("Access is denied.", "SecurityError");
    };
    const thrown = await agent.run("Go.").catch((error) => error);
    const { error } = await new Promise((told) => agent.watch("one", told));
    return [thrown, error].map(({ code, message }) => `${code}: ${message}`);
  });
  for (const error of errors) assert.match(error, /^store_failed: .*denied/);
});
