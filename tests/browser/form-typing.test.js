import assert from "node:assert/strict";
import { test } from "node:test";
import { useForm } from "../support/form.js";

const pause = useForm();

/** Types each text into one field. It must give that value, or an error that fits that pattern. */
async function assertReadings(t, inputSchema, screen, cases) {
  // Every answer is turned away, so that one request serves for them all.
  const options = { screen, config: { authorize: () => false } };
  const calls = [["ask_user", { question: "How much?", inputSchema }]];
  const { page, click, errors, sent } = await pause(t, calls, options);

  for (const [text, expected] of cases) {
    await page.getByLabel("Your answer").fill(text);
    await click("Submit");
    const answer = sent.pop();
    if (expected instanceof RegExp) {
      assert.equal(answer, undefined, text);
      assert.match((await errors())[0], expected, text);
    } else assert.equal(answer?.input, expected, text);
  }
}

test("numbers, in English", (t) =>
  assertReadings(t, { type: "number" }, { locale: "en-US" }, [
    [" 42\u00a0", 42],
    ["3,5", 3.5],
    ["0,125", 0.125],
    ["1.234", 1.234],
    ["−.5", -0.5],
    ["+1e3", 1000],
    ["1,234.50", 1234.5],
    ["1.234,5", 1234.5],
    ["1\u202f234,567", 1234.567],
    ["1'234'567", 1234567],
    ["12,34,567", 1234567],
    ["１２．５", 12.5],
    ["٤٢", 42],
    ["1,234", /two ways\. Type 1234 or 1\.234$/],
    ["9007199254740993", /too many digits/],
    ["1e999", /too many digits/],
    ["1,2,3", /a number/],
    ["1 5", /a number/],
    ["10²", /a number/],
    ["0x10", /a number/],
    ["12 kg", /a number/],
    ["", /Required/],
  ]));

test("numbers, in a German browser", (t) =>
  assertReadings(t, { type: "number" }, { locale: "de-DE" }, [
    ["1.234", /Type 1234 or 1,2340$/],
    ["1,2340", 1.234],
    ["1.234,56", 1234.56],
    ["2.5", 2.5],
  ]));

test("whole numbers", (t) =>
  assertReadings(t, { type: "integer" }, { locale: "en-US" }, [
    ["1,000", 1000],
    ["1.000", /two ways/],
    ["2.000", /Type 2000 or 2$/],
    ["2.500", /whole number, such as 2500$/],
    ["007", 7],
  ]));

test("local times, around the changes of the clocks", (t) =>
  assertReadings(t, { type: "string", format: "date-time" }, { timezoneId: "Europe/Berlin" }, [
    ["2027-01-10T09:30", "2027-01-10T09:30:00+01:00"],
    ["2027-07-10T09:30", "2027-07-10T09:30:00+02:00"],
    ["2027-03-28T02:30", /clocks go forward/],
    ["2027-10-31T02:30", /Type 2027-10-31T02:30:00\+02:00 or 2027-10-31T02:30:00\+01:00$/],
    ["2027-10-31T02:30:00+01:00", "2027-10-31T02:30:00+01:00"],
  ]));

test("a time of day gains seconds and an offset", (t) =>
  assertReadings(t, { type: "string", format: "time" }, { timezoneId: "Asia/Kolkata" }, [
    ["14:05", "14:05:00+05:30"],
  ]));

test("a half-typed date is not taken for an empty one", async (t) => {
  const inputSchema = { type: "object", properties: { day: { type: "string", format: "date" } } };
  const { page, click, errors } = await pause(t, [
    ["ask_user", { question: "When?", inputSchema }],
  ]);
  await page.getByLabel("Day").pressSequentially("12");
  await click("Submit");
  assert.deepEqual(await errors(), ["Is not a complete date or time"]);
});

test("a language that is set while the card is open counts", async (t) => {
  const { page, click, errors, sent } = await pause(t, [
    ["ask_user", { question: "How much?", inputSchema: { type: "number" } }],
  ]);
  await page.evaluate(() => document.documentElement.setAttribute("lang", "de"));
  await page.getByLabel("Your answer").fill("1.500");
  await click("Submit");
  assert.match((await errors())[0], /Type 1500 or 1,5000$/);
  assert.deepEqual(sent, []);
});
