// npm test -- other-browsers: a pause, a reload and an answer on the chat page, outside Chromium.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { inRoot, SITE } from "../../scripts/lib/project.js";
import { serve } from "../../scripts/lib/serve.js";
import { openFirefox, openWebKit, waitFor } from "../support/other-browsers.js";

/** Runs in the page: the first visible match that has this text, in the page or in a form. */
function search(selector, text) {
  const forms = [...document.querySelectorAll("askance-form")].map((form) => form.shadowRoot);
  return [document, ...forms]
    .flatMap((root) => [...root.querySelectorAll(selector)])
    .find((found) => found.checkVisibility() && (found.value || found.textContent).includes(text));
}

/** The form takes no click for 0.8 seconds after a card has moved. */
const GUARD_MS = 1500;

for (const [name, open] of Object.entries({ Firefox: openFirefox, WebKit: openWebKit })) {
  test(`${name}: a run pauses, survives a reload, and is answered`, async (t) => {
    const site = await serve(inRoot(SITE));
    t.after(() => site.close());
    const browser = await open(site.url);
    t.after(() => browser.close());
    t.diagnostic(`${name} ${browser.version}`);
    const find = (selector, text = "") =>
      waitFor(`${selector} with "${text}"`, () =>
        browser.find(`(${search})(...${JSON.stringify([selector, text])})`),
      );
    async function click(selector, text) {
      await find(selector, text);
      await sleep(GUARD_MS);
      await (await find(selector, text)).click();
    }

    await browser.goto(site.url);
    await click("button", "Email the quarterly report");
    await click("[part~=edit]");
    await (await find("[part~=input]", "The Q3 report is ready")).type("!");

    await browser.reload();
    await find("[part~=input]", "!");
    const outbox = () =>
      browser.evaluate('JSON.parse(localStorage["askance.office.1"] ?? "{}").outbox ?? []');
    assert.deepEqual(await outbox(), []);
    await click("[part~=approve]");
    await find("[role=log]", "The email is in the Outbox");

    await browser.reload();
    await find("[part~=settled]", "Approved with edits");
    const subjects = (await outbox()).map(({ title }) => title);
    assert.deepEqual(subjects, ["The Q3 report is ready!"]);
  });
}
