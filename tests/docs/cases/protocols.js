// HTTP, the chat protocols and MCP, with their real clients and servers called in this process.
import assert from "node:assert/strict";
import { HttpAgent } from "@ag-ui/client";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import * as ai from "ai";
import { approve, askUser, createAgent, tool } from "askance";
import { connect } from "askance/client";
import { createHandler } from "askance/http";
import { mcpTools } from "askance/mcp";
import { scriptedModel } from "askance/testing";
import { calls, GATED, has, results, until } from "../../support/engine.js";
import { runFragment } from "../run.js";

const fetchFrom = (handler) => (url, init) =>
  handler(url instanceof Request ? url : new Request(new URL(url, "http://127.0.0.1"), init));

const servingAgent = (config) =>
  fetchFrom(createHandler(config, { authenticate: () => ({ owner: "demo" }) }));

const trains = () =>
  createMcpHandler(() => {
    const server = new McpServer({ name: "trains", version: "1.0.0" });
    server.registerTool("book", {}, () => ({ content: [{ type: "text", text: "Booked." }] }));
    return server;
  });

const transportTo = (fetch) => new ai.DefaultChatTransport({ api: "/v1/chat", fetch });

function serving(...steps) {
  const tools = [askUser(), tool({ name: "deploy", ...GATED, execute: () => "Deployed." })];
  return servingAgent({ model: scriptedModel([...steps, "Live."]), tools });
}

/** The hook without React: it too hands its options to an `AbstractChat`, and gives its members. */
function useChat(options) {
  const state = {
    status: "ready",
    messages: [],
    pushMessage: (message) => state.messages.push(message),
    popMessage: () => state.messages.pop(),
    replaceMessage: (index, message) => state.messages.splice(index, 1, message),
    snapshot: (value) => structuredClone(value),
  };
  const chat = new (class extends ai.AbstractChat {})({ ...options, state });
  return { ...chat, messages: state.messages };
}

export default {
  "docs/http.md": {
    async "export const handler"(code, t) {
      const fetch = fetchFrom((await runFragment(code, t)).handler);
      const as = (authorization) =>
        connect("http://127.0.0.1", { fetch, headers: { authorization } });
      await assert.rejects(as("Bearer other").list(), { code: "authentication" });
      const run = await as("Bearer local").run("Book.", { onInputRequired: () => "Bergen" });
      has(run, { text: "Booked.", owner: "demo" });
    },
  },

  "docs/front-ends.md": {
    async "const [interrupt] = agent"(code, t) {
      const agent = new HttpAgent({ url: "/v1/ag-ui", fetch: serving(calls("deploy")) });
      agent.addMessage({ id: "first", role: "user", content: "Deploy." });
      await runFragment(code, t, { agent });
      const said = agent.messages.map(({ content }) => content);
      assert.deepEqual(said.slice(-2), ["Deployed.", "Live."]);
    },
    async sendAutomaticallyWhen(code, t) {
      const asking = calls(["ask_user", { question: "Which branch?" }]);
      t.mock.method(globalThis, "fetch", serving(asking, { toolCalls: [{ name: "deploy" }] }));
      const chat = await runFragment(code, t, { ...ai, useChat });
      const part = (fits) => until(() => chat.messages.at(-1).parts.find(fits));

      await chat.sendMessage({ text: "Deploy." });
      const { toolCallId } = await part(({ state }) => state === "input-available");
      await chat.addToolOutput({ toolCallId, output: "main" });
      const { approval } = await part(({ state }) => state === "approval-requested");
      await chat.addToolApprovalResponse({ id: approval.id, approved: true });
      await part(({ text }) => text === "Live.");
      has(await part(({ type }) => type === "tool-deploy"), { output: "Deployed." });
    },
    async "const waiting"(code, t) {
      const tools = [tool({ name: "deploy", ...GATED, execute: () => "Deployed." })];
      const child = createAgent({ model: scriptedModel([calls("deploy")]), tools });
      const model = scriptedModel([calls(["helper", { input: "Deploy." }])]);
      const config = { model, tools: [child.asTool({ name: "helper" })] };
      const chat = useChat({ transport: transportTo(servingAgent(config)) });
      await chat.sendMessage({ text: "Deploy." });
      const { waiting } = await runFragment(code, t, { messages: chat.messages });
      assert.deepEqual(
        waiting.map(({ type }) => type),
        ["tool-deploy"],
      );
    },
    async threadId(code, t) {
      t.mock.method(globalThis, "fetch", serving(calls("deploy")));
      const before = new HttpAgent({ url: "/v1/ag-ui" });
      before.addMessage({ id: "first", role: "user", content: "Deploy." });
      await before.runAgent();
      const { agent } = await runFragment(code, t, { HttpAgent, threadId: before.threadId });
      const [{ id: interruptId }] = agent.pendingInterrupts;
      const payload = { approved: true };
      await agent.runAgent({ resume: [{ interruptId, status: "resolved", payload }] });
      const said = agent.messages.map(({ content }) => content);
      assert.deepEqual(said.slice(-2), ["Deployed.", "Live."]);
    },
    async "when the page loads"(code, t) {
      const given = { id: "chat", transport: transportTo(serving(calls("deploy"))) };
      await useChat(given).sendMessage({ text: "Deploy." });
      const { chat } = await runFragment(code, t, { ...given, useChat });
      const lastPart = () => chat.messages.at(-1).parts.at(-1);
      await chat.addToolApprovalResponse({ id: lastPart().approval.id, approved: true });
      await chat.sendMessage();
      has(lastPart(), { text: "Live." });
    },
  },

  "docs/mcp.md": {
    async requiresReview(code, t) {
      const client = new Client({ name: "desk", version: "1.0.0" });
      const url = new URL("http://127.0.0.1/mcp");
      await client.connect(
        new StreamableHTTPClientTransport(url, { fetch: fetchFrom(trains().fetch) }),
      );
      t.after(() => client.close());
      const accounts = { get: (owner) => ({ isStaff: owner === "staff" }) };
      const { tools } = await runFragment(code, t, { mcpTools, client, accounts });
      const model = scriptedModel([calls("book"), "Done."]);
      const runAs = (owner) => createAgent({ name: "desk", owner, model, tools }).run("Book.");
      has(await runAs("staff"), { pauseReason: "review" });
      has(results(await runAs("guest"))[0], { outcome: "error" });
    },
    async "mcpTools(connect)"(code, t) {
      const transports = [];
      class Direct extends StreamableHTTPClientTransport {
        constructor(url) {
          super(url, { fetch: fetchFrom(trains().fetch) });
          transports.push(this);
          t.after(() => this.close());
        }
      }
      const url = new URL("http://127.0.0.1/mcp");
      const given = { Client, StreamableHTTPClientTransport: Direct, mcpTools, url };
      const { tools } = await runFragment(code, t, given);
      const agent = createAgent({ model: scriptedModel([calls("book"), "Done."]), tools });
      const run = await agent.run("Book.");
      await transports[0].close();
      has(results(await agent.resume(run, approve(run.pending[0])))[0], { content: "Booked." });
    },
    async "mcpTools(client)"(code, t) {
      const { fetch } = trains();
      const url = new URL("http://127.0.0.1/mcp");
      const { agent, client } = await runFragment(code, t, {
        model: scriptedModel([calls("book"), "Done."]),
        transport: new StreamableHTTPClientTransport(url, { fetch: fetchFrom(fetch) }),
      });
      t.after(() => client.close());
      const run = await agent.run("Book.");
      has(results(await agent.resume(run, approve(run.pending[0])))[0], { content: "Booked." });
    },
  },
};
