// What a person typed on the page is never lost or swapped, and what they expect to find is there.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  exported,
  goTo,
  say,
  secondTab,
  shelf,
  suggest,
  useChat,
  useEndpoint,
} from "../support/chat.js";
import { isFocused } from "../support/form.js";
import { assertAccessible, assertTargets, button, see, textbox } from "../support/page.js";

const open = useChat();

const stored = async (page) =>
  JSON.stringify([
    await page.context().storageState({ indexedDB: true }),
    await page.evaluate(() => ({ ...sessionStorage })),
  ]);

test("an edit is the same after a reload, in another tab and in the inbox", async (t) => {
  const page = await open(t);
  await suggest(page, "Email the quarterly report");
  await button(page, "Edit").click();
  const other = await secondTab(t, page);
  await textbox(page, "To").fill("board@example.com");
  await textbox(page, "Message").fill("half a tho");
  await page.reload();
  assert.equal(await textbox(page, "To").inputValue(), "board@example.com");
  assert.equal(await textbox(page, "Message").inputValue(), "half a tho");
  assert.equal(await textbox(other, "To").inputValue(), "board@example.com");

  await goTo(page, "Inbox");
  await button(page, "Approve").click();
  await see(shelf(page, "Outbox"), "To board@example.com");
  await page.waitForFunction(() => localStorage["askance.drafts.1"] === "{}");
});

test("the cursor moves into a form that appears, unless a message is being typed", async (t) => {
  const page = await open(t);
  await suggest(page, "Publish the calendar");
  await page.getByLabel("Access token").waitFor();
  await page.keyboard.type("open-sesame");
  assert.equal(await page.getByLabel("Access token").inputValue(), "open-sesame");
  assert.doesNotMatch(await stored(page), /sesame/);

  await textbox(page, "Message").fill("Email the report");
  await page.keyboard.press("Enter");
  await button(page, "Approve").waitFor();
  assert.ok(await isFocused(textbox(page, "Note")));

  const nextCall = await useEndpoint(t, page);
  await say(page, "Ask me");
  const call = await nextCall();
  await textbox(page, "Message").fill("And also");
  call.calls("ask_user", { question: "Which?" });
  await textbox(page, "Your answer").waitFor();
  assert.ok(await isFocused(textbox(page, "Message")));
});

test("conversations are listed by last activity, under their day, and can be searched", async (t) => {
  const page = await open(t);
  for (const [day, title] of [
    [1, "Café hours"],
    [2, "Second"],
    [9, "Third"],
  ]) {
    await page.clock.setSystemTime(new Date(2030, 2, day, 12));
    await goTo(page, "New conversation");
    await say(page, title);
    await see(page.getByRole("log"), "choose a real model");
  }
  await page.clock.setSystemTime(new Date(2030, 2, 10, 12));
  await goTo(page, "Café hours");
  await say(page, "Again");
  const history = page.locator(".history");
  await see(history, "Today");
  assert.match(await history.innerText(), /^Today\s+Café hours.*Yesterday\s+Third.*2030\s+Second/s);
  await page.getByRole("searchbox").fill("HOURS cafe");
  await history.getByText("Third").waitFor({ state: "detached" });
  assert.equal(await history.getByRole("link").count(), 1);
});

test("Back returns to the place that was being read", async (t) => {
  const page = await open(t);
  const nextCall = await useEndpoint(t, page);
  await say(page, "Count");
  (await nextCall()).end(Array.from({ length: 200 }, (_, at) => `Line ${at}`).join("\n\n"));
  await see(page.getByRole("log"), "Line 199");
  const thread = page.getByRole("region", { name: "Messages" });
  await thread.evaluate((box) => box.scrollTo(0, 700));
  await goTo(page, "Inbox");
  await page.goBack();
  assert.equal(await thread.evaluate((box) => box.scrollTop), 700);
});

test("on a phone, the menu shows what waits, and targets are 44 px", async (t) => {
  const screen = { viewport: { width: 360, height: 800 }, hasTouch: true, isMobile: true };
  const page = await open(t, { screen });
  await suggest(page, "Clear out the old files");
  await button(page, "Menu").locator('[data-count="2"]').waitFor();
  assert.equal(await button(page, "Menu").getAttribute("title"), "2 waiting");
  await assertTargets(page);
  await assertAccessible(page);
  await button(page, "Menu").tap();
  await assertTargets(page);
  await button(page, "Settings").tap();
  await assertTargets(page);
});

test("attached files go to the model, and too much is refused at once", async (t) => {
  const page = await open(t);
  const nextCall = await useEndpoint(t, page);
  const attach = (name, mimeType, buffer) =>
    page.locator(".composer [type=file]").setInputFiles({ name, mimeType, buffer });
  await attach("huge.pdf", "application/pdf", Buffer.alloc(10_000_001));
  await see(page.getByRole("alert"), "10 MB in all");
  await attach("wrong.pdf", "application/pdf", Buffer.from("%PDF-wrong"));
  await attach("bill.pdf", "application/pdf", Buffer.from("%PDF-bill"));
  await button(page, "Remove wrong.pdf").click();
  assert.equal(await page.getByRole("alert").count(), 0);
  const leave = () => dispatchEvent(new Event("beforeunload", { cancelable: true }));
  assert.equal(await page.evaluate(leave), false, "it asks before the files are lost");
  await assertAccessible(page);
  await say(page, "Read this");
  const sent = JSON.stringify((await nextCall()).body);
  assert.deepEqual([sent.includes(btoa("%PDF-bill")), sent.includes("wrong")], [true, false]);
  await button(page.getByRole("log"), "bill.pdf").waitFor();
  assert.equal(await button(page, "Remove bill.pdf").count(), 0);
});

test("an unsent message outlasts its tab", async (t) => {
  const page = await open(t);
  await textbox(page, "Message").fill("Half a tho");
  const next = await secondTab(t, page);
  await page.close();
  assert.equal(await textbox(next, "Message").inputValue(), "Half a tho");
});

test("the scripted assistant takes no cue from an attachment, and admits to missing details", async (t) => {
  const page = await open(t);
  const file = { name: "n.txt", mimeType: "text/plain", buffer: Buffer.from("hello") };
  await page.locator(".composer [type=file]").setInputFiles(file);
  await say(page, "What is this?");
  await see(page.getByRole("log"), "choose a real model");
  await say(page, "Email the report to bob@example.org");
  await see(page.getByRole("log"), "I may miss the details");
});

test("an export says that it holds the approvers' private notes", async (t) => {
  const page = await open(t);
  await suggest(page, "Claim €900 for the conference");
  await button(page, "Withdraw").waitFor();
  await exported(page);
  await see(page.getByRole("alert"), "private notes");
});

test("settings refuse what cannot work, keep each provider's fields, and no key for a new host", async (t) => {
  const page = await open(t);
  const [address, key] = ["Base URL", "API key"].map((label) => page.getByLabel(label));
  const refuses = async (words) => {
    await button(page, "Save").click();
    await see(page.getByRole("dialog").getByRole("alert"), words);
  };
  await button(page, "Settings").click();
  await page.getByLabel("Provider").selectOption("Anthropic");
  await textbox(page, "Model").fill("test-model");
  await refuses("needs an API key");
  await key.fill("Bearer sk-…");
  await refuses("space or an unusual character");
  await key.fill("sk-1");
  await address.fill("localhost:1/v1");
  await refuses("starts with http");
  await address.fill("http://127.0.0.1:1/v1");
  await page.getByLabel("Provider").selectOption("OpenAI");
  assert.equal(await key.inputValue(), "");
  await page.getByLabel("Provider").selectOption("Anthropic");
  await button(page, "Save").click();

  await button(page, "Settings").click();
  await address.fill("http://127.0.0.1:1/v2");
  assert.equal(await key.inputValue(), "sk-1");
  await address.fill("http://127.0.0.1:2/v1");
  assert.equal(await key.inputValue(), "");
});
