// One gated tool and a model that answers at once: on Durable Objects, on D1, or in memory.
import { tool } from "askance";
import { createDurableHandler, d1Store } from "askance/cloudflare";
import { createHandler } from "askance/http";

/** The run of each execution. Locally, the Worker and its objects share one isolate. @type {string[]} */
const executions = [];

/** @type {import("askance").AgentConfig} */
const config = {
  model: ({ messages }) =>
    messages.at(-1)?.role === "tool"
      ? { text: "Refunded." }
      : { toolCalls: [{ name: "refund", arguments: { order: "7" } }] },
  tools: [
    tool({
      name: "refund",
      description: "Refund an order.",
      input: { type: "object", properties: { order: { type: "string" } }, required: ["order"] },
      requiresConfirmation: true,
      execute: (_, { runId }) => executions.push(runId),
    }),
  ],
};

/** @typedef {{ RUNS?: unknown, DB?: import("askance/cloudflare").D1Binding }} Env */

const options = { authenticate: () => ({ owner: "bench" }) };
const durable = createDurableHandler(config, options);
const plain = createHandler(
  (/** @type {Env} */ env) => ({ ...config, store: env.DB && d1Store(env.DB) }),
  options,
);

export const { RunObject } = durable;

export default {
  /** @param {Request} request @param {Env} env @param {import("askance/http").Lifetime} ctx */
  fetch(request, env, ctx) {
    if (request.url.endsWith("/executions")) return Response.json(executions);
    return env.RUNS ? durable.fetch(request, env) : plain(request, env, ctx);
  },
};
