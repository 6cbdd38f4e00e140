import assert from "node:assert/strict";
import { test } from "node:test";
import { reject, tool } from "askance";
import * as z from "zod";
import { descriptionOf, isFocused, useForm } from "../support/form.js";
import { button, see, textbox } from "../support/page.js";

const pause = useForm();

const Payment = z.object({ to: z.string(), amount: z.number().min(3) });

/** Pauses on one gated call for each of `calls`. `ran` collects the arguments that were run. */
async function gate(t, calls, options = {}, config = {}) {
  const ran = [];
  const execute = (args) => ran.push(args);
  const pay = tool({
    name: "pay",
    input: Payment,
    requiresConfirmation: true,
    execute,
    ...options,
  });
  const made = calls.map((args) => ["pay", args]);
  return { ran, ...(await pause(t, made, { tools: [pay], config })) };
}

const RENT = { to: "landlord", amount: 900 };
const POWER = { to: "utility", amount: 40 };

test("shows the message, details and arguments, and approving runs the call", async (t) => {
  const requiresConfirmation = () => ({ message: "Pay the rent?", details: { balance: 1234 } });
  const { page, card, click, ran, sent, run } = await gate(t, [RENT], { requiresConfirmation });
  assert.match(
    await card("Pay the rent?").innerText(),
    /balance\s+1234\s+to\s+landlord\s+amount\s+900/,
  );
  assert.equal(await button(page, "Edit").or(page.getByRole("checkbox")).count(), 0);

  await click("Approve");
  assert.deepEqual(sent, [{ id: run().settled[0].id, input: { approved: true } }]);
  assert.deepEqual(ran, [RENT]);
  await see(page, "Approved by reviewer");
  assert.equal(await page.getByRole("button").or(page.getByRole("textbox")).count(), 0);
});

test("a rejection carries its note, and neither an edit nor 'always allow'", async (t) => {
  const options = { allowEdit: true, allowRemember: true };
  const { page, click, ran, run } = await gate(t, [RENT], options);
  await click("Edit");
  await textbox(page, "Amount").fill("not a number");
  await page.getByRole("checkbox").check();
  await textbox(page, "Note").fill("  Wrong month ");
  await click("Reject");
  assert.deepEqual(ran, []);
  assert.deepEqual(
    [run().settled[0].input, run().settled[0].note],
    [{ approved: false }, "Wrong month"],
  );
  await see(page, "Rejected by reviewer");
  await see(page, "Wrong month");
});

test("a refused edit shows beside its field, and the mended one runs", async (t) => {
  const { page, click, ran } = await gate(t, [RENT], { allowEdit: true, allowRemember: true });
  await click("Edit");
  await textbox(page, "Amount").fill("1");
  await click("Approve");
  assert.match(await descriptionOf(textbox(page, "Amount")), /at least 3/);
  assert.ok(await isFocused(textbox(page, "Amount")));

  await textbox(page, "Amount").fill(" 850,5 ");
  await page.getByLabel("Always allow pay").check();
  await click("Approve");
  assert.deepEqual(ran, [{ to: "landlord", amount: 850.5 }]);
  await see(page, "Approved with edits by reviewer");
  await see(page, "Always allowed");
});

test("an edit leaves every other argument exactly as it was", async (t) => {
  const Tree = z.object({
    name: z.string(),
    get children() {
      return z.array(Tree).optional();
    },
  });
  const input = z.looseObject({
    amount: z.number(),
    text: z.string(),
    empty: z.string(),
    at: z.iso.datetime({ offset: true }),
    rate: z.number(),
    maybe: z.string().nullable().optional(),
    absent: z.boolean().optional(),
    days: z.array(z.enum(["mon", "tue"])),
    lines: z.array(z.string()),
    anything: z.unknown(),
    tree: Tree,
  });
  const args = {
    amount: 5,
    text: " a\r\nb\u200b ",
    empty: "",
    at: "2027-01-05T10:00:00.123+05:30",
    rate: 1.234,
    maybe: null,
    days: ["tue", "mon"],
    lines: ["", "x"],
    anything: "12",
    tree: { name: "root", children: [{ name: "leaf" }] },
    unlisted: [1],
  };
  const { page, click, ran } = await gate(t, [args], { input, allowEdit: true });
  await click("Edit");
  await textbox(page, "Amount").fill("6");
  await click("Approve");
  assert.deepEqual(ran, [{ ...args, amount: 6 }]);
});

test("an edit keeps a value that is not of the type its schema suggests", async (t) => {
  const properties = { to: { type: "string" }, a: { items: {} }, b: { properties: { c: {} } } };
  const args = { to: "x", a: { not: "a list" }, b: 12 };
  const options = { input: { type: "object", properties }, allowEdit: true };
  const { page, click, ran } = await gate(t, [args], options);
  await click("Edit");
  await textbox(page, "To").fill("y");
  await click("Approve");
  assert.deepEqual(ran, [{ ...args, to: "y" }]);
});

test("edits that were discarded, or that changed nothing, are not sent", async (t) => {
  const { page, click, sent } = await gate(t, [RENT], { allowEdit: true });
  await click("Edit");
  await textbox(page, "Amount").fill("5");
  await click("Discard edits");
  await click("Edit");
  await click("Approve");
  assert.deepEqual(sent[0].input, { approved: true });
});

test("unseen characters are named, a long value is whole, and what runs is unchanged", async (t) => {
  const to = `ls\u202e\u200b ${"x".repeat(20_000)}\u{e0041}\u00a0👩‍👧❤️; rm -rf ~ `;
  const { page, click, ran } = await gate(t, [{ to, amount: 5 }]);
  const marks = await page.locator("mark").allTextContents();
  assert.deepEqual(marks, ["U+202E U+200B", "U+E0041 U+00A0", "U+0020"]);
  const args = page.locator("[part~=args]");
  assert.match(await args.innerText(), /x{20000}.*👩‍👧❤️; rm -rf ~/u);
  assert.ok(await args.evaluate((box) => box.scrollHeight <= box.clientHeight + 1));
  await click("Approve");
  assert.equal(ran[0].to, to);
});

test("no key approves, except one pressed on the Approve button", async (t) => {
  const { page, click, settle, sent } = await gate(t, [RENT], {
    allowEdit: true,
    allowRemember: true,
  });
  await page.keyboard.press("Enter");
  await click("Edit");
  for (const control of [
    textbox(page, "Amount"),
    textbox(page, "Note"),
    page.getByRole("checkbox"),
  ]) {
    for (const key of ["Enter", "Control+Enter", "Meta+Enter"]) await control.press(key);
  }
  // Enter is still held down when the focus arrives.
  await page.keyboard.down("Enter");
  await button(page, "Approve").focus();
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await settle();
  assert.deepEqual(sent, []);

  await page.keyboard.press("Enter");
  await settle();
  assert.equal(sent.length, 1);
});

test("a second key press or click does not fall on the next request", async (t) => {
  const { page, settle, ran } = await gate(t, [RENT, POWER]);
  await button(page, "Approve").first().press("Enter");
  await settle();
  assert.ok(await isFocused(page.locator("[part~=card]").first()));
  await page.keyboard.press("Enter");

  await button(page, "Approve").hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await settle();
  assert.deepEqual(ran, [RENT]);
});

test("an answer that came second, or from the wrong person, says so", async (t) => {
  const late = await gate(t, [RENT]);
  await late.agent.answer(late.run(), reject(late.run().pending[0]));
  await late.click("Approve");
  await late.refresh();
  assert.match(await late.page.getByRole("alert").innerText(), /already/i);
  await see(late.page, "Rejected");

  const barred = await gate(t, [RENT], {}, { authorize: () => false });
  await barred.click("Approve");
  assert.equal((await barred.errors()).length, 1);
  assert.ok(await button(barred.page, "Approve").isEnabled());
  assert.deepEqual([...late.ran, ...barred.ran], []);
});

test("shows the deadline, and then that it passed", async (t) => {
  let now = Date.parse("2027-03-01T09:00:00Z");
  const expiry = { afterMs: 3_600_000, then: "continue" };
  const { page, agent, refresh } = await gate(t, [RENT], { expiry }, { now: () => now });
  await see(page, "Answer by 1 Mar 2027, 10:00");
  now += 2 * expiry.afterMs;
  await agent.sweep();
  await refresh();
  await see(page, "Expired");
});

test("arguments go by their titles, unless two are alike, and an edit marks the original", async (t) => {
  const account = z.string().meta({ title: "Account" });
  const input = z.object({
    amt: z.number().meta({ title: "Amount in euros" }),
    legs: z.array(z.object({ src: account, dst: account })),
  });
  const args = { amt: 5, legs: [{ src: "a", dst: "b" }] };
  const { page, click } = await gate(t, [args], { input, allowEdit: true });
  assert.deepEqual(await page.locator("dt").allTextContents(), [
    "Amount in euros",
    "legs",
    "src",
    "dst",
  ]);
  await click("Edit");
  await see(page, "Above is the original request");
});

test("ordinary writing has no marks, and the same characters elsewhere do", async (t) => {
  const calls = ["a\r\nb 10\u00a0€ می\u200cخواهم", "a\rb pay\u200cpal rm\u00a0-rf x\u00a0\u00a0y"];
  const { page } = await gate(
    t,
    calls.map((to) => ({ to, amount: 5 })),
  );
  const marks = (at) => page.locator("[part~=args]").nth(at).locator("mark").allTextContents();
  assert.deepEqual(await marks(0), []);
  assert.deepEqual(await marks(1), ["U+000D", "U+200C", "U+00A0", "U+00A0 U+00A0"]);
});

test("stacked combining marks do not paint on the card above", async (t) => {
  const requiresConfirmation = ({ to }) => ({ message: to });
  const above = async (to) => {
    const { page } = await gate(t, [RENT, { to, amount: 5 }], { requiresConfirmation });
    return page.locator("[part~=card]").first().screenshot();
  };
  assert.ok((await above(`Z${"\u0301\u030a\u0308".repeat(40)}`)).equals(await above("Z")));
});
