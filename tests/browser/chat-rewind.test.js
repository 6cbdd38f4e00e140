// Editing a message and regenerating a reply.
import assert from "node:assert/strict";
import { test } from "node:test";
import { goTo, say, secondTab, shelf, suggest, useChat, useEndpoint } from "../support/chat.js";
import { isFocused } from "../support/form.js";
import {
  assertAccessible,
  assertFitsWidth,
  assertTargets,
  button,
  see,
  textbox,
} from "../support/page.js";

const open = useChat();

const editor = (page) => textbox(page, "New text");

async function edit(page, text, nth = 0) {
  await button(page, "Edit message").nth(nth).click();
  await editor(page).fill(text);
  await button(page, "Save and send").click();
}

async function regenerateAnyway(page) {
  await button(page, "Regenerate").click();
  await button(page.getByRole("dialog"), "Regenerate").click();
}

test("an edit by keyboard keeps the attachment, outlasts a reload, and drops what followed", async (t) => {
  const page = await open(t);
  const nextCall = await useEndpoint(t, page);
  const log = page.getByRole("log");
  const file = { name: "bill.pdf", mimeType: "application/pdf", buffer: Buffer.from("%PDF-bill") };
  await page.locator(".composer [type=file]").setInputFiles(file);
  await say(page, "Read this");
  (await nextCall()).end("A bill.");
  await see(log, "A bill.");
  await say(page, "Thanks");
  (await nextCall()).end("Welcome.");
  await see(log, "Welcome.");

  await button(page, "Edit message").first().press("Enter");
  await page.keyboard.type(" never");
  await page.keyboard.press("Escape");
  await editor(page).waitFor({ state: "detached" });
  assert.ok(await isFocused(button(page, "Edit message").first()));
  await page.keyboard.press("Enter");
  await editor(page).waitFor();
  await page.keyboard.type(" aloud");
  await page.reload();
  assert.equal(await editor(page).inputValue(), "Read this aloud");
  await editor(page).press("Enter");

  const call = await nextCall();
  const sent = JSON.stringify(call.body.messages);
  assert.ok(sent.includes("Read this aloud") && sent.includes(btoa("%PDF-bill")));
  assert.doesNotMatch(sent, /Thanks|A bill/);
  call.end("Aloud.");
  await see(log, "Aloud.");
  assert.match(await log.innerText(), /^Read this aloud\s+bill.pdf\s+Aloud.$/);
});

test("a regenerated reply has none of the old one's marks", async (t) => {
  const page = await open(t);
  const nextCall = await useEndpoint(t, page);
  await say(page, "One");
  const call = await nextCall();
  call.think("Let me see");
  await see(page, "Let me see");
  call.end("Long", "length");
  await see(page, "length limit");
  await button(page, "Regenerate").click();
  (await nextCall()).end("Short");
  await see(page.getByRole("log"), "Short");
  assert.match(await page.getByRole("log").innerText(), /^One\s+Short$/);
});

test("a dropped approval is not shown on a new call with the same id, and its work is named", async (t) => {
  const page = await open(t);
  const nextCall = await useEndpoint(t, page);
  await say(page, "Tidy up");
  (await nextCall()).calls("delete_file", { name: "old-draft.docx" });
  await button(page, "Approve").click();
  (await nextCall()).end("Tidied.");
  await button(page, "Regenerate").click();
  await see(page.getByRole("dialog"), "not undone: delete_file");
  await button(page.getByRole("dialog"), "Cancel").click();
  await see(page.getByRole("log"), "Tidied.");
  await regenerateAnyway(page);
  (await nextCall()).calls("delete_file", { name: "old-budget.xlsx" });
  await button(page, "Approve").waitFor();

  for (const tab of [page, await secondTab(t, page)]) {
    await see(tab.getByRole("log"), /taken back to here.*not undone: delete_file/);
    assert.equal(
      await tab
        .getByRole("log")
        .getByText(/Approved|old-draft/)
        .count(),
      0,
    );
  }
  await goTo(page, "Inbox");
  await button(page, "Approve").click();
  await see(page.locator(".aftermath"), "done");
});

test("the scripted assistant does not pay or send again after going back", async (t) => {
  const page = await open(t);
  const log = page.getByRole("log");
  await suggest(page, "Pay the print shop");
  await button(page, "Approve").click();
  await see(page, "Did this work?");
  await button(page, "Edit message").click();
  await see(page, /waiting will be closed.*not undone: list_open_invoices, pay_invoice/);
  await button(page, "Save and send").click();
  await see(log, "I had already run pay_invoice");
  await see(log, /taken back to here.*pay_invoice/);
  await say(page, "Pay the print shop");
  await see(log, "No invoice is open");
  assert.equal(await shelf(page, "Spending").count(), 1);

  await edit(page, "Email the report", 1);
  await button(page, "Approve").click();
  await see(log, "The email is in the");
  await regenerateAnyway(page);
  await see(log, "I had already run send_email");
  await button(page, "Regenerate").click();
  await button(page, "Stop").waitFor();
  await see(log, "I had already run send_email");
  assert.equal(await shelf(page, "Outbox").count(), 1);
});

test("on a phone, a reviewed call cannot be dropped, and the edit stays", async (t) => {
  const screen = { viewport: { width: 320, height: 640 }, hasTouch: true, isMobile: true };
  const page = await open(t, { screen });
  await suggest(page, "Claim €900 for the conference");
  await button(page, "Withdraw").waitFor();
  await edit(page, "Claim €90");
  await see(page.getByRole("alert"), /put to approvers.*Send a new message instead/);
  assert.equal(await editor(page).inputValue(), "Claim €90");
  for (const check of [assertTargets, assertFitsWidth, assertAccessible]) await check(page);
  await button(page, "Cancel").tap();

  await button(page, "Withdraw").press("Enter");
  await button(page, "Regenerate").tap();
  await see(page.getByRole("alert"), "put to approvers");
  await see(page.getByRole("log"), "The claim is withdrawn");
  await assertTargets(page);
});

test("a tab without the key changes nothing, and keeps an edit whose message is dropped", async (t) => {
  const page = await open(t);
  const nextCall = await useEndpoint(t, page);
  for (const text of ["One", "Two"]) {
    await say(page, text);
    (await nextCall()).end(`Heard ${text}`);
    await see(page.getByRole("log"), `Heard ${text}`);
  }
  const other = await secondTab(t, page);
  await button(other, "Regenerate").click();
  await see(other, "Enter the key first");
  await edit(other, "Three", 1);
  await see(other.getByRole("log"), "Enter the key first");
  assert.match(await page.getByRole("log").innerText(), /Two\s+Heard Two$/);

  await edit(page, "Zero");
  assert.equal((await nextCall()).body.messages.at(-1).content, "Zero");
  await see(other, "Your text is in the message box");
  assert.equal(await textbox(other, "Message").inputValue(), "Three");
});
