// Real servers and clients of the official SDK, in each pairing that behaves differently.
import * as client2 from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server as Server1 } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { createMcpHandler, Server as Server2 } from "@modelcontextprotocol/server";
import { createAgent } from "askance";
import { mcpTools } from "askance/mcp";
import { scriptedModel } from "askance/testing";

export const INFO = { name: "test", version: "1.0.0" };
const SERVES = { capabilities: { tools: {} } };
export const ELICITS = { elicitation: { form: {}, url: {} } };

export const says = (text) => ({ content: [{ type: "text", text }] });
export const listed = (name, more) => ({ name, inputSchema: { type: "object" }, ...more });

const progressOf =
  ({ _meta }, notify) =>
  (progress) =>
    notify({
      method: "notifications/progress",
      params: { progressToken: _meta.progressToken, progress },
    });

/** `list(cursor)` gives a page; `call(params, { elicit, report, signal })` gives a result. */
export function olderServer({ list, call, name = INFO.name }) {
  const server = new Server1({ ...INFO, name }, SERVES);
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => list(params?.cursor));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal, sendNotification }) =>
    call(params, {
      signal,
      elicit: (...given) => server.elicitInput(...given),
      report: progressOf(params, sendNotification),
    }),
  );
  return server;
}

function inMidCall(Client) {
  return async (t, { capabilities = ELICITS, ...behaviour }) => {
    const server = olderServer(behaviour);
    const client = new Client(INFO, { capabilities });
    const [near, far] = InMemoryTransport.createLinkedPair();
    await Promise.all([server.connect(far), client.connect(near)]);
    t.after(() => client.close());
    return client;
  };
}

/** Each request meets a new server. `call(params, { responses, state })` gives a result. */
export async function stateless(t, { list, call, name = INFO.name }) {
  const handler = createMcpHandler(() => {
    const server = new Server2({ ...INFO, name }, SERVES);
    server.setRequestHandler("tools/list", ({ params }) => list(params?.cursor));
    server.setRequestHandler("tools/call", ({ params }, { mcpReq }) =>
      call(params, {
        signal: mcpReq.signal,
        report: progressOf({ _meta: mcpReq._meta }, mcpReq.notify),
        responses: mcpReq.inputResponses,
        state: mcpReq.requestState(),
      }),
    );
    return server;
  });
  const client = new client2.Client(INFO, {
    capabilities: { ...ELICITS, roots: {} },
    versionNegotiation: { mode: "auto" },
  });
  const fetch = (url, init) => handler.fetch(new Request(url, init));
  await client.connect(
    new client2.StreamableHTTPClientTransport(new URL("http://127.0.0.1/mcp"), { fetch }),
  );
  t.after(() => client.close());
  return client;
}

export const MID_CALL = {
  "client 1": inMidCall(Client1),
  "client 2, older server": inMidCall(client2.Client),
};
export const PAIRINGS = { ...MID_CALL, "client 2, stateless": stateless };

/** An agent with its own store, whose model makes these calls and then says "Done." */
export async function agentOn(client, toolCalls, options = { requiresConfirmation: false }) {
  const model = scriptedModel([{ toolCalls }, "Done."]);
  return Object.assign(createAgent({ model, tools: await mcpTools(client, options) }), { model });
}

export const resultsOf = (run) =>
  run.messages.filter(({ role }) => role === "tool").map((each) => [each.outcome, each.content]);
