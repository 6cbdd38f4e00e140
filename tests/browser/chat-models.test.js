import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { API_KEY, say, secondTab, useChat, useEndpoint } from "../support/chat.js";
import { button, hostile, see } from "../support/page.js";

const open = useChat();

test("Stop keeps the text so far, and the conversation goes on", async (t) => {
  const page = await open(t);
  const nextCall = await useEndpoint(t, page);
  await say(page, "Count");
  (await nextCall()).write("One, two");
  await see(page, "One, two");
  await button(page, "Stop").click();
  await see(page, "Stopped");
  await page.reload();
  await see(page.getByRole("log"), "One, two");

  await say(page, "Go on");
  (await nextCall()).end("Three");
  await see(page.getByRole("log"), "Three");
});

test("the key goes to the endpoint, and into nothing that lasts", async (t) => {
  const page = await open(t);
  const nextCall = await useEndpoint(t, page);
  await say(page, "Hello");
  const call = await nextCall();
  assert.deepEqual(
    [call.headers.authorization, call.body.model],
    [`Bearer ${API_KEY}`, "test-model"],
  );
  call.end("Good morning");
  await see(page.getByRole("log"), "Good morning");

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Export").click(),
  ]);
  const stored = JSON.stringify(await page.context().storageState({ indexedDB: true }));
  for (const kept of [stored, await readFile(await download.path(), "utf8")]) {
    assert.ok(kept.includes("Good morning") && !kept.includes(API_KEY));
  }
});

test("OpenAI is asked through Responses, and stores nothing", async (t) => {
  const page = await open(t);
  const nextCall = await useEndpoint(t, page, "OpenAI");
  await say(page, "Hello");
  const call = await nextCall();
  assert.deepEqual(
    [call.body.input, call.body.store],
    [[{ role: "user", content: "Hello" }], false],
  );
  const content = [{ type: "output_text", text: "Good morning" }];
  call.json(200, {
    status: "completed",
    output: [{ type: "message", role: "assistant", content }],
  });
  await see(page.getByRole("log"), "Good morning");
});

test("a failure at Anthropic shows its words, and can be tried again", async (t) => {
  const page = await open(t);
  const nextCall = await useEndpoint(t, page, "Anthropic");
  await say(page, "Hello");
  const refused = await nextCall();
  assert.equal(refused.headers["x-api-key"], API_KEY);
  refused.json(401, {
    type: "error",
    error: { type: "authentication_error", message: "Key revoked" },
  });
  await see(page.getByRole("alert"), "Key revoked");

  await button(page, "Try again").click();
  const content = [{ type: "text", text: "Good morning" }];
  (await nextCall()).json(200, {
    type: "message",
    role: "assistant",
    content,
    stop_reason: "end_turn",
  });
  await see(page.getByRole("log"), "Good morning");
});

test("replies are Markdown, but never HTML, scripts or images", async (t) => {
  const page = await open(t);
  const nextCall = await useEndpoint(t, page);
  await say(page, hostile("mine"));
  (await nextCall()).end(
    [
      "**bold** and `<b>code</b>`",
      "| a |\n|---|\n| cell |",
      `![chart](${new URL("/leak?secret", page.url())})`,
      "[run](javascript:window.hacked=1) [page](https://example.com/)",
      "<askance-form></askance-form><style>*{display:none}</style>",
      `inline <code><img src=/leak onerror=window.hacked=1 ${hostile("reply")}`,
    ].join("\n\n"),
  );
  const reply = page.getByRole("log").locator(".markdown");
  await see(reply.locator("strong"), "bold");
  await see(reply.locator("td"), "cell");
  await see(reply, "<style>*{display:none}</style>");
  await see(reply, "<code><img src=/leak onerror=");
  await see(page.getByRole("log"), hostile("mine"));
  await see(page.getByRole("navigation"), "<img src=");

  assert.deepEqual(await reply.locator("a[href]").allInnerTexts(), ["chart", "page"]);
  assert.equal(await page.locator("main").locator("img, script, style, askance-form").count(), 0);
  const fetched = await page.evaluate(() =>
    performance.getEntriesByType("resource").map(({ name }) => name),
  );
  assert.deepEqual(
    fetched.filter((url) => url.includes("leak")),
    [],
  );
  assert.equal(await page.evaluate(() => window.hacked), undefined);
});

test("each record stays in its own turn, though the model repeats its call ids", async (t) => {
  const page = await open(t);
  const nextCall = await useEndpoint(t, page);
  await say(page, "Ask me");
  for (const question of ["First?", "Second?"]) {
    const call = { name: "ask_user", arguments: JSON.stringify({ question }) };
    const tool_calls = [{ id: "call_0", type: "function", function: call }];
    const message = { role: "assistant", content: null, tool_calls };
    (await nextCall()).json(200, { choices: [{ message, finish_reason: "tool_calls" }] });
    await page.getByRole("group", { name: question }).getByRole("textbox").fill("Yes");
    await button(page, "Submit").click();
  }
  (await nextCall()).end("Thanks");
  await see(page.getByRole("log"), "Thanks");
  for (const [at, question] of ["First?", "Second?"].entries()) {
    assert.deepEqual(
      await page.locator(".turn").nth(at).locator("[part~=title]").allTextContents(),
      [question],
    );
  }
});

test("a new tab says that it has no key", async (t) => {
  const page = await open(t);
  await useEndpoint(t, page);
  const other = await secondTab(t, page);
  await button(other, "Enter the key").click();
  await other.getByLabel("API key").fill(API_KEY);
  await button(other, "Save").click();
  await other.getByRole("alert").waitFor({ state: "detached" });
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("a request that the browser blocks gets a hint about CORS", async (t) => {
  const page = await open(t);
  await useEndpoint(t, page);
  await page.route("**/v1/**", (route) => route.abort());
  await say(page, "Hello");
  await see(page.getByRole("alert"), "CORS");
});

test("each paragraph of a reply has its own direction", async (t) => {
  const page = await open(t);
  const nextCall = await useEndpoint(t, page);
  await say(page, "Hello");
  (await nextCall()).end("In Arabic:\n\nمرحبا بالعالم!");
  await see(page.getByRole("log"), "مرحبا");
  const paragraphs = page.getByRole("log").locator(".markdown p");
  const directions = await paragraphs.evaluateAll((all) =>
    all.map((p) => getComputedStyle(p).direction),
  );
  assert.deepEqual(directions, ["ltr", "rtl"]);
});
