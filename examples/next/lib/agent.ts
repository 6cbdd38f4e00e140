// An agent that may refund an order, once the visitor approves.
import { DatabaseSync } from "node:sqlite";
import { type Model, openaiResponses, tool } from "askance";
import { createHandler } from "askance/http";
import { sqliteStore } from "askance/sqlite";
import { visitorOf } from "./visitor";

const refund = tool<{ order: string }>({
  name: "refund",
  description: "Refund an order in full.",
  input: { type: "object", properties: { order: { type: "string" } }, required: ["order"] },
  requiresConfirmation: ({ order }) => ({ message: `Refund order ${order}?` }),
  // Call your payment service here, and give it `idempotencyKey` from the second argument.
  execute: ({ order }) => `Refunded order ${order}.`,
});

/** Answers while no model is set. */
const standIn: Model = ({ messages }) => {
  const last = messages.at(-1);
  if (last?.role === "tool") {
    return { text: last.outcome === "ok" ? String(last.content) : "Nothing was refunded." };
  }
  const [order] = /\d+/.exec(String(last?.content)) ?? [];
  if (!order) return { text: "What is the order's number?" };
  return { toolCalls: [{ name: "refund", arguments: { order } }] };
};

/** Called at the first request, so that `next build` opens no database. */
function configure() {
  const { MODEL: model, OPENAI_API_KEY: apiKey, DATABASE_FILE = "runs.db" } = process.env;
  return {
    model: model ? openaiResponses({ model, apiKey }) : standIn,
    instructions: "You handle refunds. Ask for what you need to know.",
    tools: [refund],
    // A serverless host keeps no files. There, use `postgresStore` from "askance/postgres".
    store: sqliteStore(new DatabaseSync(DATABASE_FILE)),
  };
}

export const handler = createHandler(configure, {
  basePath: "/api/agent",
  authenticate(request) {
    const owner = visitorOf(request);
    return owner ? { owner } : undefined;
  },
});
