// The two real clients behind one face, and a server whose handler can be swapped under them.
import { HttpAgent } from "@ag-ui/client";
import * as ai from "ai";
import {
  isToolUIPart,
  lastAssistantMessageIsCompleteWithApprovalResponses,
  lastAssistantMessageIsCompleteWithToolCalls,
} from "ai";
import { createAgent, memoryStore, tool } from "askance";
import { createHandler } from "askance/http";
import { scriptedModel } from "askance/testing";

const ORIGIN = "http://127.0.0.1";

export const calls = (...names) => ({ toolCalls: names.map((name) => ({ name })) });

/** A script that goes by the number of calls, so that a rewind does not start it again. */
export const inTurn =
  (...steps) =>
  () =>
    steps.shift();

export const contents = (run, wanted) =>
  run.messages.filter(({ role }) => role === wanted).map(({ content }) => content);
export const outcomes = (run) => run.messages.flatMap(({ outcome }) => outcome ?? []);
export const tokenInput = {
  type: "object",
  properties: { token: { type: "string" } },
  required: ["token"],
};
export const act = (options) => tool({ name: "act", ...options });

/** A gated tool that keeps the arguments of each run in `ran`. */
export function gated(name, more) {
  const ran = [];
  const execute = (args) => ran.push(args) && `${name} done`;
  return { ran, tool: tool({ name, requiresConfirmation: true, execute, ...more }) };
}

export function serve(script, tools = [], more = {}, options = {}) {
  const model = scriptedModel(script);
  const authenticate = ({ headers }) => headers.has("x-user") && { owner: headers.get("x-user") };
  let store;
  let handler;
  const open = () => {
    store = more.store ?? memoryStore();
    const onError = (error) => server.errors.push(error);
    handler = createHandler(
      { model, tools, ...more, store },
      { authenticate, onError, ...options },
    );
  };
  const server = {
    model,
    errors: [],
    /** Each request and its response, as text. */
    exchanges: [],
    agent: (owner = "a") => createAgent({ model, tools, ...more, store, owner }),
    async run(owner) {
      const [summary] = (await server.agent(owner).list()).runs;
      return summary && server.agent(owner).get(summary);
    },
    /** Goes on with a new handler and a new store, which has only a snapshot. */
    async move() {
      const snapshot = await server.agent().snapshot(await server.run());
      open();
      await server.agent().restore(snapshot);
    },
    async fetch(url, init) {
      const response = await handler(new Request(url, init));
      server.exchanges.push({ url, init, text: response.clone().text() });
      return response;
    },
    post: (path, body, headers = { "x-user": "a" }) =>
      server.fetch(ORIGIN + path, { method: "POST", headers, body: JSON.stringify(body) }),
  };
  open();
  return server;
}

/** An answer is `[request, input]`, or `[request]` to dismiss. */
export function agUi(server, owner = "a") {
  const real = new HttpAgent({
    url: `${ORIGIN}/v1/ag-ui`,
    threadId: "thread",
    headers: { "x-user": owner },
    fetch: server.fetch,
  });
  let lastResume;
  async function run(resume) {
    lastResume = resume;
    client.events = [];
    await real.runAgent({ resume }, { onEvent: ({ event }) => void client.events.push(event) });
    const last = client.events.at(-1);
    if (last.type === "RUN_ERROR") throw new Error(last.message);
  }
  const entry = ([{ id: interruptId }, ...input]) =>
    input.length > 0
      ? { interruptId, status: "resolved", payload: input[0] }
      : { interruptId, status: "cancelled" };
  const said = (role) => real.messages.filter((each) => each.role === role && each.content);
  const client = {
    real,
    pending: () => real.pendingInterrupts.map(({ metadata }) => metadata.askance.request),
    texts: () => said("assistant").map(({ content }) => content),
    reasoning: () => said("reasoning").map(({ content }) => content),
    results: () => said("tool").map(({ content }) => content),
    answer: (...answers) => run(answers.map(entry)),
    answerSome(...answers) {
      // The client itself insists on an entry for each interrupt.
      real.pendingInterrupts = [];
      return client.answer(...answers);
    },
    say(content, ...answers) {
      real.addMessage({ id: crypto.randomUUID(), role: "user", content });
      const given = answers.length > 0 ? answers : client.pending().map((request) => [request]);
      return run(given.map(entry));
    },
    retry: () => run(lastResume),
  };
  return client;
}

/** What `useChat` wraps, without React. */
function chatOf({ AbstractChat }, options) {
  const state = {
    status: "ready",
    messages: [],
    pushMessage: (message) => state.messages.push(structuredClone(message)),
    popMessage: () => state.messages.pop(),
    replaceMessage: (index, message) => state.messages.splice(index, 1, structuredClone(message)),
    snapshot: (value) => structuredClone(value),
  };
  return new (class extends AbstractChat {})({ ...options, state });
}

export const isComplete = (chat) =>
  lastAssistantMessageIsCompleteWithApprovalResponses(chat) ||
  lastAssistantMessageIsCompleteWithToolCalls(chat);

export function useChat(server, owner = "a", options = {}, sdk = ai) {
  const headers = { "x-user": owner };
  const transport = new sdk.DefaultChatTransport({
    api: `${ORIGIN}/v1/chat`,
    headers,
    fetch: server.fetch,
  });
  const real = chatOf(sdk, { id: "thread", transport, ...options });
  const parts = () =>
    real.messages.flatMap((each) => (each.role === "assistant" ? each.parts : []));
  const said = (kind) =>
    parts()
      .filter(({ type }) => type === kind)
      .map(({ text }) => text);

  async function post(message) {
    await real.sendMessage(message);
    if (real.error) throw real.error;
    if (isComplete(real)) throw new Error("The client would post again, unasked and for ever.");
  }
  async function fill(answers) {
    for (const [{ id, kind }, ...given] of answers) {
      const { toolCallId } = parts().findLast((part) => part.toolMetadata?.request?.id === id);
      const [input] = given;
      if (given.length === 0) await real.addToolOutput({ toolCallId, state: "output-error" });
      else if (kind === "confirmation" && !input.args)
        await real.addToolApprovalResponse({ id, ...input });
      else
        await real.addToolOutput({
          toolCallId,
          output: kind === "external_tool" ? input.result : input,
        });
    }
  }
  return {
    real,
    parts,
    fill,
    pending: () =>
      real.lastMessage.parts
        .filter(({ state }) => state === "approval-requested" || state === "input-available")
        .flatMap((part) => part.toolMetadata?.request ?? []),
    texts: () => said("text"),
    reasoning: () => said("reasoning"),
    results: () =>
      parts()
        .filter((part) => isToolUIPart(part) && part.toolCallId !== part.toolMetadata?.request?.id)
        .flatMap((part) =>
          part.state === "output-denied" ? "rejected" : (part.output ?? part.errorText ?? []),
        ),
    async answer(...answers) {
      await fill(answers);
      if (!isComplete(real)) throw new Error("The client would not post these answers by itself.");
      await post();
    },
    answerSome: (...answers) => fill(answers).then(() => post()),
    say: (text, ...answers) => fill(answers).then(() => post({ text })),
    retry: () => post(),
  };
}

/** A server, and a client that has sent its first message. */
export async function begin(connect, ...setup) {
  const server = serve(...setup);
  const client = connect(server);
  await client.say("Go.");
  return { server, client, request: client.pending()[0] };
}
