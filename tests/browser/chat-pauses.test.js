import assert from "node:assert/strict";
import { test } from "node:test";
import { say, shelf, suggest, useChat } from "../support/chat.js";
import {
  assertAccessible,
  assertFitsWidth,
  button,
  SCREENS,
  see,
  textbox,
} from "../support/page.js";

const open = useChat();

const choose = (page, name) => page.getByLabel(name, { exact: true }).check();

/** Each suggested prompt: how it is answered, and what then stands on which shelf of the office. */
const SCENES = {
  async "Email the quarterly report"(page) {
    await button(page, "Edit").click();
    await textbox(page, "Subject").fill("Q3, at last");
    await button(page, "Approve").click();
    return ["Outbox", "Q3, at last"];
  },
  async "Plan the team day"(page) {
    await choose(page, "The lake");
    await choose(page, "Dinner");
    await button(page, "Submit").click();
    return ["Notice board", "The lake, Dinner"];
  },
  async "Book a meeting room"(page) {
    await page.getByLabel("Starts").fill("2099-02-03T09:30");
    await textbox(page, "People").fill("40");
    await button(page, "Submit").click();
    await see(page, "at most 12");
    await textbox(page, "People").fill("4");
    await button(page, "Submit").click();
    return ["Calendar", "Project review"];
  },
  async "Register a visitor"(page) {
    await textbox(page, "Company").fill("Example Ltd");
    await textbox(page, "Hours").fill("1,5");
    await choose(page, "Yes");
    await button(page, "Submit").click();
    return ["Notice board", "hours: 1.5"];
  },
  async "Pin a note for everyone"(page) {
    await textbox(page, "Your answer").fill("Cake at three");
    await button(page, "Submit").click();
    return ["Notice board", "Cake at three"];
  },
  async "Order printer paper"(page) {
    await choose(page, "Tomorrow, €9");
    await button(page, "Submit").click();
    return ["Spending", "5 × printer paper"];
  },
  async "Pay the print shop"(page) {
    await see(page, "Answer by");
    await button(page, "Approve").click();
    await choose(page, "It worked");
    await button(page, "Submit").click();
    await see(page, "The invoice is paid");
    return ["Spending", "€240.00"];
  },
  async "See if the parcel has come"(page) {
    await textbox(page, "Result").fill("It is under the desk");
    await button(page, "Submit").click();
    return ["Notice board", "It is under the desk"];
  },
  async "Publish the calendar"(page) {
    await page.getByLabel("Access token").fill("open-sesame");
    await button(page, "Submit").click();
    return ["Calendar", "Published"];
  },
};

for (const [prompt, answer] of Object.entries(SCENES)) {
  test(`"${prompt}" pauses, survives a reload, and changes the office`, async (t) => {
    const page = await open(t);
    await suggest(page, prompt);
    await page.locator("[part~=pending]").waitFor();
    await page.reload();
    const [name, text] = await answer(page);
    await see(shelf(page, name), text);
    await see(page, /(edits|Answered) by you/);
    assert.equal(await shelf(page, name).count(), 1);
  });
}

test("two approvals are decided one by one, under the person's name", async (t) => {
  const page = await open(t);
  await button(page, "Settings").click();
  await page.getByLabel("Your name").fill("Front desk");
  await button(page, "Save").click();
  await suggest(page, "Clear out the old files");
  await button(page.getByRole("group", { name: "old-budget" }), "Reject").click();
  await see(page, "Rejected by Front desk");
  await button(page, "Approve").click();
  await see(page, "I have not done what you rejected");
  await see(page, "Approved by Front desk");
  assert.match(
    (await shelf(page, "Files").allInnerTexts()).join(),
    /^q3-report[^,]*,old-budget[^,]*$/,
  );
});

test("a new message takes the place of a request, and is never read as consent", async (t) => {
  const page = await open(t);
  await suggest(page, "Email the quarterly report");
  await button(page, "Approve").waitFor();
  await say(page, "yes");
  await see(page, "Replaced by a new message");
  await see(page, "choose a real model");
  assert.equal(await shelf(page, "Outbox").count(), 0);
  assert.equal(await textbox(page, "Message").inputValue(), "");
});

test("skipping the delivery orders nothing, and says so", async (t) => {
  const page = await open(t);
  await suggest(page, "Order printer paper");
  await button(page, "Skip").click();
  await see(page.getByRole("log").locator(".markdown"), "nothing was ordered");
});

test("the inbox gathers what waits in every conversation", async (t) => {
  const page = await open(t);
  for (const prompt of ["Email the quarterly report", "Pin a note for everyone"]) {
    await page.getByRole("link", { name: "New conversation" }).click();
    await suggest(page, prompt);
    await page.locator("[part~=pending]").waitFor();
  }
  await page.getByRole("link", { name: "Inbox 2" }).click();
  await textbox(page, "Your answer").fill("Cake");
  await button(page, "Approve").click();
  await page.getByRole("link", { name: "Inbox 1" }).waitFor();
  await button(page, "Submit").click();
  await see(page, "Nothing is waiting for you");
  await see(shelf(page, "Notice board"), "Cake");
  await see(shelf(page, "Outbox"), "The Q3 report");
});

test("a deadline that passes while the page is closed expires the request", async (t) => {
  const page = await open(t);
  await suggest(page, "Pay the print shop");
  await button(page, "Approve").waitFor();
  await page.clock.setSystemTime(Date.now() + 3_600_000);
  await page.reload();
  await see(page, "The deadline passed");
  assert.equal(await shelf(page, "Spending").count(), 0);
});

test("on a phone, the tap that closes a panel does not press what is under it", async (t) => {
  const page = await open(t, {
    screen: { viewport: { width: 360, height: 800 }, hasTouch: true, isMobile: true },
  });
  await suggest(page, "Email the quarterly report");
  await button(page, "Approve").scrollIntoViewIfNeeded();
  const { x, y } = await button(page, "Approve").boundingBox();
  await button(page, "Demo office").tap();
  await page.touchscreen.tap(x + 10, y + 10);
  await page.getByRole("complementary").waitFor({ state: "hidden" });
  await button(page, "Reject").tap();
  await see(page, "Rejected by you");
});

for (const screen of SCREENS) {
  test(`the page is accessible and fits: ${screen.colorScheme}, ${screen.viewport.width} px`, async (t) => {
    const page = await open(t, { screen });
    const check = () => assertAccessible(page).then(() => assertFitsWidth(page));
    const openMenu = () => screen.viewport.width < 800 && button(page, "Menu").click();
    await see(page, "An assistant that asks first");
    await check();
    await suggest(page, "Clear out the old files");
    await button(page, "Approve").first().click();
    await see(page, "Approved by you");
    await check();
    await openMenu();
    await page.getByRole("link", { name: "Inbox 1" }).click();
    await page.getByRole("heading", { name: "Inbox" }).waitFor();
    await check();
    await openMenu();
    await button(page, "Settings").click();
    await page.getByLabel("Provider").selectOption("Anthropic");
    await check();
  });
}
