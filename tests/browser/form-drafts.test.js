// What a person typed is never lost or swapped.
import assert from "node:assert/strict";
import { test } from "node:test";
import { tool } from "askance";
import * as z from "zod";
import { descriptionOf, isFocused, useForm } from "../support/form.js";
import { assertAccessible, assertTargets, button, see, textbox } from "../support/page.js";

const pause = useForm();

const Method = z.discriminatedUnion("by", [
  z.object({ by: z.literal("bank").meta({ title: "Transfer" }), iban: z.string().min(5) }),
  z.object({ by: z.literal("card"), number: z.int() }),
  z.object({ by: z.literal("cash") }),
]);

/** Pauses on a call of a tool with these fields and options. `ran` gets the arguments that ran. */
async function call(t, fields, args, options, screen) {
  const ran = [];
  const execute = (args) => ran.push(args);
  const tools = [tool({ name: "pay", input: z.object(fields), execute, ...options })];
  return { ran, ...(await pause(t, [["pay", args]], { tools, screen })) };
}

const fill = (t, fields, screen) =>
  call(t, fields, {}, { userInputFields: Object.keys(fields) }, screen);

const EDITABLE = { requiresConfirmation: true, allowEdit: true };

/** Puts a new form in the old one's place, with the drafts of the last `draft` event as JSON. */
async function rememberDrafts(page) {
  await page.evaluate(() => {
    document.addEventListener("draft", () => (window.stored = JSON.stringify(form.drafts)));
  });
  return () =>
    page.evaluate(() => {
      const fresh = document.createElement("askance-form");
      form.replaceWith(fresh);
      fresh.drafts = JSON.parse(window.stored);
      window.form = Object.assign(fresh, { requests: form.requests });
      return window.stored;
    });
}

test("an edit of every kind of control comes back in another form, and is what runs", async (t) => {
  const fields = {
    to: z.string(),
    lines: z.array(z.looseObject({ item: z.string() })),
    day: z.enum(["mon", "tue", "wed", "thu", "fri", "sat"]),
    urgent: z.boolean(),
    method: Method,
  };
  const lines = [
    { item: "ink", sku: 1 },
    { item: "pens", sku: 2 },
  ];
  const args = { to: "a", lines, day: "mon", urgent: false, method: { by: "bank", iban: "DE123" } };
  const { page, click, ran, run } = await call(t, fields, args, EDITABLE);
  const reload = await rememberDrafts(page);
  await click("Edit");
  await textbox(page, "To").fill("b");
  await click("Remove: Lines 1");
  await click("Add: Lines");
  await textbox(page, "Item").last().fill("tape");
  await page.getByLabel("Day").selectOption("fri");
  await page.getByRole("checkbox", { name: "Urgent" }).check();
  await page.getByRole("radio", { name: "card" }).check();
  await textbox(page, "Number").fill("42");
  await textbox(page, "Note").fill("Changed");

  await reload();
  await click("Approve");
  const method = { by: "card", number: 42 };
  assert.deepEqual(ran, [
    { to: "b", lines: [lines[1], { item: "tape" }], day: "fri", urgent: true, method },
  ]);
  assert.equal(run().settled[0].note, "Changed");
  assert.deepEqual(await page.evaluate(() => form.drafts), {});
});

test("a draft never holds a secret, and one that does not fit is ignored", async (t) => {
  const fields = { user: z.string(), token: z.string() };
  const options = { userInputFields: ["user"], secretFields: ["token"] };
  const { page, run } = await call(t, fields, {}, options);
  const reload = await rememberDrafts(page);
  await page.getByLabel("Token").fill("open-sesame");
  await textbox(page, "User").fill("someone");
  assert.doesNotMatch(await reload(), /sesame/);
  const values = () => Promise.all(["User", "Token"].map((n) => page.getByLabel(n).inputValue()));
  assert.deepEqual(await values(), ["someone", ""]);
  await page.evaluate(() => Object.assign(form, { labels: { submit: "Senden" } }));
  assert.deepEqual(await values(), ["someone", ""]);

  const { id } = run().pending[0];
  for (const draft of [
    {
      by: "",
      values: [
        ["text", "x"],
        ["rows", []],
      ],
    },
    null,
    "text",
  ]) {
    await page.evaluate((drafts) => void Object.assign(form, { drafts }), { [id]: draft });
    assert.deepEqual(await values(), ["", ""]);
  }
  await assert.rejects(
    page.evaluate(() => Object.assign(form, { drafts: "{}" })),
    /drafts must be an object/,
  );
});

test("while it is edited, the original stays above, and the focus never goes to a button", async (t) => {
  const { page, click } = await call(t, { to: z.string() }, { to: "landlord" }, EDITABLE);
  await page.evaluate(() => form.focus());
  assert.ok(await isFocused(textbox(page, "Note")));
  await click("Edit");
  await textbox(page, "To").fill("other");
  await see(page.locator("[part~=args]"), "landlord");
});

test("Reject and stop ends the run", async (t) => {
  const { page, click, run, ran } = await call(t, {}, {}, { requiresConfirmation: true });
  await click("Reject and stop");
  assert.deepEqual([run().stopped, ran], [true, []]);
  await see(page, "Rejected and stopped by reviewer");
});

test("Enter on an option picks it, and does not submit without it", async (t) => {
  const questions = [
    { question: "Extras?", multiSelect: true, required: false, options: ["a", "b"] },
  ];
  const { page, click, sent } = await pause(t, [["ask_user_question", { questions }]]);
  await page.getByRole("checkbox", { name: "b" }).press("Enter");
  assert.deepEqual(sent, []);
  await click("Submit");
  assert.deepEqual(sent[0].input, { "Extras?": { values: ["b"] } });
});

test("a year of two digits is refused", async (t) => {
  const { page, click, errors, sent } = await fill(t, { day: z.iso.date(), at: z.iso.datetime() });
  await page.getByLabel("Day").fill("0027-03-01");
  await page.getByLabel("At", { exact: true }).fill("0027-03-01T09:00");
  await click("Submit");
  assert.deepEqual(await errors(), Array(2).fill("Needs all four digits of the year"));
  assert.deepEqual(sent, []);
});

test("a discriminated union gets a picker, and each branch keeps its text", async (t) => {
  const { page, click, errors, ran } = await fill(t, { method: Method });
  await click("Submit");
  assert.deepEqual(await errors(), ["Required"]);
  await page.getByRole("radio", { name: "Transfer" }).check();
  await textbox(page, "Iban").fill("DE");
  await page.getByRole("radio", { name: "card" }).check();
  await textbox(page, "Number").fill("not sent");
  await page.getByRole("radio", { name: "Transfer" }).check();
  assert.equal(await page.getByRole("textbox").inputValue(), "DE");
  await click("Submit");
  assert.match(await descriptionOf(textbox(page, "Iban")), /at least 5/);
  await assertAccessible(page);
  await textbox(page, "Iban").fill("DE123");
  await click("Submit");
  assert.deepEqual(ran, [{ method: { by: "bank", iban: "DE123" } }]);
});

test("on a small phone, an error is brought into sight, and targets are 44 px", async (t) => {
  const optional = Array.from({ length: 8 }, (_, at) => [`more${at}`, z.string().optional()]);
  const fields = {
    size: z.int().min(3),
    ok: z.boolean().default(true),
    ...Object.fromEntries(optional),
  };
  const screen = { viewport: { width: 320, height: 480 }, hasTouch: true, isMobile: true };
  const { page, settle } = await fill(t, fields, screen);
  await assertTargets(page);
  // The form's own refusal, and then the agent's. On a phone a button may not take the focus.
  for (const text of ["many", "1"]) {
    await textbox(page, "Size").fill(text);
    await textbox(page, "Size").blur();
    await button(page, "Submit").evaluate((submit) => {
      submit.scrollIntoView();
      submit.click();
    });
    await settle();
    const { top, bottom } = await page
      .locator("[part~=error] span")
      .evaluate((error) => error.getBoundingClientRect().toJSON());
    assert.ok(top >= 0 && bottom <= 480, `${text}: ${top}`);
  }
});

test("a browser without light-dark() gets the colours of its theme", async (t) => {
  const { page } = await pause(t, [["ask_user", { question: "Why?" }]]);
  await page.evaluate(() => {
    const [sheet] = form.shadowRoot.adoptedStyleSheets;
    const css = [...sheet.cssRules].map(({ cssText }) => cssText).join("\n");
    sheet.replaceSync(css.replaceAll("light-dark(", "unheard-of("));
  });
  for (const [colorScheme, accent] of [
    ["light", "rgb(74, 68, 212)"],
    ["dark", "rgb(165, 162, 255)"],
  ]) {
    await page.emulateMedia({ colorScheme });
    const colour = (submit) => getComputedStyle(submit).backgroundColor;
    assert.equal(await button(page, "Submit").evaluate(colour), accent);
  }
});
