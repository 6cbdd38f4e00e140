// The route for clicks: who gets in, what is saved, and what each person is told.
import assert from "node:assert/strict";
import { test } from "node:test";
import { isValidSlackRequest } from "@slack/bolt/dist/receivers/verify-request.js";
import { memoryStore, needsInput, UnknownOutcome } from "askance";
import { createSlackHandler } from "askance/slack";
import { deferred, has } from "../support/engine.js";
import { TWO_LEADS, voters, yes } from "../support/teams.js";
import { desk, identify } from "./desk.js";
import { formOf, labelsOf, SIGNING_SECRET, signatureOf, textOf, textsOf } from "./workspace.js";

test("two people make a quorum, and one who clicks twice counts once", async (t) => {
  const { slack, current, executions } = await desk(t, { rule: TWO_LEADS });
  for (const user of ["U1", "U1"]) has(await slack.click(user, "Approve"), { status: 200 });
  assert.deepEqual([voters((await current()).pending[0]), executions], [["+lead-1"], []]);
  await slack.click("U2", "Approve");
  has(await current(), { status: "completed", text: "Paid." });
  assert.deepEqual(
    executions.map(({ context }) => context),
    [{ owner: "customer" }],
  );
  assert.match(textOf(slack.cards[0]), /^Approved.*by lead-1\nApproved by lead-2$/s);
  assert.deepEqual(slack.ephemeral, []);
});

test("a click is saved and acknowledged while the tool still runs", async (t) => {
  const paying = deferred();
  const { slack, post, idle, current } = await desk(t, { tool: { execute: () => paying.promise } });
  slack.deliver = post;
  const response = await slack.click("U1", "Approve");
  assert.deepEqual([response.status, await response.text()], [200, ""]);
  assert.deepEqual(voters((await current()).settled[0]), ["+lead-1"]);
  paying.resolve("Paid.");
  await idle();
  has(await current(), { text: "Paid." });
});

test("nor does the acknowledgement wait for the card's update", async (t) => {
  const updating = deferred();
  const link = ({ request }) => (request.votes.length > 0 ? updating.promise : undefined);
  const { slack, post, idle } = await desk(t, { rule: TWO_LEADS, notifier: { link } });
  slack.deliver = post;
  has(await slack.click("U1", "Approve"), { status: 200 });
  updating.resolve();
  await idle();
  assert.match(textOf(slack.cards[0]), /Approved by lead-1/);
});

test("rejecting asks for both notes, and the model reads only one", async (t) => {
  const { slack, current, executions } = await desk(t);
  await slack.click("U1", "Reject");
  has(await current(), { status: "awaiting_input" });
  const typed = { Note: "Worn & used <3", "Private note": "Third time." };
  assert.equal(await slack.submit("U1", typed), undefined);
  const { settled, text } = await current();
  has(settled[0], { answeredBy: "lead-1", note: typed.Note, privateNote: "Third time." });
  assert.match(text, /Worn & used <3/);
  assert.doesNotMatch(text + textOf(slack.cards[0]), /Third time/);
  assert.deepEqual([textsOf(slack.cards[0])[0], executions], ["Rejected", []]);
});

test("only the person who clicked is told of a refusal, and nothing changes", async (t) => {
  const authorize = ({ answer }) => answer.answeredBy !== "lead-2";
  const { slack, run, current, errors } = await desk(t, { agent: { authorize } });
  const cases = [
    ["USTRANGER", "Approve", /not linked/],
    ["UFINANCE", "Approve", /cannot answer/],
    ["UFINANCE", "Reject", /cannot answer/],
    ["UCUSTOMER", "Approve", /asked for it yourself/],
    ["U2", "Approve", /not allowed/],
  ];
  for (const [user, label, text] of cases) {
    has(await slack.click(user, label), { status: 200 });
    has(slack.ephemeral.pop(), { user, text });
  }
  assert.deepEqual([await current(), slack.views, errors], [run, [], []]);
});

test("identify gets the user's own workspace, in a shared channel too", async (t) => {
  const { slack, executions } = await desk(t);
  const payload = slack.clickPayload("U1", "Approve");
  await slack.send({ ...payload, user: { ...payload.user, team_id: "TGUEST" } });
  has(slack.ephemeral.pop(), { text: /not linked/ });
  await slack.send({ ...payload, team: null });
  assert.equal(executions.length, 1);
});

test("a stale card or dialog says that it is too late, or that the run is gone", async (t) => {
  const { slack, agent, run, executions } = await desk(t);
  const [stale] = slack.cards;
  await slack.click("U2", "Reject");
  await agent.resume(run, yes(run, "lead-1"));
  assert.match(textOf((await slack.submit("U2")).view), /already been decided/);
  for (const label of ["Approve", "Reject"]) {
    await slack.click("U2", label, stale);
    has(slack.ephemeral.pop(), { text: /already been decided/ });
  }
  await agent.delete(run);
  await slack.click("U2", "Approve", stale);
  has(slack.ephemeral.pop(), { text: /deleted/ });
  assert.equal(executions.length, 1);
});

test("a failure is reported, its cause is not shown, and a typed note is kept", async (t) => {
  let isDown = false;
  const route = {
    identify: (user) => (isDown ? Promise.reject(new Error("LDAP is down")) : identify(user)),
  };
  const { slack, current, errors } = await desk(t, { route });
  await slack.click("U1", "Reject");
  isDown = true;
  await slack.click("U1", "Approve");
  has(slack.ephemeral.pop(), { text: /Try again/ });
  has((await slack.submit("U1", { Note: "No." })).errors, { note: /Try again/ });
  assert.deepEqual(errors, ["LDAP is down", "LDAP is down"]);
  assert.doesNotMatch(JSON.stringify(slack.traffic), /LDAP/);
  isDown = false;
  await slack.submit("U1", { Note: "No." });
  has((await current()).settled[0], { note: "No." });
});

test("a vote that the store did not take is not passed off as taken", async (t) => {
  const [inner, outage] = [memoryStore(), { isOn: false }];
  const save = (...args) => (outage.isOn ? Promise.reject(new Error("full")) : inner.save(...args));
  const { slack, run, current, errors } = await desk(t, { agent: { store: { ...inner, save } } });
  outage.isOn = true;
  await slack.click("U1", "Approve");
  has(slack.ephemeral.pop(), { text: /may not have been saved/ });
  assert.deepEqual([await current(), errors.length], [run, 1]);
});

test("a dialog that Slack will not open is explained", async (t) => {
  const { slack, errors } = await desk(t);
  slack.fault = () => "expired_trigger_id";
  await slack.click("U1", "Reject");
  has(slack.ephemeral.pop(), { text: /Try again/ });
  assert.deepEqual(errors, ["Slack refused views.open: expired_trigger_id."]);
});

test("an unknown outcome is retried by a quorum, or settled by one person", async (t) => {
  let starts = 0;
  const execute = () => Promise.reject(new UnknownOutcome(`Timeout ${++starts}.`));
  const { slack, current } = await desk(t, { rule: TWO_LEADS, tool: { execute } });
  for (const user of ["U1", "U2"]) await slack.click(user, "Approve");
  assert.deepEqual(labelsOf(slack.cards[1]), ["It succeeded", "It failed", "Run it again"]);
  await slack.click("U1", "Run it again");
  assert.match(textOf(slack.cards[1]), /Timeout 1.*Running it again needs 1 more approval/s);
  await slack.click("U2", "Run it again");
  assert.deepEqual([starts, textsOf(slack.cards[1])[0]], [2, "Retry approved"]);
  await slack.click("U1", "It succeeded");
  await slack.submit("U1", { Note: "The bank has it." });
  has(await current(), { text: /confirmed that this call succeeded/ });
  assert.match(textOf(slack.cards[2]), /^It succeeded.*Answered by lead-1: The bank has it\.$/s);
});

for (const [label, typed, outcome] of [
  ["Give the result", { Result: "Wire 7" }, "ok"],
  ["Report a failure", { "What went wrong": "Wire 7" }, "error"],
]) {
  test(`an external tool: ${label}`, async (t) => {
    const { slack, current } = await desk(t, { tool: { execute: undefined } });
    await slack.click("U1", "Approve");
    await slack.click("U2", label);
    await slack.submit("U2", typed);
    has((await current()).messages.at(-2), { outcome, content: /Wire 7/ });
  });
}

const asking = (schema) => ({
  execute: (_, { resumed }) => resumed?.input ?? needsInput({ message: "Which account?", schema }),
});

test("a tool's question is answered in a dialog, which shows what is wrong", async (t) => {
  const { slack, current } = await desk(t, { tool: asking({ type: "string", minLength: 4 }) });
  await slack.click("U1", "Approve");
  await slack.click("U1", "Answer");
  assert.equal(textOf(slack.views[0]), "Which account?");
  has((await slack.submit("U1", { Answer: "DE" })).errors, { text: /refused: .*4/ });
  await slack.submit("U1", { Answer: "DE12" });
  has(await current(), { text: "DE12" });
});

test("a question that needs a form has only its link, whose click changes nothing", async (t) => {
  const notifier = { link: () => "http://127.0.0.1/inbox" };
  const { slack, current } = await desk(t, { tool: asking({ type: "object" }), notifier });
  await slack.click("U1", "Approve");
  assert.deepEqual(labelsOf(slack.cards[1]), ["Open"]);
  const before = await current();
  has(await slack.click("U1", "Open"), { status: 200 });
  assert.deepEqual([await current(), slack.ephemeral], [before, []]);
});

test("what Slack's verifier refuses is refused, and so is a time in the future", async (t) => {
  const { slack, run, current } = await desk(t);
  const body = formOf(slack.clickPayload("U1", "Approve"));
  const good = signatureOf(body);
  const signature = good["x-slack-signature"];
  const refused = [
    {},
    signatureOf(body, { secret: "another" }),
    signatureOf(`${body} `),
    signatureOf(body, { at: Date.now() - 302_000 }),
    { ...good, "x-slack-request-timestamp": good["x-slack-request-timestamp"] + 1 },
    { ...good, "x-slack-signature": signature.replace("v0", "v1") },
    { ...good, "x-slack-signature": signature.slice(0, -2) },
  ];
  for (const headers of refused) {
    assert.equal(isValidSlackRequest({ signingSecret: SIGNING_SECRET, body, headers }), false);
  }
  for (const headers of [...refused, signatureOf(body, { at: Date.now() + 600_000 })]) {
    has(await slack.deliver({ method: "POST", headers, body }), { status: 401 });
  }
  assert.deepEqual([await current(), slack.ephemeral], [run, []]);
  await slack.deliver({ method: "POST", headers: good, body });
  has(await current(), { text: "Paid." });
});

test("other requests get a plain answer, and change nothing", async (t) => {
  const { slack, run, current, errors } = await desk(t);
  const signed = (body) => slack.deliver({ method: "POST", headers: signatureOf(body), body });
  has(await slack.deliver({ method: "GET" }), { status: 405 });
  has(await signed("a".repeat(2 ** 20 + 1)), { status: 413 });
  has(await signed("payload=%7B"), { status: 400 });
  for (const payload of [null, { type: "shortcut" }, { type: "block_actions", actions: [] }]) {
    has(await signed(formOf(payload)), { status: 200 });
  }
  const payload = slack.clickPayload("U1", "Approve");
  await slack.send({ ...payload, actions: [{ ...payload.actions[0], value: "nonsense" }] });
  has(slack.ephemeral.pop(), { text: /cannot answer/ });
  assert.deepEqual([await current(), errors], [run, []]);
});

test("bad options are refused at once", async (t) => {
  const { handler, agent } = await desk(t);
  const good = { token: "xoxb-1", signingSecret: "secret", identify };
  const cases = [
    [handler, { signingSecret: "" }, /signingSecret/],
    [handler, { identify: undefined }, /identify/],
    [handler, { token: undefined }, /token/],
    [agent, {}, /createHandler/],
  ];
  for (const [given, bad, message] of cases) {
    const make = () => createSlackHandler(given, { ...good, ...bad });
    assert.throws(make, { code: "invalid_config", message });
  }
});
