import assert from "node:assert/strict";
import { test } from "node:test";
import { approve, createAgent, needsInput, tool, UnknownOutcome } from "askance";
import { isFocused, modelCalling, useForm } from "../support/form.js";
import {
  assertAccessible,
  assertFitsWidth,
  button,
  hostile,
  SCREENS,
  see,
  textbox,
} from "../support/page.js";

const pause = useForm();

const TWO = ["First?", "Second?"].map((question) => ["ask_user", { question }]);

/** A pause of every kind. `say` makes each piece of text that a model or a tool supplies. */
function everyKind(say) {
  const input = { type: "object", properties: { text: { type: "string" } } };
  const args = { text: say("text"), [say("key")]: [{ deep: say("nested") }] };
  const properties = {
    a: { type: "string", title: say("title"), description: say("about"), default: say("default") },
    b: { enum: [say("radio"), 1] },
    c: { enum: [say("select"), 1, 2, 3, 4, 5] },
    d: {
      type: "array",
      items: { type: "object", properties: { on: { type: "boolean" } } },
      default: [{ on: true }],
    },
    e: { type: "string", format: "date-time" },
  };
  const option = { label: say("label"), description: say("description"), preview: say("preview") };
  const questions = [
    { question: say("question"), header: say("header"), options: [option] },
    { question: say("another"), multiSelect: true, required: false, options: ["x", "y"] },
  ];
  const fail = () => {
    throw new UnknownOutcome(say("reason"));
  };
  const tools = [
    tool({
      name: "gated",
      input,
      requiresConfirmation: () => ({ message: say("message"), details: say("details") }),
      allowEdit: true,
      allowRemember: true,
      execute: () => "ok",
    }),
    tool({ name: "external", input }),
    tool({ name: "flaky", execute: fail }),
    tool({ name: "asking", execute: () => needsInput({ message: say("need"), declinable: true }) }),
  ];
  const calls = [
    ["gated", args],
    ["external", args],
    ["flaky"],
    ["asking"],
    ["ask_user_question", { questions }],
    ["get_user_input", { fields: [{ field_name: say("field"), field_description: say("hint") }] }],
    ["ask_user", { question: say("open"), inputSchema: { type: "object", properties } }],
  ];
  return { calls, tools };
}

test("importing it where there is no DOM does not throw", async () => {
  const { AskanceForm, defaultLabels } = await import("askance/form");
  assert.equal(typeof AskanceForm, "function");
  assert.equal(defaultLabels.approve, "Approve");
});

test("each request is answered alone, and the others keep their text and focus", async (t) => {
  const { page, agent, run, card, click, refresh } = await pause(t, [
    ...TWO,
    ["ask_user", { question: "Third?" }],
  ]);
  await card("Third?").getByRole("textbox").fill("half a tho");
  await card("Second?").getByRole("textbox").fill("two");
  await click("Submit", card("Second?"));
  assert.equal(run().pending.length, 2);

  await card("Third?").getByRole("textbox").press("End");
  await agent.answer(run(), { id: run().pending[0].id, input: "one" });
  await refresh();
  await page.keyboard.type("ught");
  assert.equal(await page.getByRole("textbox").inputValue(), "half a thought");
  assert.equal(await page.getByRole("status").textContent(), "Requests waiting: 1");
});

test("hostile text in every field stays text, pending and settled", async (t) => {
  const said = new Set();
  const { calls, tools } = everyKind((mark) => said.add(mark) && hostile(mark));
  const { page, agent, run, click, refresh } = await pause(t, calls, { tools });
  assert.equal(run().pending.length, calls.length);

  const shown = () =>
    page.locator("[part~=list]").evaluate((list) => {
      const typed = [...list.querySelectorAll("textarea")].map(({ value }) => value);
      return list.textContent + typed.join();
    });
  const pending = await shown();
  for (const mark of said) assert.ok(pending.includes(hostile(mark)), mark);

  const signature = { note: hostile("note"), answeredBy: hostile("name") };
  await agent.answer(run(), approve(run().pending[0], signature));
  await refresh();
  const question = page.locator("[part~=pending]", { hasText: "another" });
  await textbox(question, "Other").first().fill(hostile("typed"));
  await click("Submit", question);
  await page.evaluate((message) => Object.assign(form, { error: { message } }), hostile("error"));
  const settled = await shown();
  for (const mark of ["note", "name", "typed", "error"])
    assert.ok(settled.includes(hostile(mark)), mark);
  assert.equal(await page.locator("askance-form").locator("img, script").count(), 0);
  assert.equal(await page.evaluate(() => window.hacked), undefined);
});

for (const screen of SCREENS) {
  test(`every kind is accessible and fits: ${screen.colorScheme}, ${screen.viewport.width} px`, async (t) => {
    const { calls, tools } = everyKind((mark) => `${mark}\u200b ${"long".repeat(20)}`);
    const { page, agent, run, click, refresh } = await pause(t, calls, { tools, screen });
    await click("Edit");
    for (const submit of (await button(page, "Submit").all()).slice(0, -1)) await submit.click();
    await assertAccessible(page);
    await assertFitsWidth(page);

    await click("Approve");
    await agent.cancel(run());
    await refresh();
    await see(page, "Cancelled");
    await assertAccessible(page);
    await assertFitsWidth(page);
  });
}

test("a sub-agent's request names the way that it came", async (t) => {
  const wipe = tool({ name: "wipe", requiresConfirmation: true, execute: () => "wiped" });
  const child = createAgent({ model: modelCalling([["wipe"]]), tools: [wipe] });
  const tools = [child.asTool({ name: "cleaner", description: "Cleans." })];
  const { page, click, run } = await pause(t, [["cleaner", { input: "Clean." }]], { tools });
  await see(page, "cleaner › wipe");
  await click("Approve");
  assert.equal(run().status, "completed");
});

test("a kind from a later release is answered from its schema", async (t) => {
  const { page, click, run } = await pause(t, [
    ["ask_user", { question: "Rate it", inputSchema: { type: "integer" } }],
  ]);
  await page.evaluate(() => {
    const [request] = form.requests;
    form.requests = [];
    form.requests = [{ ...request, kind: "rating" }];
  });
  await textbox(page, "Your answer").fill("5");
  await click("Submit");
  assert.equal(run().settled[0].input, 5);
});

test("labels translate it, and setting equal ones keeps the text", async (t) => {
  const { page, click, errors } = await pause(t, [TWO[0]]);
  const translate = () =>
    page.evaluate(() => {
      form.labels = { submit: "Senden", required: "Pflichtfeld" };
    });
  await translate();
  await click("Senden");
  assert.deepEqual(await errors(), ["Pflichtfeld"]);
  await page.getByRole("textbox").fill("Ja");
  await translate();
  assert.equal(await page.getByRole("textbox").inputValue(), "Ja");
});

test("custom properties and parts theme it", async (t) => {
  const { page } = await pause(t, [TWO[0]]);
  await page.evaluate(() => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(":root { --askance-accent: teal } ::part(submit) { border-radius: 1px }");
    document.adoptedStyleSheets = [sheet];
  });
  const style = await button(page, "Submit").evaluate((element) => {
    const { backgroundColor, borderRadius } = getComputedStyle(element);
    return [backgroundColor, borderRadius];
  });
  assert.deepEqual(style, ["rgb(0, 128, 128)", "1px"]);
});

test("disabled turns every control off, and keeps the focus on the card", async (t) => {
  const { page, card } = await pause(t, [TWO[0]]);
  await button(page, "Submit").focus();
  await page.evaluate(() => form.setAttribute("disabled", ""));
  assert.equal(await page.locator("askance-form :enabled").count(), 0);
  assert.ok(await isFocused(card("First?")));
});

test("requests set before the element is upgraded are shown, and a wrong value is named", async (t) => {
  const { page } = await pause(t, TWO);
  await page.evaluate(() => {
    const early = document.implementation.createHTMLDocument().createElement("askance-form");
    early.requests = form.requests.slice(1);
    form.replaceWith(early);
  });
  assert.deepEqual(await page.locator("[part~=title]").allTextContents(), ["Second?"]);
  await assert.rejects(
    page.evaluate(() => Object.assign(form, { requests: { pending: [] } })),
    /requests must be an array/,
  );
});
