// Both notifiers and the route for clicks, on Durable Objects, with every secret from `env`.
import { tool } from "askance";
import { createDurableHandler } from "askance/cloudflare";
import { createSlackHandler, slackNotifier } from "askance/slack";
import { scriptedModel } from "askance/testing";
import { webhookNotifier } from "askance/webhooks";

const requiresReview = { approvers: { roles: ["lead"] } };

const handler = createDurableHandler(
  (env) => ({
    name: "refunds",
    model: scriptedModel([{ toolCalls: [{ name: "refund" }] }, "Refunded."]),
    tools: [tool({ name: "refund", requiresReview, execute: () => "Paid." })],
    notify: [slackNotifier({ ...env.SLACK, channel: "C1" }), webhookNotifier(env.WEBHOOK)],
  }),
  { authenticate: () => ({ owner: "customer" }) },
);

const slack = createSlackHandler(handler, (env) => ({
  ...env.SLACK,
  signingSecret: env.SIGNING_SECRET,
  identify: ({ userId }, { STAFF }) => STAFF[userId],
}));

export const { RunObject } = handler;
export default {
  fetch: (request, env, ctx) =>
    (new URL(request.url).pathname === "/slack" ? slack : handler.fetch)(request, env, ctx),
};
