// A database that the release wrote in Chromium, with a run of every kind.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { openBrowser } from "../support/browser.js";
import { RELEASED_CASES, readPin } from "./pins.js";
import { endOf } from "./stage.js";

let chromium;
before(async () => {
  chromium = await openBrowser();
});
after(() => chromium?.close());

async function openTab() {
  const page = await chromium.newPage();
  await page.evaluate(async (database) => {
    await (await import("/tests/release/indexed-db.js")).recreate(database);
    Object.assign(window, await import("/tests/release/stage.js"));
    window.store = (await import("askance")).indexedDbStore();
  }, readPin("stores/indexed-db-1.json"));
  return page;
}

const summaries = RELEASED_CASES.map((id) => readPin(`format-1/stored/${id}.json`).summary);
const idsOf = (runs) => runs.map(({ id }) => id).sort();

test("the released database is listed through each of its indexes", async () => {
  const page = await openTab();
  const dueBefore = Number.MAX_SAFE_INTEGER;
  for (const owner of [undefined, "team"]) {
    for (const [filter, expected] of [
      [{}, summaries],
      [{ status: "running" }, summaries.filter(({ status }) => status === "running")],
      [{ dueBefore }, summaries.filter(({ wakeAt }) => wakeAt)],
    ]) {
      const { runs } = await page.evaluate((query) => store.list(query), { owner, ...filter });
      assert.deepEqual(idsOf(runs), idsOf(expected));
    }
  }
  assert.deepEqual(await page.evaluate(() => store.list({ owner: "other" })), { runs: [] });
});

test("a sweep of the released database moves the runs that are due", async () => {
  const page = await openTab();
  const moved = await page.evaluate(async () => {
    const agent = later({ store });
    const runs = await Promise.all((await agent.sweep()).map((id) => agent.get(id)));
    return Object.fromEntries(runs.map((run) => [run.id, run.pauseReason ?? run.status]));
  });
  assert.deepEqual(moved, {
    "deadline-and-notice": "completed",
    "running-approved": "completed",
    "running-model": "completed",
    "running-tool": "unknown_outcome",
  });
});

test("each run in the released database finishes", async (t) => {
  const page = await openTab();
  // This one is finished by a sweep, which would move the others.
  const last = "deadline-and-notice";
  for (const id of [...RELEASED_CASES.filter((id) => id !== last), last]) {
    await t.test(id, async () => {
      assert.deepEqual(await page.evaluate((id) => finish(id, store), id), endOf(id));
    });
  }
});

test("the released database's tombstone hides its run, and keeps its revision", async () => {
  const page = await openTab();
  assert.equal(await page.evaluate(() => later({ store }).get("deleted")), undefined);
  const run = await page.evaluate(() => later({ store }).run("confirmation", { id: "deleted" }));
  assert.ok(run.revision > readPin("format-1/stored/deleted.json").revision);
});
