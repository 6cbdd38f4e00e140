import assert from "node:assert/strict";
import { test } from "node:test";
import { needsInput, tool, UnknownOutcome } from "askance";
import * as z from "zod";
import { descriptionOf, useForm } from "../support/form.js";
import { button, see, textbox } from "../support/page.js";

const pause = useForm();

/** Pauses on a tool whose `shape` the person fills in. `ran` collects what it was run with. */
async function fields(t, shape, options = { userInputFields: Object.keys(shape) }) {
  const ran = [];
  const execute = (args) => ran.push(args);
  const book = tool({
    name: "book",
    input: z.object({ topic: z.string(), ...shape }),
    execute,
    ...options,
  });
  return { ran, ...(await pause(t, [["book", { topic: "Budget" }]], { tools: [book] })) };
}

const askFor = (t, inputSchema) => pause(t, [["ask_user", { question: "Well?", inputSchema }]]);

test("each type gets its control, with defaults, and empty optional fields are left out", async (t) => {
  const { page, click, ran } = await fields(t, {
    email: z.email(),
    seats: z.int().default(2),
    urgent: z.boolean(),
    remind: z.boolean().default(true),
    room: z.enum(["north", "south"]),
    floor: z.literal([1, 2, 3, 4, 5, 6]),
    diets: z.array(z.enum(["vegan", "halal"])),
    day: z.iso.date(),
    starts: z.iso.datetime(),
    address: z.object({ city: z.string(), zip: z.string().optional() }),
    budget: z.number().nullable(),
    remark: z.string().optional(),
    guests: z.array(z.string()).optional(),
    billing: z.object({ code: z.string(), copies: z.int().default(1) }).optional(),
    extra: z.record(z.string(), z.number()),
  });
  await see(page, "Budget");
  await textbox(page, "Email").fill(" me@example.com ");
  await page.getByRole("radio", { name: "No", exact: true }).check();
  await page.getByRole("radio", { name: "south" }).check();
  await page.getByRole("combobox", { name: "Floor" }).selectOption("4");
  await page.getByRole("checkbox", { name: "halal" }).check();
  await page.getByLabel("Day").fill("2027-02-03");
  await page.getByLabel("Starts").fill("2027-02-03T09:30");
  await textbox(page, "City").fill("Zürich");
  await textbox(page, "Remark").fill("  ");
  await textbox(page, "Extra").fill("{“a”: 1}");
  await click("Submit");
  assert.deepEqual(ran, [
    {
      topic: "Budget",
      email: "me@example.com",
      seats: 2,
      urgent: false,
      remind: true,
      room: "south",
      floor: 4,
      diets: ["halal"],
      day: "2027-02-03",
      starts: "2027-02-03T09:30:00Z",
      address: { city: "Zürich" },
      budget: null,
      extra: { a: 1 },
    },
  ]);
  assert.match(await page.locator("[part~=answer]").innerText(), /Urgent\s+No.*3 Feb 2027, 09:30/s);
});

test("list rows come and go, and an issue finds its row past a blank one", async (t) => {
  const { page, click, ran } = await fields(t, { to: z.array(z.email()) });
  for (let more = 0; more < 3; more++) await click("Add: To");
  await textbox(page, "To 1").fill("gone@example.com");
  await textbox(page, "To 3").fill("a@example.com");
  await textbox(page, "To 4").fill("nonsense");
  await click("Remove: To 1");
  await click("Submit");
  assert.deepEqual(
    await page.locator("[aria-invalid]").evaluateAll((all) => all.map((box) => box.value)),
    ["nonsense"],
  );

  await textbox(page, "To 4").fill("b@example.com");
  await click("Submit");
  assert.deepEqual(ran[0].to, ["a@example.com", "b@example.com"]);
});

test("the model's own fields, of each type", async (t) => {
  const typed = { str: "007", int: "1 200", float: "2,5", list: "12", dict: '{"a":[1]}' };
  const wanted = [...Object.keys(typed), "bool"].map((type) => ({
    field_name: `my_${type}`,
    field_type: type,
  }));
  const { page, click, run } = await pause(t, [["get_user_input", { fields: wanted }]]);
  assert.doesNotMatch(await page.locator("[part~=card]").innerText(), /field_name/);
  for (const [type, text] of Object.entries(typed)) await textbox(page, `My ${type}`).fill(text);
  await page.getByRole("radio", { name: "Yes" }).check();
  await click("Submit");
  assert.deepEqual(run().settled[0].input, {
    my_str: "007",
    my_int: 1200,
    my_float: 2.5,
    my_list: [12],
    my_dict: { a: [1] },
    my_bool: true,
  });
});

test("when the tool's own schema asks again, its reason shows and the typing stays", async (t) => {
  const code = z.string().refine((text) => text.startsWith("B"), "must start with B");
  const { page, click, ran } = await fields(t, { code, remark: z.string() });
  await textbox(page, "Code").fill("A1");
  await textbox(page, "Remark").fill("A long remark");
  await click("Submit");
  assert.equal(await descriptionOf(textbox(page, "Code")), "Must start with B");
  await textbox(page, "Code").fill("B1");
  await click("Submit");
  assert.deepEqual(ran, [{ topic: "Budget", code: "B1", remark: "A long remark" }]);
});

test("a secret is masked, goes to the tool as typed, and is not kept", async (t) => {
  const { page, click, ran } = await fields(t, { token: z.string() }, { secretFields: ["token"] });
  const box = await page.getByLabel("Token", { exact: true }).elementHandle();
  assert.deepEqual(await box.evaluate(({ type, autocomplete }) => [type, autocomplete]), [
    "password",
    "off",
  ]);
  await box.fill(" open sesame ");
  await click("Submit");
  assert.equal(ran[0].token, " open sesame ");
  assert.equal(await box.evaluate(({ value }) => value), "");
  assert.doesNotMatch(await page.evaluate(() => form.shadowRoot.innerHTML), /sesame/);
});

test("prose takes several lines, and Ctrl+Enter submits it", async (t) => {
  const { page, settle, run } = await askFor(t);
  await textbox(page, "Your answer").pressSequentially("one\ntwo\n");
  await page.keyboard.press("Control+Enter");
  await settle();
  assert.equal(run().settled[0].input, "one\ntwo");
});

test("a schema that no control fits gets a JSON editor", async (t) => {
  const pair = { type: "array", prefixItems: [{ type: "integer" }] };
  const { page, click, errors, run } = await askFor(t, { anyOf: [{ type: "string" }, pair] });
  for (const [text, error] of [
    ["[1,", /not valid JSON/],
    ["[9007199254740993]", /too many digits/],
    ["true", /./],
  ]) {
    await textbox(page, "Your answer").fill(text);
    await click("Submit");
    assert.match((await errors()).join(), error);
  }
  await textbox(page, "Your answer").fill('[7, "9007199254740993"]');
  await click("Submit");
  assert.deepEqual(run().settled[0].input, [7, "9007199254740993"]);
});

test("a model's ill-typed titles and defaults do not break the form", async (t) => {
  const properties = {
    size: { enum: ["s", "m"], enumNames: [1, { toString: 1 }], title: 5, description: {} },
    at: { type: "string", format: "date-time", default: "+275760-09-13T00:00:00Z" },
    name: { type: "string", default: { toString: 1 } },
  };
  const { page, click, run } = await askFor(t, { type: "object", title: [], properties });
  await page.getByRole("radio", { name: "m", exact: true }).check();
  await page.getByLabel("At (optional)").fill("2027-02-03T09:30");
  await textbox(page, "Name").fill("x");
  await click("Submit");
  assert.deepEqual(run().settled[0].input, {
    size: "m",
    at: "2027-02-03T09:30:00+00:00",
    name: "x",
  });
});

test("a schema that recurses and fans out makes a form of bounded size", async (t) => {
  const names = [..."abcdefghij"];
  const properties = Object.fromEntries(names.map((name) => [name, { $ref: "#" }]));
  const { page } = await askFor(t, { type: "object", properties, required: names });
  const boxes = await page.locator("textarea").count();
  assert.ok(boxes > 10 && boxes < 600, `${boxes} boxes`);
});

test("a running tool's request can be declined only if it is declinable", async (t) => {
  const heard = [];
  const asking = (name, declinable) =>
    tool({
      name,
      execute: (_, { resumed }) =>
        resumed
          ? heard.push(resumed.input)
          : needsInput({ message: name, schema: { type: "boolean" }, declinable }),
    });
  const tools = [asking("firm", false), asking("open", true)];
  const { page, card, click } = await pause(t, [["firm"], ["open"]], { tools });
  assert.equal(await button(card("firm"), "Decline").count(), 0);
  await click("Decline");
  await see(page, "Declined by reviewer");
  await page.getByRole("radio", { name: "No" }).check();
  await click("Submit");
  assert.deepEqual(heard, [null, false]);
});

test("an external tool takes text, JSON or a failure", async (t) => {
  const calls = [1, 2, 3].map((shelf) => ["count", { shelf }]);
  const count = tool({ name: "count", input: z.object({ shelf: z.int() }) });
  const { page, click, run } = await pause(t, calls, { tools: [count] });
  const next = page.locator("[part~=pending]").first();
  for (const text of ["1.10", '{"boxes": 3}']) {
    await textbox(next, "Result").fill(text);
    await click("Submit", next);
  }
  await page.getByRole("radio", { name: "It did not work" }).check();
  await textbox(page, "What went wrong?").fill("Locked");
  await click("Submit");
  assert.deepEqual(
    run().settled.map(({ input }) => input),
    [{ result: "1.10" }, { result: { boxes: 3 } }, { error: "Locked" }],
  );
});

test("an unknown outcome has no default, and is retried only on request", async (t) => {
  let attempts = 0;
  const execute = () => {
    attempts++;
    throw new UnknownOutcome("The bank timed out.");
  };
  const { page, click, errors, run } = await pause(t, [["pay"]], {
    tools: [tool({ name: "pay", execute })],
  });
  await see(page, "The bank timed out.");
  await click("Submit");
  assert.deepEqual(await errors(), ["Required"]);

  await page.getByRole("radio", { name: "Try again" }).check();
  await click("Submit");
  await page.getByRole("radio", { name: "It worked" }).check();
  await textbox(page, "Result").fill("Receipt 7");
  await click("Submit");
  assert.equal(attempts, 2);
  assert.deepEqual(run().settled[1].input, { action: "succeeded", result: "Receipt 7" });
});

test("Zod's times get pickers, and are sent as their patterns spell them", async (t) => {
  const cases = {
    plain: [z.iso.time(), "09:30", "09:30:00"],
    minutes: [z.iso.time({ precision: -1 }), "09:00", "09:00"],
    local: [z.iso.datetime({ local: true }), "2027-02-03T09:30", "2027-02-03T09:30:00"],
    millis: [z.iso.datetime({ precision: 3 }), "2027-02-03T09:30", "2027-02-03T09:30:00.000Z"],
    micros: [z.iso.datetime({ precision: 6 }), "2027-02-03T09:30", "2027-02-03T09:30:00.000000Z"],
    coarse: [z.iso.datetime({ precision: -1 }), "2027-02-03T09:00", "2027-02-03T09:00Z"],
  };
  const entries = Object.entries(cases);
  const { page, click, ran } = await fields(
    t,
    Object.fromEntries(entries.map(([name, [schema]]) => [name, schema])),
  );
  for (const [name, [, typed]] of entries) {
    assert.match(await page.getByLabel(name).getAttribute("type"), /time/, name);
    await page.getByLabel(name).fill(typed);
  }
  await click("Submit");
  for (const [name, [, , sent]] of entries) assert.equal(ran[0][name], sent);
});

test("a failed pattern is told in words with an example, and a URL is taken as typed", async (t) => {
  const code = z
    .string()
    .regex(/^[A-Z]{2}\d+$/)
    .meta({ examples: ["AB12"] });
  const { page, click, ran } = await fields(t, { code, link: z.url() });
  await textbox(page, "Code").fill("12");
  await textbox(page, "Link").fill("https://example.com/café");
  await click("Submit");
  assert.equal(
    await descriptionOf(textbox(page, "Code")),
    "For example: AB12 Is not in the right format",
  );
  await textbox(page, "Code").fill("CD3");
  await click("Submit");
  assert.equal(ran[0].link, "https://example.com/caf%C3%A9");
});

test("a consent is a checkbox, a blankable string is text, and a list starts at its least", async (t) => {
  const { page, click, errors, ran } = await fields(t, {
    agree: z.literal(true),
    email: z.email().or(z.literal("")),
    guests: z.array(z.object({ name: z.string() })).min(2),
  });
  await textbox(page, "Email").fill("me@example.com");
  for (const at of [0, 1]) await textbox(page, "Name").nth(at).fill(`Guest ${at}`);
  await click("Submit");
  assert.deepEqual(await errors(), ["Required"]);
  await page.getByRole("checkbox", { name: "Agree" }).check();
  await click("Submit");
  const guests = [{ name: "Guest 0" }, { name: "Guest 1" }];
  assert.deepEqual(ran, [{ topic: "Budget", agree: true, email: "me@example.com", guests }]);
});

test("a JSON editor outlines what it takes", async (t) => {
  const { page } = await fields(t, {
    method: z.union([
      z.object({ by: z.literal("bank"), iban: z.string() }),
      z.object({ cash: z.number() }),
    ]),
    pair: z.tuple([z.string(), z.int()]),
    names: z.record(z.string(), z.string()),
  });
  await see(page, '{"by":"bank","iban":"…"} · {"cash":0}');
  await see(page, '["…",0]');
  await see(page, '{"…":"…"}');
});

test("an untyped list does not mix text with numbers", async (t) => {
  const wanted = [{ field_name: "codes", field_type: "list" }];
  const { page, click, run } = await pause(t, [["get_user_input", { fields: wanted }]]);
  await click("Add: Codes");
  await textbox(page, "Codes 1").fill("01234");
  await textbox(page, "Codes 2").fill("10115");
  await click("Submit");
  assert.deepEqual(run().settled[0].input, { codes: ["01234", "10115"] });
});

test("an unknown outcome that was cancelled is still unknown", async (t) => {
  const execute = () => {
    throw new UnknownOutcome("The bank timed out.");
  };
  const { page, agent, run, refresh } = await pause(t, [["pay"]], {
    tools: [tool({ name: "pay", execute })],
  });
  await agent.cancel(run());
  await refresh();
  assert.equal(await page.locator("[part~=status]").innerText(), "Outcome unknown");
});

test('a string that may be "" is sent so when left empty', async (t) => {
  const Contact = z.object({ email: z.email().or(z.literal("")) });
  const { click, run } = await askFor(t, z.toJSONSchema(Contact));
  await click("Submit");
  assert.deepEqual(run().settled[0].input, { email: "" });
});
