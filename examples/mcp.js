// An MCP tool that needs approval, and then asks a question of its own.
// Run it with: node examples/mcp.js
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import {
  acceptedContent,
  createMcpHandler,
  inputRequired,
  McpServer,
} from "@modelcontextprotocol/server";
import { approve, createAgent, respond } from "askance";
import { mcpTools } from "askance/mcp";
import { scriptedModel } from "askance/testing";
import { z } from "zod";

// A stateless server. It is called directly here, so that nothing needs a port.
const server = createMcpHandler(() => {
  const trains = new McpServer({ name: "trains", version: "1.0.0" });
  const requestedSchema = z.object({ seat: z.enum(["window", "aisle"]) });
  trains.registerTool("book", { inputSchema: z.object({ to: z.string() }) }, ({ to }, ctx) => {
    const choice = acceptedContent(ctx.mcpReq.inputResponses, "seat", requestedSchema);
    if (choice) return { content: [{ type: "text", text: `Booked: ${to}, ${choice.seat} seat.` }] };
    const seat = inputRequired.elicit({ message: "Window or aisle?", requestedSchema });
    return inputRequired({ inputRequests: { seat } });
  });
  return trains;
});

/** Stands for a process: it has its own client and its own store. */
async function connect() {
  const client = new Client(
    { name: "example", version: "1.0.0" },
    { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode: "auto" } },
  );
  await client.connect(
    new StreamableHTTPClientTransport(new URL("http://127.0.0.1/mcp"), {
      fetch: (url, init) => server.fetch(new Request(url, init)),
    }),
  );
  const model = scriptedModel([
    { toolCalls: [{ name: "book", arguments: { to: "Bergen" } }] },
    ({ messages }) => messages.at(-1).content,
  ]);
  return { client, agent: createAgent({ model, tools: await mcpTools(client) }) };
}

const first = await connect();
let run = await first.agent.run("Book a train to Bergen.");
console.log(`${run.pending[0].message} yes`);
run = await first.agent.resume(run, approve(run.pending[0]));
const snapshot = await first.agent.snapshot(run);
await first.client.close();

const second = await connect();
run = await second.agent.restore(snapshot);
console.log(`${run.pending[0].message} window`);
run = await second.agent.resume(run, respond(run.pending[0], { seat: "window" }));
console.log(run.text);
await second.client.close();
