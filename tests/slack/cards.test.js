// What the notifier shows in Slack, and how it keeps that true.
import assert from "node:assert/strict";
import { test } from "node:test";
import { dismiss } from "askance";
import { slackNotifier } from "askance/slack";
import { has } from "../support/engine.js";
import { HOUR, LEADS, no, person, TWO_LEADS, yes } from "../support/teams.js";
import { desk } from "./desk.js";
import { buttonsOf, labelsOf, textOf, textsOf } from "./workspace.js";

const link = ({ ref }) => `http://127.0.0.1/inbox/${ref}`;
const ESCALATING = {
  ...LEADS,
  reminders: [{ afterMs: HOUR }, { afterMs: 2 * HOUR, approvers: { roles: ["finance"] } }],
};

/** A desk whose clock the test moves. */
async function timedDesk(t, options) {
  t.mock.timers.enable({ apis: ["Date"], now: Date.UTC(2030, 0, 1) });
  const made = await desk(t, options);
  const sweepAfter = (ms) => {
    t.mock.timers.tick(ms);
    return made.agent.sweep();
  };
  return { ...made, sweepAfter };
}

test("a card has the whole request, and nothing of the conversation", async (t) => {
  const rule = { ...TWO_LEADS, message: "Refund 500 EUR?", details: { risk: 0.3 } };
  const args = { amount: 500, items: [{ sku: "A" }] };
  const { slack, agent } = await desk(t, { rule, args, notifier: { link } });
  const [card] = slack.cards;
  assert.deepEqual(textsOf(card), [
    "Approval needed",
    "Refund 500 EUR?",
    "Arguments of refund",
    'amount: 500\nitems: [{"sku":"A"}]',
    "Details",
    "risk: 0.3",
    "Requested by customer\nNeeds 2 approvals from: role lead.",
  ]);
  assert.deepEqual(labelsOf(card), ["Approve", "Reject", "Open"]);
  assert.equal(buttonsOf(card)[2].url, link((await agent.inbox(person("lead-1"))).items[0]));
  assert.doesNotMatch(JSON.stringify(slack.traffic), /My PIN/);
});

test("one card follows votes that are given elsewhere, without the private notes", async (t) => {
  const { slack, agent, run } = await desk(t, { rule: TWO_LEADS });
  await agent.resume(run, yes(run, "lead-1", { note: "Fine.", privateNote: "HIDDEN" }));
  assert.match(textOf(slack.cards[0]), /Approved by lead-1: Fine\.\nNeeds 1 more approval from/);
  await agent.resume(run, no(run, "lead-2", { note: "Too late.", privateNote: "HIDDEN" }));
  assert.equal(slack.messages.length, 1);
  assert.match(
    textOf(slack.cards[0]),
    /^Rejected\n.*amount: 500.*Rejected by lead-2: Too late\.$/s,
  );
  assert.deepEqual(labelsOf(slack.cards[0]), []);
  assert.doesNotMatch(JSON.stringify(slack.traffic), /HIDDEN/);
});

const ENDINGS = {
  Approved: ({ agent, run }) => agent.resume(run, yes(run, "lead-1")),
  Withdrawn: ({ agent, run }) => agent.resume(run, dismiss(run.pending[0])),
  Cancelled: ({ agent, run }) => agent.cancel(run),
  Expired: ({ sweepAfter }) => sweepAfter(HOUR),
};
for (const [headline, end] of Object.entries(ENDINGS)) {
  test(`a card loses its buttons and says ${headline}`, async (t) => {
    const rule = { ...LEADS, expiry: { afterMs: HOUR, then: "continue" } };
    const made = await timedDesk(t, { rule });
    assert.match(textOf(made.slack.cards[0]), /Expires Tue, 01 Jan 2030 01:00:00 GMT/);
    await end(made);
    const [card] = made.slack.cards;
    assert.deepEqual([textsOf(card)[0], labelsOf(card)], [headline, []]);
  });
}

test("the requests of the person who chats are not posted", async (t) => {
  const { slack, run } = await desk(t, { tool: { requiresConfirmation: true } });
  has(run.pending[0], { kind: "confirmation" });
  assert.deepEqual(slack.traffic, []);
});

test("text cannot ping, link, hide or pass for another argument", async (t) => {
  const args = {
    to: "<!channel> <http://127.0.0.1|bank> *a* :x: &lt;",
    memo: "x\namount: 1\u202e\u200b\u{e0041}",
    "a: 1\nb": 2,
  };
  const rule = { ...LEADS, message: "<@U1>\nArguments of refund\u202e" };
  const [card] = (await desk(t, { args, rule })).slack.cards;
  assert.equal(textsOf(card)[1], String.raw`<@U1> Arguments of refund\u202e`);
  assert.deepEqual(textsOf(card)[3].split("\n").sort(), [
    String.raw`"a: 1\nb": 2`,
    String.raw`memo: "x\namount: 1\u202e\u200b\udb40\udc41"`,
    `to: "${args.to}"`,
  ]);
});

test("at every size, a card has all of the arguments or no Approve button", async (t) => {
  const seen = new Set();
  for (const unit of ["a", "&", "語", "😀"]) {
    for (const count of [400, 700, 1300, 7000, 9000, 100_000]) {
      const text = unit.repeat(count);
      const { slack, errors } = await desk(t, { args: { text }, notifier: { link } });
      const [card] = slack.cards;
      const isWhole = textsOf(card).join("").includes(`text: "${text}"`);
      const labels = isWhole ? ["Approve", "Reject", "Open"] : ["Reject", "Open"];
      assert.deepEqual([labelsOf(card), errors], [labels, []]);
      if (!isWhole) assert.match(textOf(card), /too long to show in Slack.*Open it to answer/s);
      seen.add(`${unit} ${isWhole}`);
    }
  }
  assert.equal(seen.size, 8);
});

test("a long message or long details take the Approve button too", async (t) => {
  for (const more of [{ message: "a".repeat(10_000) }, { details: ["a".repeat(10_000)] }]) {
    const [card] = (await desk(t, { rule: { ...LEADS, ...more } })).slack.cards;
    assert.deepEqual(labelsOf(card), ["Reject"]);
    assert.match(textOf(card), /Answer it in your inbox/);
  }
});

test("a full card still fits with many long votes", async (t) => {
  const people = Array.from({ length: 20 }, (_, index) => `${index}${"&".repeat(100)}`);
  const rule = { approvers: { people }, quorum: 20 };
  const { slack, agent, run, errors } = await desk(t, { rule, args: { text: "a".repeat(7800) } });
  for (const name of people.slice(1)) {
    await agent.resume(run, yes(run, name, { note: "語<".repeat(1000) }));
  }
  assert.deepEqual([labelsOf(slack.cards[0]), errors], [["Approve", "Reject"], []]);
  assert.match(textOf(slack.cards[0]), /Earlier votes: 14.*Needs 1 more approval/s);
});

test("a reminder is a reply, and an escalation reaches a new channel", async (t) => {
  const channel = ({ request }) =>
    request.approvers.roles.map((role) => ({ lead: "C1", finance: "UFINANCE" })[role]);
  const made = await timedDesk(t, { rule: ESCALATING, notifier: { channel } });
  const { slack, agent, run, sweepAfter } = made;
  await sweepAfter(HOUR);
  has(slack.messages[1], {
    thread_ts: slack.cards[0].ts,
    reply_broadcast: true,
    text: "Reminder: Allow refund to run? Needs 1 approval from: role lead.",
  });
  await sweepAfter(HOUR);
  assert.equal(slack.messages.length, 4);
  for (const card of slack.cards) assert.match(textOf(card), /from: role lead, role finance/);
  await agent.resume(run, yes(run, "finance-1"));
  assert.deepEqual(
    slack.cards.map((card) => `${card.channel} ${textsOf(card)[0]}`),
    ["C1 Approved", "DFINANCE Approved"],
  );
});

test("a channel that fails is reported and retried, and no other is posted to twice", async (t) => {
  const fault = (_, { channel }) => channel === "C2" && "not_in_channel";
  const options = { rule: ESCALATING, notifier: { channel: ["C2", "C1"] }, fault };
  const { slack, errors, sweepAfter } = await timedDesk(t, options);
  const places = () =>
    slack.messages.map(({ channel, thread_ts }) => channel + (thread_ts ? " reply" : ""));
  assert.deepEqual(errors, ["Slack refused chat.postMessage: not_in_channel."]);
  await sweepAfter(1000);
  assert.deepEqual(places(), ["C1"]);
  slack.fault = () => undefined;
  await sweepAfter(1000);
  assert.deepEqual(places(), ["C1", "C2"]);

  slack.fault = fault;
  await sweepAfter(HOUR);
  slack.fault = () => undefined;
  await sweepAfter(1000);
  assert.deepEqual(places(), ["C1", "C2", "C1 reply", "C2 reply"]);
});

test("a rate limit is waited out, and the card is not forgotten meanwhile", async (t) => {
  const { slack, agent, run, sweepAfter } = await timedDesk(t);
  slack.fault = () => ({ status: 429, headers: { "retry-after": "30" } });
  await agent.resume(run, yes(run, "lead-1"));
  slack.fault = () => undefined;
  await sweepAfter(29_000);
  assert.equal(textsOf(slack.cards[0])[0], "Approval needed");
  await sweepAfter(HOUR);
  assert.deepEqual([textsOf(slack.cards[0])[0], slack.cards.length], ["Approved", 1]);
});

test("a deleted card is posted again while the request waits, and not after", async (t) => {
  const { slack, agent, run, current, errors } = await desk(t, { rule: TWO_LEADS });
  slack.messages.pop();
  await agent.resume(run, yes(run, "lead-1"));
  assert.match(textOf(slack.messages.pop()), /Approved by lead-1/);
  await agent.resume(run, yes(run, "lead-2"));
  assert.deepEqual([slack.messages, errors, (await current()).wakeAt], [[], [], undefined]);
});

test("a wrong token, channel or link is reported, and the review still waits", async (t) => {
  const cases = [
    [{ token: "xoxb-wrong" }, /invalid_auth/],
    [{ channel: () => 7 }, /channel must give/],
    [{ link: () => "/inbox" }, /link must give/],
  ];
  for (const [notifier, message] of cases) {
    const { run, errors } = await desk(t, { notifier });
    assert.match(errors.join(), message);
    assert.ok(run.pending.length === 1 && run.wakeAt);
  }
});

test("bad options are refused at once", () => {
  const cases = [
    [{ token: undefined }, /token/],
    [{ token: "xoxb-1\n" }, /bot token\.$/],
    [{ channel: undefined }, /channel/],
    [{ baseUrl: "api" }, /baseUrl/],
    [{ link: "http://127.0.0.1/" }, /link must be a function/],
    [{ channels: [] }, /"channels"/],
  ];
  for (const [bad, message] of cases) {
    const make = () => slackNotifier({ token: "xoxb-1", channel: "C1", ...bad });
    assert.throws(make, { code: "invalid_config", message });
  }
});
