// The one place where the page's agent is made.
import {
  type Agent,
  AskanceError,
  anthropic,
  createAgent,
  indexedDbStore,
  type Model,
  openaiChat,
  openaiResponses,
} from "askance";
import { type Client, connect } from "askance/client";
import { demoModel } from "./demo/model.js";
import { policy, tools } from "./demo/tools.js";
import { restartable } from "./state/model-calls.js";
import type { Settings } from "./state/settings.js";

/** All that the page asks of an agent. A server gives no snapshots, and does its own sweeping. */
export type ChatAgent = Pick<
  Client,
  | "start"
  | "send"
  | "rewind"
  | "resume"
  | "answer"
  | "stop"
  | "get"
  | "delete"
  | "list"
  | "watch"
  | "events"
> &
  Partial<Pick<Agent, "snapshot" | "restore" | "sweep">>;

/** Reviews need a name. Conversations from before the page had one are still its own. */
export const NAMES = { name: "office", formerNames: [null] };

const INSTRUCTIONS = `You are the assistant of a small office. Use your tools to get things done.
Tools that need approval ask for it themselves, so do not ask first. Reply briefly, in Markdown.`;

const store = indexedDbStore();

/** Whom the page's own agent takes the person for. A server goes by the token. */
export const actorOf = ({ name }: Settings): string => name || "you";

function modelOf({ provider, baseUrl, model, apiKey }: Settings): Model {
  if (provider === "scripted") return demoModel;
  // The key lives in this closure, and a run holds no closures. A person is watching, so a failure
  // is shown at once, with a button, instead of being tried again behind their back.
  const options = {
    model,
    baseUrl: baseUrl || undefined,
    apiKey: apiKey || undefined,
    maxRetries: 0,
  };
  if (provider === "anthropic") return anthropic(options);
  // With no address it is OpenAI itself, whose newer models take tools only through Responses.
  return provider === "responses" || !baseUrl ? openaiResponses(options) : openaiChat(options);
}

/** Saves answers and drives nothing, so that runs wait for a tab that has the key. */
function withoutKey(agent: Agent): ChatAgent {
  const refuse = () => Promise.reject(new Error("Enter the key first, and then try again."));
  // A secret is never saved, so it cannot wait.
  const unlessSecret = (error: unknown) =>
    error instanceof AskanceError && error.code === "invalid_input"
      ? refuse()
      : Promise.reject(error);
  return {
    ...agent,
    sweep: undefined,
    start: refuse,
    send: refuse,
    rewind: refuse,
    resume: (run, answers) => (answers ? agent.answer(run, answers).catch(unlessSecret) : refuse()),
  };
}

export function agentFor(settings: Settings, lacksKey = false): ChatAgent {
  const { provider, baseUrl, apiKey } = settings;
  if (provider === "server") {
    const headers = new Headers(apiKey ? { authorization: `Bearer ${apiKey}` } : {});
    return connect(baseUrl, { headers });
  }
  const model = restartable(modelOf(settings));
  const agent = createAgent({ ...NAMES, model, instructions: INSTRUCTIONS, tools, policy, store });
  return lacksKey ? withoutKey(agent) : agent;
}

/** The options that go with a message. `key` stays the same when the message is sent again. */
export const messageOptions = (settings: Settings, key?: string) =>
  settings.provider === "server" ? { idempotencyKey: key } : { actor: actorOf(settings) };
