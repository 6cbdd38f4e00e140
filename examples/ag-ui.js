// AG-UI's own client meets a pause as an interrupt, and answers it.
// Run it with: node examples/ag-ui.js
import { HttpAgent } from "@ag-ui/client";
import { tool } from "askance";
import { createHandler } from "askance/http";
import { scriptedModel } from "askance/testing";

const handler = createHandler(
  {
    model: scriptedModel([{ toolCalls: [{ name: "deploy" }] }, "The site is live."]),
    tools: [tool({ name: "deploy", requiresConfirmation: true, execute: () => "Deployed." })],
  },
  // A real server reads a session or a token here.
  { authenticate: () => ({ owner: "demo" }) },
);

const client = new HttpAgent({
  url: "http://127.0.0.1/v1/ag-ui",
  // The handler is called directly, so that nothing needs a port.
  fetch: (url, init) => handler(new Request(url, init)),
});

client.addMessage({ id: crypto.randomUUID(), role: "user", content: "Deploy the site." });
await client.runAgent();

const [interrupt] = client.pendingInterrupts;
console.log(`${interrupt.message} yes`);
await client.runAgent({
  resume: [{ interruptId: interrupt.id, status: "resolved", payload: { approved: true } }],
});
console.log(client.messages.at(-1).content);
