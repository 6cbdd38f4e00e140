// The page as a customer of a server, over a connection that fails.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createAgent, memoryStore, tool } from "askance";
import { createHandler } from "askance/http";
import { listen } from "../http/server.js";
import { goTo, say, useChat } from "../support/chat.js";
import { deferred } from "../support/engine.js";
import { assertAccessible, button, see, textbox } from "../support/page.js";
import { TWO_LEADS, yes } from "../support/teams.js";

const open = useChat();

function model({ messages }) {
  const { role, content, outcome } = messages.at(-1);
  if (role === "tool") return { text: `The refund is ${outcome}.` };
  return content === "Refund" ? { toolCalls: [{ name: "refund" }] } : { text: `Heard: ${content}` };
}

/** `faults.isSignedOut` refuses every request, and `faults.losesReplies` hides a POST's success. */
async function shop(t) {
  const requiresReview = { ...TWO_LEADS, details: { risk: "hidden" } };
  const tools = [tool({ name: "refund", requiresReview, execute: () => "Refunded." })];
  const config = { name: "shop", model, tools, store: memoryStore(), pollMs: 50 };
  const faults = {};
  const handler = createHandler(config, {
    authenticate: () => (faults.isSignedOut ? undefined : { owner: "customer" }),
    cors: { origins: "*" },
  });
  const server = await listen(async (request) => {
    const response = await handler(request);
    return faults.losesReplies && request.method === "POST"
      ? new Response("", { status: 502 })
      : response;
  });
  const page = await open(t);
  t.after(() => server.close());
  await button(page, "Settings").click();
  await page.getByLabel("Provider").selectOption("Askance server");
  await page.getByLabel("Base URL").fill(server.url);
  await button(page, "Save").click();
  const host = createAgent(config);
  const runs = async () => Promise.all((await host.list()).runs.map((run) => host.get(run)));
  return { page, faults, host, runs };
}

test("a customer waits for a review, chats meanwhile, and sees nothing of the approvers", async (t) => {
  const { page, host, runs } = await shop(t);
  await say(page, "Refund");
  await button(page, "Withdraw").waitFor();
  await say(page, "Any news?");
  await see(page.getByRole("log"), "Heard: Any news?");
  await see(page.getByRole("navigation"), "In review");
  assert.equal(await page.title(), "Askance");
  assert.equal(await page.getByRole("radio").or(page.getByText("Demo office")).count(), 0);
  await assertAccessible(page);

  const [run] = await runs();
  await host.resume(run, yes(run, "lead-1", { privateNote: "hidden" }));
  await host.resume(run, yes(run, "lead-2", { note: "With our apologies" }));
  await see(page.getByRole("log"), "The refund is ok.");
  await see(page.locator(".turn").first(), "Decided by the approvers");
  await see(page, "With our apologies");
  assert.equal(await page.getByText(/hidden|lead-/).count(), 0);

  await say(page, "Refund");
  await button(page, "Withdraw").click();
  await see(page.getByRole("log"), "The refund is dismissed.");
});

test("a message whose reply was lost is added once, even after a reload", async (t) => {
  const { page, faults, runs } = await shop(t);
  for (const text of ["First", "Second"]) {
    faults.losesReplies = true;
    await say(page, text);
    await see(page.getByRole("alert"), "Cannot reach the server");
    faults.losesReplies = false;
    await page.reload();
    assert.equal(await textbox(page, "Message").inputValue(), text);
    await button(page, "Send").click();
    await see(page.getByRole("log"), `Heard: ${text}`);
    await page.waitForFunction(() => document.querySelector("textarea").value === "");
  }
  await say(page, "Second");
  await page.getByText("Heard: Second").nth(1).waitFor();
  const said = ({ messages }) => messages.filter((m) => m.role === "user").map((m) => m.content);
  assert.deepEqual((await runs()).map(said), [["First", "Second", "Second"]]);
});

test("an edit whose reply was lost is kept, and rewinds once; a review cannot be dropped", async (t) => {
  const { page, faults, host, runs } = await shop(t);
  const log = page.getByRole("log");
  await say(page, "First");
  await see(log, "Heard: First");
  await button(page, "Edit message").click();
  await textbox(page, "New text").fill("Second");
  faults.losesReplies = true;
  await button(page, "Save and send").click();
  await see(page.getByRole("alert"), "Cannot reach the server");
  faults.losesReplies = false;
  await see(log, "Heard: Second");
  const [edited] = await runs();
  await page.reload();
  assert.equal(await textbox(page, "New text").inputValue(), "Second");
  await button(page, "Save and send").click();
  await textbox(page, "New text").waitFor({ state: "detached" });
  assert.match(await log.innerText(), /^Second\s+Heard: Second$/);

  const [run] = await runs();
  assert.equal(run.revision, edited.revision);
  await button(page, "Regenerate").click();
  const said = [];
  for await (const { type, message } of host.events(run)) {
    if (type === "message") said.push(message.content);
    if (said.length === 6) break;
  }
  assert.deepEqual(
    said,
    ["First", "Second", "Second"].flatMap((it) => [it, `Heard: ${it}`]),
  );

  await page.reload();
  await button(page, "Regenerate").waitFor();
  await say(page, "Refund");
  await button(page, "Withdraw").waitFor();
  await button(page, "Edit message").last().click();
  await button(page, "Save and send").click();
  await see(page.getByRole("alert"), /put to approvers.*Send a new message instead/);
});

test("what is typed after a first message stays in the box, while its conversation loads", async (t) => {
  const { page } = await shop(t);
  const [saved, loaded] = [deferred(), deferred()];
  await page.route("**/v1/runs", (route) => saved.promise.then(() => route.continue()));
  await page.route("**/watch*", (route) => loaded.promise.then(() => route.continue()));
  await textbox(page, "Message").fill("First");
  await page.keyboard.press("Enter");
  await page.keyboard.type("no ");
  saved.resolve();
  await page.getByRole("heading", { name: "Loading…" }).waitFor();
  await page.keyboard.type("wa");
  loaded.resolve();
  await see(page.getByRole("log"), "Heard: First");
  await page.keyboard.type("it");
  assert.equal(await textbox(page, "Message").inputValue(), "no wait");
  await page.getByRole("link", { name: "New conversation" }).click();
  await see(page, "An assistant that asks first");
  assert.equal(await textbox(page, "Message").inputValue(), "");
});

test("a failure is shown in every view for as long as it lasts, and no longer", async (t) => {
  const { page, faults } = await shop(t);
  faults.isSignedOut = true;
  await see(page.getByRole("alert"), "not authenticated");
  await button(page, "Dismiss").click();
  await goTo(page, "Inbox");
  await see(page, "The inbox cannot be read");
  await see(page.getByRole("alert"), "not authenticated");
  faults.isSignedOut = false;
  await see(page, "Nothing is waiting for you");
  assert.equal(await page.getByRole("alert").count(), 0);
});
