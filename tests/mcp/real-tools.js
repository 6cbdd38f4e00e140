// The tools of servers that other people wrote, loaded through `mcpTools` until a test ends.
import { once } from "node:events";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { pipeline, Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { OpenAPIServer } from "@ivotoby/openapi-mcp-server";
import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import {
  DEFAULT_INHERITED_ENV_VARS,
  StdioClientTransport,
} from "@modelcontextprotocol/client/stdio";
import { askUser } from "askance";
import { createHandler } from "askance/http";
import { mcpTools } from "askance/mcp";
import { scriptedModel } from "askance/testing";
import { inRoot } from "../../scripts/lib/project.js";
import { ELICITS, INFO } from "./servers.js";

const { resolve } = createRequire(import.meta.url);

/**
 * The official reference server, over stdio. A call to `gzip-file-as-resource` must give `data`,
 * whose default is an address on the internet; the server is told to fetch only from loopback.
 */
export async function everythingTools(t, options) {
  // The SDK passes these on unless they are unset, and one of the tools prints them.
  const unset = Object.fromEntries(DEFAULT_INHERITED_ENV_VARS.map((name) => [name, undefined]));
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [resolve("@modelcontextprotocol/server-everything/dist/index.js"), "stdio"],
    env: { ...unset, GZIP_ALLOWED_DOMAINS: "127.0.0.1" },
    stderr: "ignore",
  });
  return load(t, transport, options);
}

/** A server generated from the project's own openapi.json, in front of the real routes. */
export async function openApiTools(t, options) {
  const model = scriptedModel([
    { toolCalls: [{ name: "ask_user", arguments: { question: "Who?" } }] },
    "Hello.",
  ]);
  const routes = createHandler(
    { model, tools: [askUser()] },
    { authenticate: () => ({ owner: "demo" }) },
  );
  const server = new OpenAPIServer({
    ...INFO,
    apiBaseUrl: await onLoopback(t, routes),
    openApiSpec: inRoot("openapi.json"),
    specInputMethod: "file",
    transportType: "stdio",
    toolsMode: "all",
    verbose: false,
  });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await server.start(far);
  return load(t, near, options);
}

/** By server. Each gives `{ client, tools, listed }`, and throws if a tool is left out. */
export const REAL_TOOLS = { "server-everything": everythingTools, OpenAPI: openApiTools };

async function load(t, transport, options) {
  const client = new Client(INFO, { capabilities: ELICITS });
  t.after(() => client.close());
  await client.connect(transport);
  const onSkipped = ({ name }, reason) => {
    throw new Error(`${name} was left out. ${reason}`);
  };
  const tools = await mcpTools(client, { requiresConfirmation: false, onSkipped, ...options });
  return { client, tools, listed: (await client.listTools()).tools };
}

/** Serves a fetch handler, and gives its address. */
export async function onLoopback(t, handler) {
  const server = createServer(async (incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const body = await buffer(incoming);
    const init = { method, headers, body: body.length > 0 ? body : undefined };
    const response = await handler(new Request(`http://${headers.host}${url}`, init));
    outgoing.writeHead(response.status, Object.fromEntries(response.headers));
    // A stream that never ends is cancelled when its reader goes.
    pipeline(response.body ? Readable.fromWeb(response.body) : [], outgoing, () => {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
