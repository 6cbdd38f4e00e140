// A Worker whose agent may refund an order, once a person approves.
import { askUser, type Model, openaiChat, openaiResponses, tool } from "askance";
import { createDurableHandler } from "askance/cloudflare";
import type { Identity } from "askance/http";

interface Env {
  /** A secret: `token=owner` or `token=owner/actor`, with commas between them. */
  readonly TOKENS?: string;
  /** Without a model's name, a stand-in answers. */
  readonly MODEL?: string;
  /** A server of Chat Completions. Without one, the model is OpenAI's. */
  readonly MODEL_URL?: string;
  /** A secret. */
  readonly MODEL_KEY?: string;
}

const refund = tool<{ order: string }>({
  name: "refund",
  description: "Refund an order in full.",
  input: { type: "object", properties: { order: { type: "string" } }, required: ["order"] },
  requiresConfirmation: true,
  // Call your payment service here, and give it `idempotencyKey`.
  execute: ({ order }, { idempotencyKey }) => `Refunded order ${order} (${idempotencyKey}).`,
});

/** Asks which order is meant, refunds it, and says how that went. */
const standIn: Model = ({ messages }) => {
  const last = messages.at(-1);
  const said = typeof last?.content === "string" ? last.content : "";
  if (last?.role === "tool" && (last.name === "refund" || last.outcome !== "ok")) {
    return { text: said };
  }
  const [order] = /\d+/.exec(said) ?? [];
  const call = order
    ? { name: "refund", arguments: { order } }
    : { name: "ask_user", arguments: { question: "What is the order's number?" } };
  return { toolCalls: [call] };
};

const digest = async (text: string) =>
  new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text))).join();

async function authenticate(request: Request, env: Env): Promise<Identity | undefined> {
  const [, given] = /^Bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "") ?? [];
  if (!given) return undefined;
  // Comparing digests keeps the time taken from telling anything about a token.
  const wanted = await digest(given);
  for (const entry of env.TOKENS?.split(",") ?? []) {
    const [, token, owner, actor] = /^(\S+)=([^=/]+)(?:\/(.+))?$/.exec(entry.trim()) ?? [];
    if (token && owner && (await digest(token)) === wanted) return { owner, actor };
  }
  return undefined;
}

function modelOf({ MODEL: model, MODEL_URL: baseUrl, MODEL_KEY: apiKey }: Env): Model {
  if (!model) return standIn;
  return baseUrl ? openaiChat({ model, baseUrl, apiKey }) : openaiResponses({ model, apiKey });
}

const handler = createDurableHandler(
  (env: Env) => ({
    model: modelOf(env),
    instructions: "You handle refunds. Ask for what you need to know.",
    tools: [refund, askUser()],
    expiry: { afterMs: 24 * 60 * 60 * 1000, then: "continue" },
  }),
  // A page needs a token to get anywhere, so any may call.
  { authenticate, cors: { origins: "*" } },
);

export const { RunObject } = handler;
export default { fetch: handler.fetch };
