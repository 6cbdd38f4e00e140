import assert from "node:assert/strict";
import { test } from "node:test";
import { tool, UnknownOutcome } from "askance";
import { descriptionOf, isFocused, useForm } from "../support/form.js";
import {
  assertAccessible,
  assertFitsWidth,
  button,
  hostile,
  see,
  textbox,
} from "../support/page.js";
import { no, TWO_LEADS, yes } from "../support/teams.js";

const pause = useForm();

const input = { type: "object", properties: { amount: { type: "number" } } };

/** Shows a customer's refund, which two leads must approve. */
async function desk(t, { rule, refund, screen, config } = {}) {
  const ran = [];
  const requiresReview = { ...TWO_LEADS, message: "Refund?", details: { risk: "high" }, ...rule };
  const execute = (args) => ran.push(args);
  const tools = [tool({ name: "refund", input, requiresReview, execute, ...refund })];
  const form = await pause(t, [["refund", { amount: 500 }]], {
    tools,
    screen,
    config: { name: "refunds", ...config },
    actor: "customer",
  });
  const vote = async (cast, ...signature) => {
    await form.agent.resume(form.run().id, cast(form.run(), ...signature));
    await form.refresh();
  };
  const text = () => form.page.locator("[part~=card]").last().innerText();
  return { ...form, ran, vote, text };
}

const buttonsOf = (page) => page.getByRole("button").allTextContents();

test("an approver sees who asked and what is needed, and sends both notes", async (t) => {
  const { page, click, lookAs, sent, ran, text, run } = await desk(t);
  await lookAs("lead-1");
  assert.match(await text(), /high.*500.*Asked by\s+customer.*role lead.*needed: 2 of 2/s);
  assert.deepEqual(await buttonsOf(page), ["Approve", "Reject"]);
  const [shared, kept] = ["Note to the requester", "Private note"].map((n) => textbox(page, n));
  assert.match(await descriptionOf(shared), /so can the requester/);
  assert.match(await descriptionOf(kept), /never see it/);
  await shared.fill("Sorry");
  await kept.fill("Third time");
  await click("Approve");
  const { id } = run().pending[0];
  assert.deepEqual(sent, [
    { id, input: { approved: true }, note: "Sorry", privateNote: "Third time" },
  ]);
  assert.match(await text(), /by lead-1.*Sorry.*Private: Third time.*You have approved.*1 of 2/s);
  assert.ok(await button(page, "Approve").isDisabled());
  assert.deepEqual([await shared.inputValue(), await kept.inputValue()], ["", ""]);

  await kept.fill("Not for the next lead");
  await lookAs("lead-2");
  assert.equal(await kept.inputValue(), "");
  await shared.fill("Paid today");
  await click("Approve");
  assert.deepEqual(ran, [{ amount: 500 }]);
  assert.match(await text(), /Votes\s+Approved by lead-1.*Approved by lead-2/s);
  assert.equal(await page.getByText("Paid today").count(), 1);
});

test("another's vote arrives while a note is typed, and a voter can still reject", async (t) => {
  const { page, click, lookAs, vote, ran } = await desk(t, { rule: { quorum: 3 } });
  await lookAs("lead-2");
  await textbox(page, "Private note").fill("half a tho");
  await vote(yes, "lead-1");
  await see(page, "still needed: 2 of 3");
  assert.ok(await isFocused(textbox(page, "Private note")));
  await vote(yes, "lead-2");
  assert.equal(await textbox(page, "Private note").inputValue(), "half a tho");
  await click("Reject");
  await see(page.locator("[part~=status]"), "Rejected by lead-2");
  assert.deepEqual(ran, []);
});

test("the requester sees nothing of the approvers', and can only withdraw", async (t) => {
  const { page, click, lookAs, vote, sent, text, run } = await desk(t);
  await vote(yes, "lead-1", { note: "undecided", privateNote: "fraud" });
  await lookAs("customer");
  assert.match(await text(), /Waiting for approvers.*500.*Others are deciding/s);
  assert.deepEqual(await buttonsOf(page), ["Withdraw"]);
  assert.equal(await page.getByRole("textbox").count(), 0);
  const everything = () => page.locator("[part~=list]").textContent();
  assert.doesNotMatch(await everything(), /lead|undecided|fraud|high/);
  await click("Withdraw");
  assert.deepEqual(sent, [{ id: run().settled[0].id, dismiss: true }]);
  await see(page, "Withdrawn");
  assert.doesNotMatch(await everything(), /lead|undecided|fraud|high/);
});

test("a request as a server sends it to its owner needs no actor", async (t) => {
  const { page, run, text } = await desk(t);
  const { id, kind, status, message, tool, callId, args, requestedAt } = run().pending[0];
  const request = { id, kind, status, message, tool, callId, args, requestedAt };
  const show = (changes) =>
    page.evaluate(
      (json) => void show(json),
      JSON.stringify({ requests: [{ ...request, ...changes }] }),
    );
  await show({});
  assert.deepEqual(await buttonsOf(page), ["Withdraw"]);
  for (const kind of ["unknown_outcome", "tool_input", "external_tool"]) {
    await show({ id: kind, kind });
    assert.match(await text(), /Others are deciding/);
    assert.equal(await page.locator("askance-form").locator("button, input, textarea").count(), 0);
  }
  await show({ status: "answered", note: "Too old" });
  assert.match(await text(), /Decided by the approvers.*Too old/s);
});

test("with allowSelf, a requester may vote or withdraw", async (t) => {
  const rule = { approvers: { people: ["customer"] }, quorum: 1, allowSelf: true };
  const { page, click, lookAs, ran } = await desk(t, { rule });
  await lookAs("customer");
  assert.deepEqual(await buttonsOf(page), ["Approve", "Reject", "Withdraw"]);
  await click("Approve");
  assert.equal(ran.length, 1);
});

test("an unknown outcome has the same panel, and a retry counts votes", async (t) => {
  const execute = () => {
    throw new UnknownOutcome("No reply.");
  };
  const { page, click, lookAs, vote, text, sent } = await desk(t, { refund: { execute } });
  await vote(yes, "lead-1");
  await vote(yes, "lead-2");
  await lookAs("lead-1");
  assert.deepEqual(await buttonsOf(page), ["Submit"]);
  await page.getByRole("radio", { name: "Try again" }).check();
  await textbox(page, "Private note").fill("Not in the ledger");
  await click("Submit");
  assert.equal(sent[0].privateNote, "Not in the ledger");
  assert.match(await text(), /Asked by\s+customer.*You have voted to try again.*1 of 2/s);
  await lookAs("customer");
  assert.deepEqual(await buttonsOf(page), []);
});

for (const [colorScheme, width] of [
  ["light", 320],
  ["dark", 1280],
]) {
  test(`earlier reviews and hostile notes stay text, and fit: ${width} px`, async (t) => {
    const model = ({ messages }) => ({
      toolCalls: [{ name: "refund", arguments: { amount: messages.length > 1 ? 499 : 500 } }],
    });
    const screen = { colorScheme, viewport: { width, height: 800 } };
    const { page, lookAs, vote, text } = await desk(t, { screen, config: { model } });
    await vote(no, "lead-1");
    await vote(yes, "lead-1", { note: hostile("note"), privateNote: hostile("private") });
    await lookAs("lead-2");
    const shown = await text();
    assert.match(shown, /499.*Earlier reviews\s+Rejected.*500/s);
    for (const mark of ["note", "private"]) assert.ok(shown.includes(hostile(mark)), mark);
    await assertAccessible(page);
    await assertFitsWidth(page);
  });
}

test("a standing approval says what it would cover", async (t) => {
  const allowRemember = ({ amount }) => `${amount} EUR`;
  const pay = { name: "pay", input, requiresConfirmation: true, allowRemember, execute: () => "" };
  const { page, click } = await pause(t, [["pay", { amount: 5 }]], { tools: [tool(pay)] });
  assert.equal(await descriptionOf(page.getByRole("checkbox")), "Only for: 5 EUR");
  await page.getByRole("checkbox").check();
  await click("Approve");
  await see(page.locator("[part~=settled]"), "Only for: 5 EUR");
});
