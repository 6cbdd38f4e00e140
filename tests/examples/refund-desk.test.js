// One walk through the refund desk in Chromium, as examples/README.md describes it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { inRoot } from "../../scripts/lib/project.js";
import { launchChromium } from "../support/browser.js";
import {
  assertAccessible,
  assertFitsWidth,
  button,
  openTab,
  see,
  textbox,
} from "../support/page.js";
import { databasePath } from "../support/sqlite.js";

const browser = await launchChromium();
after(() => browser.close());

/** Not start.js, whose build would rewrite dist/ under the other tests. */
async function startDesk(t, file, port = 0) {
  const server = spawn(process.execPath, [inRoot("examples/refund-desk/server.js"), file], {
    stdio: ["ignore", "pipe", "inherit"],
    env: { ...process.env, PORT: port },
  });
  const exited = once(server, "exit");
  const stop = () => server.kill("SIGKILL") && exited;
  t.after(stop);
  const [printed] = await Promise.race([once(server.stdout, "data"), exited]);
  return { url: new URL(/http:\S+/.exec(printed)[0]), stop };
}

test("the refund desk", async (t) => {
  const file = databasePath(t);
  const first = await startDesk(t, file);
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
  const page = await openTab(t, context, first.url.href);
  const [chat, inbox, mail, record] = ["#chat", "#inbox", "#mail", "#record"].map((id) =>
    page.locator(id),
  );
  const order = (id) => page.locator("#orders li", { hasText: id });
  const mailTo = (actor) => mail.getByRole("listitem").filter({ hasText: `To ${actor}` });
  const actAs = (actor) => page.getByRole("button", { name: actor }).click();
  // The form ignores a mouse on a card that has just moved, and never a key.
  const answer = (scope, name) => button(scope, name).press("Enter");

  await t.test("a small refund is paid at once", async () => {
    await button(page, "Refund 1041").click();
    await see(chat, "I have refunded 45 EUR");
    await see(order(1041), "refunded");
    assert.equal(await mail.getByRole("listitem").count(), 0);
  });

  await t.test("a large one waits, through small talk and a crash", async () => {
    await button(page, "Refund 1044").click();
    await see(chat, "Waiting for approvers");
    assert.deepEqual(await chat.getByRole("button").allTextContents(), ["Withdraw"]);
    await first.stop();
    await startDesk(t, file, first.url.port);
    await page.reload();
    await see(chat, "Waiting for approvers");
    await textbox(page, "Message").fill("Any news?");
    await button(page, "Send").click();
    await see(chat, "Your refund is with our team");
  });

  await t.test("one lead is not enough, and only the other is reminded", async () => {
    await textbox(inbox, "Private note").fill("A regular.");
    await answer(inbox, "Approve");
    await see(page, "Nothing is waiting for lead-1");
    await actAs("lead-2");
    await see(inbox, "A regular.");
    await button(page, "Skip 4 hours").click();
    await see(mailTo("lead-2"), "Reminder: Refund 1450 EUR");
    assert.equal(await mailTo("lead-1").count(), 1);
    assert.equal(await button(order(1044), "Refund 1044").count(), 1);
    await assertAccessible(page);
  });

  await t.test("the second approves by a link that was mailed before the crash", async () => {
    const opening = context.waitForEvent("page");
    await mailTo("lead-2").last().getByRole("link").click();
    const linked = await opening;
    await button(linked, "Approve").click();
    await see(chat, "I have refunded 1450 EUR");
    await linked.close();
    await see(record, "lead-1 approved · lead-2 approved");
    assert.equal(await chat.getByText("A regular.").count(), 0);
  });

  await t.test("after a day finance may decide, and the customer reads the note", async () => {
    await button(page, "Refund 1043").click();
    await see(inbox, "Refund 580 EUR");
    await actAs("finance-1");
    await see(page, "Nothing is waiting for finance-1");
    await button(page, "Skip a day").click();
    await see(mailTo("finance-1"), "Refund 580 EUR");
    await textbox(inbox, "Note to the requester").fill("It came back broken.");
    await answer(inbox, "Reject");
    await see(chat, "turned this refund down");
    await see(chat, "It came back broken.");
  });

  await t.test("an order that is disputed during the wait is not paid", async () => {
    await button(page, "Refund 1042").click();
    await actAs("lead-1");
    await see(inbox, "Refund 320 EUR");
    await button(page, "Dispute 1042").click();
    await see(order(1042), "disputed");
    await answer(inbox, "Approve");
    await see(chat, "I could not refund that. Order 1042 has been disputed.");
  });

  await t.test("the customer can withdraw, on a phone too", async () => {
    await page.setViewportSize({ width: 360, height: 800 });
    await button(page, "Refund 1043").click();
    await see(inbox, "Refund 580 EUR");
    await assertFitsWidth(page);
    await answer(chat, "Withdraw");
    await see(chat, "I have withdrawn that request");
    await see(page, "Nothing is waiting for lead-1");
  });

  await t.test("the record is exported, and a run is erased only once it is old", async () => {
    const download = page.waitForEvent("download");
    await page.getByRole("link", { name: "Export" }).click();
    const lines = readFileSync(await (await download).path(), "utf8")
      .trim()
      .split("\n");
    assert.deepEqual(
      lines.map((line) => JSON.parse(line)).map(({ args, outcome }) => `${args.order} ${outcome}`),
      ["1044 ok", "1043 rejected", "1042 denied", "1043 dismissed"],
    );
    const erase = button(page, "Erase runs over 90 days old");
    await erase.click();
    await see(page, "Runs erased: 0");
    await button(page, "Skip 91 days").click();
    await page.getByText("Runs erased").waitFor({ state: "hidden" });
    await erase.click();
    await see(page, "Runs erased: 1");
    for (const id of ["#chat", "#mail", "#record"]) await page.locator(`${id}:empty`).waitFor();
    await button(page, "Refund 1043").click();
    await see(chat, "Waiting for approvers");
  });
});
