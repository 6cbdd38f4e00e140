import assert from "node:assert/strict";
import { test } from "node:test";
import { bundles, inRoot } from "../../scripts/lib/project.js";
import {
  deleteOnlyRun,
  exported,
  importFile,
  say,
  shelf,
  suggest,
  useChat,
} from "../support/chat.js";
import { assertAccessible, assertFitsWidth, button, see, textbox } from "../support/page.js";

const open = useChat();

const CLAIM = "Claim €900 for the conference";

const actAs = (page, name) => page.getByRole("radio", { name }).check();

test("two approvers decide while the conversation goes on", async (t) => {
  const page = await open(t);
  await suggest(page, CLAIM);
  await see(page, "Others are deciding");
  await see(page.getByRole("navigation"), "In review");
  await textbox(page, "Message").fill("Any news?");
  assert.equal(await page.getByText("Sending this closes").count(), 0);
  await button(page, "Send").click();
  await see(page.getByRole("log"), "still with the approvers");
  await say(page, "Pin a note for everyone");
  await textbox(page, "Your answer").waitFor();
  await page.reload();

  const first = page.locator(".turn").first();
  await actAs(first, "Team lead");
  await textbox(first, "Private note").fill("Within budget");
  await button(first, "Approve").click();
  await see(first, "You have approved this");
  await actAs(first, "Yourself");
  await button(first, "Withdraw").waitFor();
  assert.equal(await page.getByText("Within budget").count(), 0);
  await actAs(first, "Finance lead");
  await see(first, "Private: Within budget");
  await button(first, "Approve").click();
  await see(shelf(page, "Spending"), "€900.00");

  await textbox(page, "Your answer").fill("Cake");
  await button(page, "Submit").click();
  await see(page.getByRole("log"), "claim_expense done, after the review above");
  await see(page.getByRole("log"), "The claim is approved and paid");
  await see(first, "Approved by Finance lead");
  await see(first, "claim_expense was still with the approvers");
  assert.equal(await shelf(page, "Spending").count(), 1);
});

test("on a phone, a claim is withdrawn, and one past the limit is not allowed", async (t) => {
  const page = await open(t, { screen: { viewport: { width: 320, height: 640 } } });
  await suggest(page, CLAIM);
  await actAs(page, "Team lead");
  await assertAccessible(page);
  await assertFitsWidth(page);
  await actAs(page, "Yourself");
  await button(page, "Withdraw").click();
  await see(page.getByRole("log"), "The claim is withdrawn");
  await say(page, "Claim 9,000 for the conference");
  await see(page, "claim_expense not allowed");
  await see(page, "€5,000.00 at most");
});

test("a copy cannot have its review approved a second time", async (t) => {
  const page = await open(t);
  await suggest(page, CLAIM);
  await button(page, "Withdraw").waitFor();
  const file = await exported(page);
  await actAs(page, "Team lead");
  await button(page, "Reject").click();
  await see(page.getByRole("log"), "turned the claim down");
  await deleteOnlyRun(page);
  await importFile(page, file);
  await button(page, "Import a copy").click();
  await see(page, "A copy cannot carry on a review");
  assert.equal(await page.locator("[part~=pending]").count(), 0);
});

test("a conversation that was stored before the agent had a name opens and goes on", async (t) => {
  const page = await open(t);
  // The package, served beside the page, stores a run as the page's unnamed agent used to.
  await page.route("**/dist/*", (route) =>
    route.fulfill({ path: inRoot(new URL(route.request().url()).pathname.slice(1)) }),
  );
  await page.evaluate(
    async (entry) => {
      const { askUser, createAgent, indexedDbStore } = await import(entry);
      const model = () => ({ toolCalls: [{ name: "ask_user", arguments: { question: "Say?" } }] });
      const unnamed = createAgent({ model, tools: [askUser()], store: indexedDbStore() });
      await unnamed.run("Pin a note for everyone", { metadata: { title: "From before" } });
    },
    bundles.find(({ host, subpath }) => host === "default" && subpath === ".").output.slice(1),
  );
  await page.getByRole("link", { name: "From before" }).click();
  await textbox(page, "Your answer").fill("Cake");
  await button(page, "Submit").click();
  await see(shelf(page, "Notice board"), "Cake");
});
