// The AI SDK's chat client answers a question and an approval. `useChat` has the same methods.
// Run it with: node examples/use-chat.js
import { AbstractChat, DefaultChatTransport } from "ai";
import { askUser, tool } from "askance";
import { createHandler } from "askance/http";
import { scriptedModel } from "askance/testing";

const handler = createHandler(
  {
    model: scriptedModel([
      { toolCalls: [{ name: "ask_user", arguments: { question: "Which branch?" } }] },
      { toolCalls: [{ name: "deploy" }] },
      "The site is live.",
    ]),
    tools: [
      askUser(),
      tool({ name: "deploy", requiresConfirmation: true, execute: () => "Deployed." }),
    ],
  },
  // A real server reads a session or a token here.
  { authenticate: () => ({ owner: "demo" }) },
);

const transport = new DefaultChatTransport({
  api: "http://127.0.0.1/v1/chat",
  // The handler is called directly, so that nothing needs a port.
  fetch: (url, init) => handler(new Request(url, init)),
});

// In a page, `useChat` keeps this state.
const state = {
  status: "ready",
  messages: [],
  pushMessage: (message) => state.messages.push(message),
  popMessage: () => state.messages.pop(),
  replaceMessage: (index, message) => state.messages.splice(index, 1, message),
  snapshot: (value) => structuredClone(value),
};
const chat = new (class extends AbstractChat {})({ transport, state });

// Only the last message's parts count, and not every tool part is a request.
const waiting = () =>
  chat.lastMessage.parts
    .filter((part) => part.toolMetadata?.request)
    .find(({ state }) => state === "approval-requested" || state === "input-available");

await chat.sendMessage({ text: "Deploy the site." });

console.log(`${waiting().toolMetadata.request.message} main`);
await chat.addToolOutput({ toolCallId: waiting().toolCallId, output: "main" });
await chat.sendMessage();

console.log(`${waiting().approval.requestReason} yes`);
await chat.addToolApprovalResponse({ id: waiting().approval.id, approved: true });
await chat.sendMessage();

console.log(chat.lastMessage.parts.at(-1).text);
