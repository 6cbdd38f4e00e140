// The one place where the page's agent is made.
import {
  type Agent,
  anthropic,
  createAgent,
  indexedDbStore,
  type Model,
  openaiChat,
  openaiResponses,
} from "askance";
import { type Client, connect } from "askance/client";
import { demoModel } from "./demo/model.js";
import { tools } from "./demo/tools.js";
import type { Settings } from "./state/settings.js";

/** All that the page asks of an agent. A server gives no snapshots, and does its own sweeping. */
export type ChatAgent = Omit<Client, "inbox" | "inboxItem" | "answerInbox"> &
  Partial<Pick<Agent, "snapshot" | "restore" | "sweep">>;

const INSTRUCTIONS = `You are the assistant of a small office. Use your tools to get things done.
Tools that need approval ask for it themselves, so do not ask first. Reply briefly, in Markdown.`;

const store = indexedDbStore();

function modelOf({ provider, baseUrl, model, apiKey }: Settings): Model {
  if (provider === "scripted") return demoModel;
  // The key lives in this closure, and a run holds no closures.
  const options = { model, baseUrl: baseUrl || undefined, apiKey: apiKey || undefined };
  if (provider === "anthropic") return anthropic(options);
  // With no address it is OpenAI itself, whose newer models take tools only through Responses.
  return provider === "responses" || !baseUrl ? openaiResponses(options) : openaiChat(options);
}

export function agentFor(settings: Settings): ChatAgent {
  const { provider, baseUrl, apiKey } = settings;
  return provider === "server"
    ? connect(baseUrl, {
        headers: new Headers(apiKey ? { authorization: `Bearer ${apiKey}` } : {}),
      })
    : createAgent({ model: modelOf(settings), instructions: INSTRUCTIONS, tools, store });
}
