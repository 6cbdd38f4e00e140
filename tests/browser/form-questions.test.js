import assert from "node:assert/strict";
import { test } from "node:test";
import { askUserQuestion } from "askance";
import { descriptionOf, useForm } from "../support/form.js";
import { see, textbox } from "../support/page.js";

const pause = useForm();

const ask = (t, questions, options) => pause(t, [["ask_user_question", { questions }]], options);

const COLOUR = {
  question: "Which colour, a/b~c?",
  options: [{ label: "Red", description: "Warm", preview: "#f00" }, { label: "Blue" }],
};

const SIZES = {
  question: "Which sizes?",
  multiSelect: true,
  options: [{ label: "S, M", value: "small" }, { label: "L" }, { label: "L" }],
};

test("radios and checkboxes give values, with free text apart", async (t) => {
  const { page, click, run } = await ask(t, [COLOUR, SIZES]);
  const red = page.getByRole("radio", { name: "Red", exact: true });
  assert.match(await descriptionOf(red), /Warm.*#f00/);
  await red.check();
  await page.getByRole("checkbox", { name: "S, M" }).check();
  await page.getByRole("checkbox", { name: "L", exact: true }).last().check();
  await textbox(page, "Other").last().fill(" XXL ");
  await click("Submit");

  const [{ input, questions }] = run().settled;
  assert.deepEqual(input, {
    [COLOUR.question]: { values: ["Red"] },
    [SIZES.question]: { values: ["small", questions[1].options[2].value], freeText: "XXL" },
  });
  assert.match(
    await page.locator("[part~=answer]").innerText(),
    /Red\s+Which sizes\?\s+S, M\s+L\s+XXL/,
  );
});

test("in a single choice, free text replaces an option, and an option keeps the text", async (t) => {
  const { page, click, sent } = await ask(t, [COLOUR, { ...COLOUR, question: "And inside?" }]);
  await page.getByRole("radio", { name: "Blue" }).first().check();
  await textbox(page, "Other").first().fill("Green");
  await textbox(page, "Other").last().fill("Green");
  await page.getByRole("radio", { name: "Blue" }).last().check();
  await click("Submit");
  assert.deepEqual(Object.values(sent[0].input), [
    { values: [], freeText: "Green" },
    { values: ["Blue"], freeText: "Green" },
  ]);
});

test("a required question needs an answer, and an optional one does not", async (t) => {
  const why = { question: "__proto__", placeholder: "Say why" };
  const { page, click, run, sent } = await ask(t, [why, { ...COLOUR, required: false }]);
  await page.getByPlaceholder("Say why").fill("   ");
  await page.getByRole("radio", { name: "Blue" }).check();
  await page.getByRole("radio", { name: "No answer" }).check();
  await click("Submit");
  assert.equal(await descriptionOf(page.getByPlaceholder("Say why")), "Required");
  assert.deepEqual(sent, []);

  await page.getByPlaceholder("Say why").fill("Because");
  await click("Submit");
  assert.deepEqual(Object.entries(run().settled[0].input), [
    ["__proto__", { values: [], freeText: "Because" }],
  ]);
});

test("free text is offered only where it is allowed, and Skip dismisses", async (t) => {
  const tools = [askUserQuestion({ allowFreeText: false })];
  const { page, click, run } = await ask(t, [COLOUR], { tools });
  assert.equal(await page.getByRole("radio").count(), 2);
  assert.equal(await page.getByRole("textbox").count(), 0);
  await click("Skip");
  assert.equal(run().settled[0].status, "dismissed");
  await see(page, "Skipped by reviewer");
});

test("the keyboard alone answers", async (t) => {
  const { page, settle, run } = await ask(t, [COLOUR]);
  for (const key of ["Tab", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await settle();
  assert.deepEqual(run().settled[0].input, { [COLOUR.question]: { values: ["Blue"] } });
});
