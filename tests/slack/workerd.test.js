import assert from "node:assert/strict";
import { test } from "node:test";
import { connect } from "askance/client";
import { Webhook } from "standardwebhooks";
import { has, until } from "../support/engine.js";
import { startWorker } from "../support/workerd.js";
import { newSecret, receiver } from "../webhooks/receiver.js";
import { PEOPLE } from "./desk.js";
import { SIGNING_SECRET, textsOf, Workspace } from "./workspace.js";

test("on Durable Objects, a click is refused or taken, and the card and a webhook follow", async (t) => {
  const [slack, { url, posts }, secret] = [await Workspace.open(t), await receiver(t), newSecret()];
  const worker = await startWorker("tests/slack/desk.worker.js", {
    durableObjects: { RUNS: { className: "RunObject", useSQLite: true } },
    bindings: { SLACK: slack.api, WEBHOOK: { url, secret }, SIGNING_SECRET, STAFF: PEOPLE },
  });
  t.after(() => worker.dispose());
  const { origin } = await worker.ready;
  slack.deliver = (init) => fetch(`${origin}/slack`, init);
  const client = connect(origin);
  const run = await client.run("Refund it.");

  await slack.click("UFINANCE", "Approve");
  has(await until(() => slack.ephemeral[0]), { user: "UFINANCE", text: /cannot answer/ });
  await slack.click("U2", "Reject");
  has(await slack.click("U1", "Approve"), { status: 200 });
  await until(async () => (await client.get(run)).text === "Refunded.");
  assert.match(textsOf((await slack.submit("U2")).view)[0], /already been decided/);
  await until(() => textsOf(slack.cards[0])[0] === "Approved" && posts.length === 2);
  assert.deepEqual(
    posts.map(({ body, headers }) => new Webhook(secret).verify(body, headers).type),
    ["request.opened", "request.settled"],
  );
});
