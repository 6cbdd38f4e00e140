import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { createAgent } from "askance";
import {
  API_KEY,
  importFile,
  say,
  secondTab,
  shelf,
  suggest,
  useChat,
  useEndpoint,
} from "../support/chat.js";
import { button, see, textbox } from "../support/page.js";

const open = useChat();

/** From here on no lease can run out, so a run goes on only if a tab sees that its driver is gone. */
const stopTheClock = (page) => page.clock.setFixedTime(Date.now());

test("after a reload while streaming, the reply starts again at once", async (t) => {
  const page = await open(t);
  const nextCall = await useEndpoint(t, page);
  await stopTheClock(page);
  await say(page, "Tell a story");
  (await nextCall()).write("Once upon");
  await see(page, "Once upon");
  await page.reload();

  const again = await nextCall();
  assert.equal(again.body.messages.at(-1).content, "Tell a story");
  again.end("The whole story.");
  await see(page.getByRole("log"), "The whole story.");
  assert.equal(await page.getByText("Once upon").count(), 0);
});

test("another tab sees the stream, and takes over when the first is closed", async (t) => {
  const page = await open(t);
  const nextCall = await useEndpoint(t, page);
  await stopTheClock(page);
  await say(page, "Tell a story");
  const first = await nextCall();
  await button(page, "Stop").waitFor();
  const other = await secondTab(t, page);
  await button(other, "Enter the key").click();
  await other.getByLabel("API key").fill(API_KEY);
  await button(other, "Save").click();
  await button(other, "Stop").waitFor();
  first.write("Once upon");
  await see(other, "Once upon");

  await page.close();
  (await nextCall()).end("The whole story.");
  await see(other.getByRole("log"), "The whole story.");
});

test("after a reload inside a tool, the person is asked and the tool does not run again", async (t) => {
  const page = await open(t);
  await stopTheClock(page);
  await suggest(page, "Pay the print shop");
  await button(page, "Approve").waitFor();
  // The tool waits on a timer, which in this tab will now never fire.
  await page.evaluate(() => {
    const real = setTimeout;
    window.setTimeout = (work, ms) => (ms > 3000 ? 0 : real(work, ms));
  });
  await button(page, "Approve").click();
  await see(shelf(page, "Spending"), "€240.00");
  await page.reload();

  await page.getByLabel("It worked").check();
  assert.equal(await page.getByText("The bank did not reply").count(), 0);
  await button(page, "Submit").click();
  await see(page, "The invoice is paid");
  assert.equal(await shelf(page, "Spending").count(), 1);
});

test("two tabs approve at once: the tool runs once, and both update", async (t) => {
  const page = await open(t);
  await suggest(page, "Email the quarterly report");
  await button(page, "Approve").waitFor();
  const tabs = [page, await secondTab(t, page)];

  // Both buttons are in hand before either is pressed, and each tab counts its own tool's writes.
  const buttons = await Promise.all(tabs.map((tab) => button(tab, "Approve").elementHandle()));
  const countAndClick = (approve) => {
    const { setItem } = Storage.prototype;
    window.writes = 0;
    Storage.prototype.setItem = function (...args) {
      window.writes++;
      setItem.apply(this, args);
    };
    approve.click();
  };
  await Promise.all(buttons.map((approve) => approve.evaluate(countAndClick)));

  for (const tab of tabs) {
    await see(tab.getByRole("log"), "The email is in the");
    await see(tab, "Approved by you");
    await see(shelf(tab, "Outbox"), "The Q3 report");
    assert.equal(await tab.locator("[part~=error] span, .notice").count(), 0);
  }
  const writes = await Promise.all(tabs.map((tab) => tab.evaluate(() => window.writes)));
  assert.deepEqual(writes.sort(), [0, 1]);
});

test("a rejection that comes second, from the inbox, is told so", async (t) => {
  const page = await open(t);
  await suggest(page, "Email the quarterly report");
  await button(page, "Approve").waitFor();
  const late = await secondTab(t, page);
  // This tab's inbox never refreshes by itself.
  await late.addInitScript(() => Object.assign(window, { setInterval: () => 0 }));
  await late.getByRole("link", { name: "Inbox 1" }).click();
  await late.reload();
  await button(late, "Reject").waitFor();
  await button(page, "Approve").click();
  await see(page, "Approved by you");

  await button(late, "Reject").click();
  await see(late, "Nothing is waiting for you");
  await see(late.getByRole("alert"), /already/);
  await see(late, "Approved by you");
});

test("Reject cannot follow an Approve that is on its way", async (t) => {
  const page = await open(t);
  await suggest(page, "Email the quarterly report");
  const fired = await page.locator("askance-form").evaluate((form) => {
    let count = 0;
    form.addEventListener("answer", () => count++);
    for (const part of ["approve", "reject"])
      form.shadowRoot.querySelector(`[part~=${part}]`).click();
    return count;
  });
  assert.equal(fired, 1);
  await see(page, "Approved by you");
});

test("nothing in the inbox moves when a request is answered elsewhere, or arrives", async (t) => {
  const page = await open(t);
  await suggest(page, "Clear out the old files");
  await button(page, "Approve").first().waitFor();
  const other = await secondTab(t, page);
  await page.getByRole("link", { name: "Inbox 2" }).click();
  await page.getByRole("heading", { name: "Inbox" }).waitFor();
  const second = page.getByRole("group", { name: "old-budget" });
  const before = await second.boundingBox();

  await button(other, "Approve").first().click();
  await see(page, "Approved by you");
  await other.getByRole("link", { name: "New conversation" }).click();
  await suggest(other, "Email the quarterly report");
  await see(page, "Send this email?");
  assert.deepEqual(await second.boundingBox(), before);
});

test("an export from before an answer comes back as a copy with nothing to approve", async (t) => {
  const page = await open(t);
  await suggest(page, "Email the quarterly report");
  await button(page, "Approve").waitFor();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Export").click(),
  ]);
  await button(page, "Approve").click();
  await see(page.getByRole("log"), "The email is in the");
  await button(page, "Delete").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await see(page, "None yet");

  await importFile(page, await readFile(await download.path(), "utf8"));
  await button(page, "Import a copy").click();
  await see(page.getByRole("log"), "I have drafted it");
  await see(page.getByRole("log"), "Cancelled");
  assert.equal(await button(page, "Approve").count(), 0);
  await say(page, "Hello");
  await see(page.getByRole("log"), "choose a real model");
  assert.equal(await shelf(page, "Outbox").count(), 1);
});

test("a file that is no export gets plain words, which go with the view", async (t) => {
  const page = await open(t);
  await importFile(page, [0x89, 0x50, 0x4e, 0x47, 0, 1]);
  await see(
    page.getByRole("alert"),
    /^Could not import run.json: It is not an exported [\w ,]+\.$/,
  );
  await page.getByRole("link", { name: "Inbox" }).click();
  await page.getByRole("alert").waitFor({ state: "detached" });
});

test("what is typed outlasts a visit to the inbox, unless it is a secret", async (t) => {
  const page = await open(t);
  const awayAndBack = async () => {
    await page.getByRole("link", { name: "Inbox" }).click();
    await page.getByRole("heading", { name: "Inbox" }).waitFor();
    await page.goBack();
    await textbox(page, "Message").waitFor();
  };
  await suggest(page, "Pin a note for everyone");
  await textbox(page, "Your answer").fill("Cake");
  await textbox(page, "Message").fill("Publish the calendar");
  await see(page, "closes the request above without answering it");
  await awayAndBack();
  assert.equal(await textbox(page, "Your answer").inputValue(), "Cake");

  await button(page, "Send").click();
  await page.getByLabel("Access token").fill("open-sesame");
  await awayAndBack();
  assert.equal(await page.getByLabel("Access token").inputValue(), "");
});

test("deleting in mid-stream is no error", async (t) => {
  const page = await open(t);
  const nextCall = await useEndpoint(t, page);
  await say(page, "Tell a story");
  const call = await nextCall();
  call.write("Once upon");
  await see(page, "Once upon");
  await button(page, "Delete").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await see(page, "None yet");
  call.end("The end.");
  await page.waitForFunction(async () => !(await navigator.locks.query()).held.length);
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("a paused run is exported, and finished in another browser", async (t) => {
  const page = await open(t);
  await suggest(page, "Email the quarterly report");
  await button(page, "Approve").waitFor();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Export").click(),
  ]);
  assert.equal(download.suggestedFilename(), "email-the-quarterly-report.json");
  const snapshot = await readFile(await download.path(), "utf8");

  const elsewhere = await open(t);
  await importFile(elsewhere, snapshot.slice(0, -20));
  await see(elsewhere.getByRole("alert"), "Could not import run.json");
  await importFile(elsewhere, `\ufeff${snapshot}\r\n`);
  await button(elsewhere, "Approve").click();
  await see(shelf(elsewhere, "Outbox"), "The Q3 report");
});

test("deleting asks first, and reaches other tabs", async (t) => {
  const page = await open(t);
  await suggest(page, "Pin a note for everyone");
  await button(page, "Submit").waitFor();
  const other = await secondTab(t, page);
  await button(other, "Submit").waitFor();

  await button(page, "Delete").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await see(other, "This conversation is not here");
  await page.reload();
  await see(page, "None yet");
});

test("it asks for persistent storage once there is something to keep", async (t) => {
  const initScript = () => {
    navigator.storage.persist = async () => {
      window.asked = true;
    };
  };
  const page = await open(t, { initScript });
  await suggest(page, "Pin a note for everyone");
  await button(page, "Submit").waitFor();
  assert.equal(await page.evaluate(() => window.asked), true);
});

test("without IndexedDB it says so, and the message stays in the box", async (t) => {
  const initScript = () => Object.defineProperty(window, "indexedDB", { value: undefined });
  const page = await open(t, { initScript });
  await see(page.getByRole("alert"), /IndexedDB/);
  await button(page, "Dismiss").click();
  await say(page, "Do not lose this");
  await see(page.getByRole("alert"), /IndexedDB/);
  assert.equal(await textbox(page, "Message").inputValue(), "Do not lose this");
});

test("an imported file is a download or a web link, and the words beside it stay text", async (t) => {
  const file = (name, source) => ({ type: "file", mediaType: "text/html", name, ...source });
  const content = [
    { type: "text", text: "<b>Read</b> **these**" },
    file("inline.html", { data: btoa("Hello") }),
    file("linked.html", { url: "https://example.com/a" }),
    file("script.html", { url: "javascript:void 0" }),
  ];
  const agent = createAgent({ model: () => ({ text: "Read." }) });
  const page = await open(t);
  await importFile(page, await agent.snapshot(await agent.run([{ role: "user", content }])));
  const log = page.getByRole("log");
  await see(log, "<b>Read</b> **these**");
  await see(log, "script.html");
  const links = await log.locator("a").evaluateAll((all) => all.map(({ href }) => href));
  assert.deepEqual(links, ["https://example.com/a"]);
  const [saved] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "inline.html").click(),
  ]);
  assert.equal(await readFile(await saved.path(), "utf8"), "Hello");
});
