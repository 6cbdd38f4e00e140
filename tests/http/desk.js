// A refund desk behind a handler. It runs in Node and in workerd.
import { needsInput, tool, UnknownOutcome } from "askance";

export const SECRET = "a secret that is only for the tests";
export const YES = { input: { approved: true } };
export const NO = { input: { approved: false } };

/** A token is `owner` or `owner/actor`. The actor `lead_x-1` has the role `lead_x`. */
export function authenticate({ headers }) {
  const [, owner, actor = owner] =
    /^Bearer ([^/]+)(?:\/(.+))?$/.exec(headers.get("authorization")) ?? [];
  return owner && { owner, actor, roles: [actor.replace(/-\d+$/, "")] };
}

export const options = {
  authenticate,
  links: { secret: SECRET },
  context: async ({ owner, actor, request, env }) => ({
    owner,
    actor,
    token: request?.headers.get("authorization"),
    region: env?.REGION,
  }),
};

export const COURIER = {
  type: "object",
  properties: {
    courier: { enum: ["Post", "Bike"] },
    days: { type: "integer", minimum: 1 },
    signed: { type: "boolean" },
    street: { type: "string" },
    tags: { type: "array", items: { type: "string" } },
  },
  required: ["courier", "days"],
};

/** A message of JSON is `[tool, args]` to call, and `args.rule` is that call's review. */
export function desk(tell, more = {}) {
  const reviewed = (name, execute) =>
    tool({
      name,
      input: { type: "object", additionalProperties: true },
      requiresReview: ({ rule }) => rule ?? false,
      execute,
    });
  const tools = [
    reviewed("refund", async (_, { runId, context }) => {
      await tell("execute", { runId, context });
      return "refunded";
    }),
    reviewed("unsure", () => Promise.reject(new UnknownOutcome())),
    reviewed(
      "ship",
      (_, { resumed }) => resumed?.input ?? needsInput({ message: "How?", schema: COURIER }),
    ),
    reviewed("by_hand"),
  ];
  function model({ messages }) {
    const { role, content, outcome } = messages.at(-1);
    if (role === "tool") return { text: `${outcome}: ${content}` };
    if (!content.startsWith("[")) return { text: "No news." };
    const [name, args] = JSON.parse(content);
    return { toolCalls: [{ name, arguments: args }] };
  }
  const told =
    (what) =>
    (request, run, { reason }) =>
      tell(`${what} ${reason}`, { runId: run.id, run, request });
  return { name: "desk", model, tools, notify: [told("mail"), told("chat")], pollMs: 50, ...more };
}

/** The message that asks for a call which this role must approve. */
export const asking = (role, rule = {}, name = "refund", args = {}) =>
  JSON.stringify([name, { ...args, rule: { approvers: { roles: [role] }, ...rule } }]);

/** Calls one of a handler's methods for the host, and gathers what `decisions` gives. */
export async function callHost(handler, env, method, args) {
  const result = handler[method](...args, env);
  if (method !== "decisions") return result;
  const records = [];
  for await (const record of result) records.push(record);
  return records;
}
