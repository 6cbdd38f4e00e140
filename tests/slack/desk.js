// A handler that is connected to a workspace, and a run that waits for its approvers.
import { createAgent, memoryStore, tool } from "askance";
import { createHandler } from "askance/http";
import { createSlackHandler, slackNotifier } from "askance/slack";
import { scriptedModel } from "askance/testing";
import { calls } from "../support/engine.js";
import { LEADS, person } from "../support/teams.js";
import { SIGNING_SECRET, Workspace } from "./workspace.js";

export const PEOPLE = {
  U1: person("lead-1"),
  U2: person("lead-2"),
  UFINANCE: person("finance-1"),
  UCUSTOMER: { actor: "customer", roles: ["lead"] },
};

export const identify = ({ userId, teamId }) => teamId === "T1" && PEOPLE[userId];

export async function desk(t, options = {}) {
  const { rule = LEADS, args = { amount: 500 }, owner = "customer", fault } = options;
  const slack = await Workspace.open(t);
  if (fault) slack.fault = fault;
  const [errors, executions, background] = [[], [], []];
  const onError = (error) => errors.push(error.message);
  const execute = (_, ctx) => executions.push(ctx) && "Paid.";
  const refund = { name: "refund", input: { type: "object" }, requiresReview: rule, execute };
  const config = {
    name: "refunds",
    store: memoryStore(),
    model: scriptedModel([calls(["refund", args]), ({ messages }) => messages.at(-1).content]),
    tools: [tool({ ...refund, ...options.tool })],
    notify: slackNotifier({ ...slack.api, channel: "C1", onError, ...options.notifier }),
    ...options.agent,
  };
  const handler = createHandler(config, { authenticate: () => undefined, onError });
  const settings = { ...slack.api, signingSecret: SIGNING_SECRET, identify, onError };
  const route = createSlackHandler(handler, { ...settings, ...options.route });

  /** Gives the response as soon as there is one. */
  const post = (init) =>
    route(new Request("http://127.0.0.1/slack", init), undefined, {
      waitUntil: (work) => background.push(work),
    });
  const idle = async () => {
    while (background.length > 0) await background.shift();
  };
  slack.deliver = (init) => post(init).finally(idle);

  const agent = createAgent({ ...config, owner });
  const run = await agent.run("My PIN is 4711.");
  const current = () => agent.get(run);
  return { slack, agent, handler, run, current, errors, executions, post, idle };
}
