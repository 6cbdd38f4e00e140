import assert from "node:assert/strict";
import { createAgent, memoryStore, tool } from "askance";
import { slackNotifier } from "askance/slack";
import { scriptedModel } from "askance/testing";
import { webhookNotifier } from "askance/webhooks";
import { Webhook } from "standardwebhooks";
import { SIGNING_SECRET, TOKEN, textsOf, Workspace } from "../../slack/workspace.js";
import { calls, has, until } from "../../support/engine.js";
import { CUSTOMER, HOUR, LEADS, person } from "../../support/teams.js";
import { newSecret, receiver } from "../../webhooks/receiver.js";
import { runFragment } from "../run.js";

const requiresReview = {
  ...LEADS,
  reminders: [{ afterMs: HOUR, approvers: { roles: ["finance"] } }],
};

const parts = () => ({
  model: scriptedModel([calls("refund"), "Refunded."]),
  tools: [tool({ name: "refund", requiresReview, execute: () => "Paid." })],
  store: memoryStore(),
});

export default {
  "docs/notifications.md": {
    async createSlackHandler(code, t) {
      const slack = await Workspace.open(t);
      const { serve } = await runFragment(code.replaceAll(/\btoken,/g, "...api,"), t, {
        ...parts(),
        api: slack.api,
        signingSecret: SIGNING_SECRET,
        staff: new Map([["T1/U1", person("lead-1")]]),
        authenticate: () => ({ owner: "customer" }),
      });
      const post = (path, init) => serve(new Request(`http://127.0.0.1${path}`, init));
      slack.deliver = (init) => post("/slack", init);
      await post("/v1/runs", { method: "POST", body: '{"input":"Refund it."}' });
      has(await slack.click("U1", "Approve"), { status: 200 });
      await until(() => textsOf(slack.cards[0])[0] === "Approved");
    },

    async C0FINANCE(code, t) {
      const slack = await Workspace.open(t);
      const { notify } = await runFragment(code, t, {
        token: TOKEN,
        slackNotifier: (options) => slackNotifier({ ...options, ...slack.api }),
      });
      let time = 0;
      const agent = createAgent({ name: "refunds", ...parts(), notify, now: () => time });
      await agent.run("Refund it.", CUSTOMER);
      time += HOUR;
      await agent.sweep();
      assert.deepEqual(
        slack.cards.map(({ channel }) => channel),
        ["C0REFUNDS", "C0FINANCE"],
      );
    },

    async webhookNotifier(code, t) {
      const [{ url, posts }, secret] = [await receiver(t), newSecret()];
      const { agent } = await runFragment(code, t, { ...parts(), url, secret });
      await agent.run("Refund it.", CUSTOMER);
      has(new Webhook(secret).verify(posts[0].body, posts[0].headers), { type: "request.opened" });
    },

    async standardwebhooks(code, t) {
      const [tickets, secret] = [[], newSecret()];
      const createTicket = (id, message) => tickets.push([id, message]);
      const { receive } = await runFragment(code, t, { secret, createTicket });
      const { url, posts } = await receiver(t, async (response, _, { headers, body }) => {
        const { status } = await receive(new Request(url, { method: "POST", headers, body }));
        response.writeHead(status).end();
      });
      const notify = webhookNotifier({ url, secret });
      await createAgent({ name: "refunds", ...parts(), notify }).run("Refund it.", CUSTOMER);
      assert.deepEqual(tickets, [[posts[0].headers["webhook-id"], "Allow refund to run?"]]);
    },
  },
};
