// Each webhook is read by the official library of Standard Webhooks, on a loopback server.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { approve, createAgent, tool } from "askance";
import { scriptedModel } from "askance/testing";
import { webhookNotifier } from "askance/webhooks";
import { Webhook } from "standardwebhooks";
import { calls, has } from "../support/engine.js";
import { CUSTOMER, HOUR, no, person, refund, TWO_LEADS, yes } from "../support/teams.js";
import { newSecret, receiver } from "./receiver.js";

const START = Date.UTC(2030, 0, 1);

/** An agent whose first run waits for two leads. Its clock is `Date`'s, which the test moves. */
async function desk(t, { answer, options, script, tool: more } = {}) {
  t.mock.timers.enable({ apis: ["Date"], now: START });
  const [secret, errors] = [newSecret(), []];
  const { url, posts } = await receiver(t, answer);
  const requiresReview = { ...TWO_LEADS, reminders: [{ afterMs: HOUR }] };
  const agent = createAgent({
    name: "refunds",
    owner: "shop",
    model: scriptedModel(script ?? [calls(refund()), "Done."]),
    tools: [
      tool({
        name: "refund",
        input: { type: "object" },
        execute: () => "Paid.",
        ...(more ?? { requiresReview }),
      }),
    ],
    notify: webhookNotifier({ url, secret, onError: (error) => errors.push(error), ...options }),
  });
  const run = await agent.run("My PIN is 4711.", { ...CUSTOMER, metadata: { pin: "4711" } });
  const sweepAfter = (ms) => {
    t.mock.timers.tick(ms);
    return agent.sweep();
  };
  const verified = (post, key = secret) => new Webhook(key).verify(post.body, post.headers);
  return { agent, run, posts, errors, sweepAfter, verified };
}

test("each notice is signed, and carries the request and no transcript", async (t) => {
  const { agent, run, posts, sweepAfter, verified } = await desk(t);
  const [item] = (await agent.inbox(person("lead-1"))).items;
  assert.deepEqual(verified(posts[0]), {
    type: "request.opened",
    timestamp: "2030-01-01T00:00:00.000Z",
    data: { ...item, name: "refunds" },
  });

  await sweepAfter(HOUR + 60_000);
  await agent.resume(run, yes(run, "lead-1"));
  await agent.resume(run, no(run, "lead-2", { note: "Nein, größer als 5 € 🙂" }));
  const events = posts.slice(1).map((post) => verified(post));
  assert.deepEqual(
    events.map(({ type, timestamp }) => `${type} ${timestamp.slice(11, 16)}`),
    ["request.reminder 01:00", "request.voted 01:01", "request.settled 01:01"],
  );
  has(events[2].data.request, { status: "answered", note: "Nein, größer als 5 € 🙂" });
  assert.equal(new Set(posts.map(({ headers }) => headers["webhook-id"])).size, 4);
  assert.doesNotMatch(posts.map(({ body }) => body).join(), /"4711"|My PIN/);
  assert.throws(() => verified(posts[3], newSecret()), /No matching signature/);
});

test("the requests of the person who chats are sent too", async (t) => {
  const { agent, run, posts, verified } = await desk(t, { tool: { requiresConfirmation: true } });
  await agent.resume(run, approve(run.pending[0]));
  assert.deepEqual(
    posts.map((post) => verified(post)).map(({ type, data }) => [type, data.request.kind]),
    [
      ["request.opened", "confirmation"],
      ["request.settled", "confirmation"],
    ],
  );
});

test("the webhook's id is the notice's", async (t) => {
  const { url, posts } = await receiver(t);
  const [send, ids] = [webhookNotifier({ url, secret: newSecret() }), []];
  await createAgent({
    model: scriptedModel([calls("deploy")]),
    tools: [tool({ name: "deploy" })],
    notify: (request, run, notice) => ids.push(notice.id) && send(request, run, notice),
  }).run("Go.");
  assert.deepEqual(ids, [posts[0].headers["webhook-id"]]);
  assert.match(ids[0], /^\w+$/);
});

test("a retry has the same id and body, and a signature of its own time", async (t) => {
  const answer = (response, earlier) => response.writeHead(earlier ? 204 : 500).end();
  const { posts, errors, sweepAfter, verified } = await desk(t, { answer });
  await sweepAfter(HOUR / 2);
  await sweepAfter(1000);
  assert.equal(posts.length, 2);
  assert.equal(posts[1].body, posts[0].body);
  assert.equal(posts[1].headers["webhook-id"], posts[0].headers["webhook-id"]);
  has(verified(posts[1]), { type: "request.opened" });
  assert.throws(() => verified(posts[0]), /too old/);
  assert.match(errors.join(), /^Error: http:\/\/127\.0\.0\.1:\d+ answered 500\.$/);
});

test("with two secrets, a receiver that has either can verify", async (t) => {
  const secrets = [newSecret(24), newSecret(64)];
  const { posts, verified } = await desk(t, { options: { secret: secrets } });
  for (const secret of secrets) has(verified(posts[0], secret), { type: "request.opened" });
});

for (const value of ["120", new Date(START + 120_000).toUTCString()]) {
  test(`nothing is sent before Retry-After: ${value}`, async (t) => {
    const answer = (response, earlier) =>
      response.writeHead(earlier ? 200 : 429, { "retry-after": value }).end();
    const { posts, errors, sweepAfter } = await desk(t, { answer });
    await sweepAfter(119_000);
    assert.equal(posts.length, 1);
    await sweepAfter(1000);
    assert.deepEqual([posts.length, errors.length], [2, 1]);
  });
}

test("after 410 nothing more is sent about that request", async (t) => {
  const answer = (response) => response.writeHead(410).end();
  const { agent, run, posts, errors, sweepAfter } = await desk(t, { answer });
  await agent.resume(run, no(run, "lead-1"));
  await sweepAfter(HOUR);
  assert.deepEqual([posts.length, errors.length], [1, 1]);
  has(await agent.get(run), { status: "completed", wakeAt: undefined });
});

test("a redirect is a failure, and is not followed", async (t) => {
  const elsewhere = await receiver(t);
  const answer = (response) => response.writeHead(307, { location: elsewhere.url }).end();
  const { errors } = await desk(t, { answer });
  assert.deepEqual(elsewhere.posts, []);
  assert.match(errors.join(), /answered 307/);
});

test("a receiver that never answers does not hold the run", async (t) => {
  const { run, errors } = await desk(t, { answer() {}, options: { timeoutMs: 50 } });
  has(run, { status: "awaiting_input", wakeAt: START });
  assert.match(errors.join(), /Cannot reach http:\/\/127\.0\.0\.1:\d+: .*timeout/);
});

test("arguments of 200 kB arrive whole", async (t) => {
  const text = "é".repeat(100_000);
  const { posts, verified } = await desk(t, { script: [calls(["refund", { text }])] });
  assert.equal(verified(posts[0]).data.request.args.text, text);
});

test("bad options are refused at once", () => {
  const good = { url: "http://127.0.0.1/hook", secret: newSecret() };
  const cases = [
    [{ secret: undefined }, /whsec_/],
    [{ secret: randomBytes(32).toString("base64") }, /whsec_/],
    [{ secret: newSecret(23) }, /24 to 64/],
    [{ secret: newSecret(65) }, /24 to 64/],
    [{ secret: `${good.secret}!` }, /Base64/],
    [{ secret: [] }, /at least one/],
    [{ url: "/hook" }, /url/],
    [{ url: "http://ann:hunter2@127.0.0.1/" }, /no password\.$/],
    [{ timeoutMs: 0 }, /timeoutMs/],
    [{ secrets: [] }, /"secrets"/],
  ];
  for (const [bad, message] of cases) {
    assert.throws(() => webhookNotifier({ ...good, ...bad }), { code: "invalid_config", message });
  }
});
