// The page says what is true, above all when something has gone wrong.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  API_KEY,
  deleteOnlyRun,
  exported,
  goTo,
  importFile,
  say,
  secondTab,
  shelf,
  suggest,
  useChat,
  useEndpoint,
} from "../support/chat.js";
import { assertAccessible, button, see, textbox } from "../support/page.js";

const open = useChat();

test("the inbox shows a tool's failure, a model's failure and a follow-up question", async (t) => {
  const page = await open(t);
  const nextCall = await useEndpoint(t, page);
  await say(page, "Tidy up");
  (await nextCall()).calls("delete_file", { name: "missing.txt" });
  await button(page, "Approve").waitFor();
  await goTo(page, "Inbox");
  await button(page, "Approve").click();
  (await nextCall()).json(500, { error: { message: "Out of order" } });
  await see(page, "There is no missing.txt");
  await see(page.getByRole("alert"), "Out of order");
  assert.equal(await page.getByText("Nothing is waiting").count(), 0);
  await assertAccessible(page);

  await button(page, "Try again").click();
  (await nextCall()).end("It is not there.");
  await see(page, "It is not there.");
  await button(page, "Ask to try again").click();
  (await nextCall()).calls("ask_user", { question: "Which file, then?" });
  await page.getByRole("link", { name: "has another question" }).waitFor();
  await see(page, "Which file, then?");
});

test("a silent endpoint can be asked again, and a refusal says at once what to do", async (t) => {
  const page = await open(t);
  await page.clock.install();
  await page.reload();
  const nextCall = await useEndpoint(t, page);
  await say(page, "Hello");
  await nextCall();
  await see(page.getByRole("status"), "Waiting for the model");
  await page.clock.fastForward(11_000);
  await see(page.getByRole("status"), "sent nothing for a while");
  await button(page, "Ask again").click();

  (await nextCall()).json(429, { error: { message: "Slow down" } });
  await see(page.getByRole("alert"), /Slow down.*Wait a minute/);
  await button(page, "Try again").click();
  (await nextCall()).raw(502, "<!DOCTYPE html><html><h1>Bad gateway</h1></html>");
  await see(page.getByRole("alert"), /^The address answered with a web page[^<]*502[^<]*$/);
});

test("an empty, stopped or cut reply stays marked, and reasoning can be reopened", async (t) => {
  const page = await open(t);
  const nextCall = await useEndpoint(t, page);
  const log = page.getByRole("log");
  await say(page, "One");
  // An empty reply is asked for once more.
  (await nextCall()).end("");
  (await nextCall()).end("");
  await see(log, "The reply was empty");
  await say(page, "Two");
  (await nextCall()).write("Half");
  await see(page, "Half");
  await button(page, "Stop").click();
  await see(log, "Stopped");
  await say(page, "Three");
  (await nextCall()).end("Long", "length");
  await see(log, "length limit");
  await say(page, "Four");
  const call = await nextCall();
  call.think("Let me see");
  await see(page, "Let me see");
  call.end("Fine");
  await see(log, "Fine");

  await page.reload();
  await log.getByText("Reasoning").click();
  assert.match(
    await log.innerText(),
    /One.*was empty.*Two.*Half\s+Stopped.*Three.*Long.*length limit.*Four.*Let me see\s+Fine$/s,
  );
});

test("a tab without the key saves an answer, waits, and goes on once it has the key", async (t) => {
  const page = await open(t);
  const nextCall = await useEndpoint(t, page);
  await say(page, "Ask me");
  (await nextCall()).calls("ask_user", { question: "Which?" });
  await button(page, "Submit").waitFor();
  const other = await secondTab(t, page);
  await page.close();
  await textbox(other, "Your answer").fill("This one");
  await button(other, "Submit").click();
  await see(other, "Waiting for a tab that has the key");
  await other.reload();
  await see(other, "Waiting for a tab that has the key");

  await button(other, "Enter the key").click();
  await other.getByLabel("API key").fill(API_KEY);
  await button(other, "Save").click();
  const call = await nextCall();
  assert.equal(call.headers.authorization, `Bearer ${API_KEY}`);
  call.end("Thanks");
  await see(other.getByRole("log"), "Thanks");
});

test("an import says that it changed nothing, or that it is a copy", async (t) => {
  const page = await open(t);
  await suggest(page, "Email the quarterly report");
  await page.getByRole("link", { name: "Inbox 1" }).waitFor();
  const file = await exported(page);
  await importFile(page, file);
  await see(page.getByRole("alert"), "changed nothing");
  await button(page, "Approve").click();
  await see(page.getByRole("log"), "The email is in the");

  await deleteOnlyRun(page);
  await importFile(page, file);
  await button(page, "Import a copy").click();
  await page.getByRole("heading", { name: "Copy of Email" }).waitFor();
  await see(page, "it may have run in the original");
  assert.equal(await page.getByText(/not run/i).count(), 0);
});

test("a conversation that cannot be read can be deleted", async (t) => {
  const page = await open(t);
  await suggest(page, "Pin a note for everyone");
  await button(page, "Submit").waitFor();
  await page.evaluate(async () => {
    const opening = indexedDB.open("askance");
    await new Promise((resolve) => (opening.onsuccess = resolve));
    const transaction = opening.result.transaction("log", "readwrite");
    transaction.objectStore("log").clear();
    await new Promise((resolve) => (transaction.oncomplete = resolve));
  });
  await page.reload();
  await see(page, "This conversation cannot be read");
  await deleteOnlyRun(page);
  await page.goBack();
  await see(page, "This conversation is not here");
});

test("the scripted assistant does not offer to pay twice, and tells all of a mixed result", async (t) => {
  const page = await open(t);
  const log = page.getByRole("log");
  await suggest(page, "Pay the print shop");
  await button(page, "Approve").click();
  await page.getByLabel("It worked").check();
  await button(page, "Submit").click();
  await see(log, "The invoice is paid");
  await say(page, "Pay the print shop");
  await see(log, "No invoice is open");

  await say(page, "Clear out the old files");
  await see(log, "unless you have chosen to always allow it");
  await button(page.getByRole("group", { name: "old-budget" }), "Reject").click();
  await button(page.getByRole("group", { name: "old-draft" }), "Approve").click();
  await see(log, "Deleted old-draft.docx. I have not done what you rejected.");
});

test("its tools refuse the past and negative hours, and write results in words", async (t) => {
  const page = await open(t);
  await say(page, "Book a room for the team");
  await page.getByLabel("Starts").fill("2001-02-03T09:30");
  await textbox(page, "People").fill("4");
  await button(page, "Submit").click();
  await see(page, "Must be in the future");

  await say(page, "Register a visitor");
  for (const [hours, reply] of [
    ["-2", "more than zero hours"],
    ["2", "The front desk will see it"],
  ]) {
    await textbox(page, "Company").fill("Example Ltd");
    await textbox(page, "Hours").fill(hours);
    await page.getByRole("radio", { name: "Yes" }).check();
    await button(page, "Submit").click();
    await see(page.getByRole("log"), reply);
  }
  await see(shelf(page, "Notice board"), "Company: Example Ltd, Hours: 2, Needs parking: yes");

  await say(page, "See if the parcel has come");
  await textbox(page, "Result").fill('{"box":{"left_at":"desk"}}');
  await button(page, "Submit").click();
  await see(shelf(page, "Notice board"), "Box: Left at: desk");
});
