// askance/mcp: an MCP server's tools as an agent's.

import { AskanceError, createAgent, tool } from "askance";
import { messageOf } from "../error.js";
import type { Awaitable, JsonObject } from "../types/json.js";
import type { Gate, ReviewRule, RunInfo, Tool, ToolContext, ToolOptions } from "../types/tool.js";
import { isObject } from "../util/plain.js";
import { LONGEST_TIMER_MS } from "../util/waiting.js";
import { Connection } from "./connection.js";
import { execute } from "./execute.js";
import { identityOf, markOf } from "./identity.js";
import { listTools } from "./listing.js";
import { lacksHandshake, type McpClient, type McpTool, type SdkClient } from "./protocol.js";

export type { McpClient, McpTool };

/** The options of `mcpTools`. They apply to each of the server's tools. */
export interface McpOptions
  extends Pick<ToolOptions<JsonObject>, "allowEdit" | "allowRemember" | "expiry"> {
  /**
   * Asks the person who is chatting before a tool runs. A function decides for each call. Default
   * `true`, whatever the server's hints say.
   */
  readonly requiresConfirmation?:
    | boolean
    | ((args: JsonObject, ctx: ToolContext, tool: McpTool) => Awaitable<Gate>)
    | undefined;
  /**
   * Asks other people to approve a call, after any confirmation. The agent needs a `name`. Default
   * `false`.
   */
  readonly requiresReview?:
    | ReviewRule
    | false
    | ((args: JsonObject, ctx: ToolContext, tool: McpTool) => Awaitable<ReviewRule | false>)
    | undefined;
  /**
   * Decides whether this run has a tool. Unless it returns `true`, the tool is hidden and cannot
   * start.
   */
  readonly enabled?: ((run: RunInfo, tool: McpTool) => Awaitable<boolean | undefined>) | undefined;
  /** Returns whether to include one of the server's tools. Default: all are included. */
  readonly filter?: ((tool: McpTool) => boolean) | undefined;
  /** Text to put before each tool's name, to keep two servers' tools apart. Default: none. */
  readonly prefix?: string | undefined;
  /** Called for each tool that cannot be used, and so is left out. Default: `console.warn`. */
  readonly onSkipped?: ((tool: McpTool, reason: string) => void) | undefined;
  /** How long the server may work on a call without reporting progress. Default 60,000. */
  readonly timeoutMs?: number | undefined;
  /**
   * How long a call may take even with progress. Default: ten minutes, or `timeoutMs` if longer.
   */
  readonly maxTimeoutMs?: number | undefined;
  /**
   * How long to keep a call open while a person answers the server's question (an elicitation).
   * Default: one hour.
   */
  readonly holdMs?: number | undefined;
  /**
   * Identifies the server, so that a paused call is never sent to a different server. Default:
   * derived from the server's name and address.
   */
  readonly serverId?: string | undefined;
  /**
   * Returns the URL where a person can sign in. If the server responds with 401, the run pauses and
   * shows that URL.
   */
  readonly signInUrl?: ((ctx: ToolContext) => Awaitable<string | URL | undefined>) | undefined;
}

const LEGAL_NAME = /^[\w-]{1,64}$/;

/**
 * Returns an MCP server's tools, for an agent's `tools`. By default, every call needs confirmation.
 *
 * Pass a connected client, or a function that connects a new client. The function is called again
 * whenever the connection has gone stale, as it can during a long pause.
 *
 * @example
 * import { Client } from "@modelcontextprotocol/client";
 *
 * const client = new Client({ name: "my-app", version: "1.0.0" });
 * await client.connect(transport);
 * const agent = createAgent({ model, tools: await mcpTools(client) });
 * @throws {AskanceError} `invalid_config` if the client is not a connected MCP client, or a timeout
 * is out of range.
 */
export async function mcpTools(
  source: McpClient | (() => Awaitable<McpClient>),
  options: McpOptions = {},
): Promise<Tool[]> {
  const {
    requiresConfirmation: gate = true,
    requiresReview: review = false,
    enabled,
    filter = () => true,
    prefix = "",
    onSkipped = warn,
    timeoutMs = 60_000,
    maxTimeoutMs = Math.max(timeoutMs, 600_000),
    holdMs = 3_600_000,
    serverId,
    signInUrl,
    // A misspelt option goes on to the agent, which refuses it.
    ...shared
  } = options;
  const limits = { timeoutMs, maxTimeoutMs, holdMs };
  for (const [option, ms] of Object.entries(limits)) {
    expect(ms >= 1 && ms <= LONGEST_TIMER_MS, `${option} must be 1 to ${LONGEST_TIMER_MS}.`);
  }
  expect(
    serverId === undefined || (typeof serverId === "string" && serverId),
    "serverId must be a string that is not empty.",
  );
  expect(
    signInUrl === undefined || typeof signInUrl === "function",
    "signInUrl must be a function.",
  );

  const connect = typeof source === "function" ? async () => checked(await source()) : undefined;
  const client = connect ? await connect() : checked(source);
  const identity = serverId ?? identityOf(client);
  const isSameServer = (other: SdkClient) => identity === (serverId ?? identityOf(other));
  const connection = new Connection(client, { connect, isSameServer });
  // An address may hold a key, so runs keep only a digest.
  const server = await markOf(identity, 16);

  const all = await listTools(client).catch((error) => {
    if (connect) client.close?.().catch(() => {});
    throw error;
  });
  const listed = all.filter((each) => {
    if (isWellFormed(each)) return filter(each);
    onSkipped(each, "It needs a name and an inputSchema.");
    return false;
  });
  const names = await Promise.all(listed.map(({ name }) => legalName(prefix + name)));
  const tools: Tool[] = [];
  for (const [index, each] of listed.entries()) {
    const name = names[index] as string;
    const description = each.description ?? each.title ?? "";
    // `server` has the machine tie each call to it, and neither run its patterns nor fill its defaults.
    const definition = { name, description, input: each.inputSchema, server };
    // If the first kept the name, a reordered list could turn an approval to the other.
    const isShared = names.indexOf(name) !== names.lastIndexOf(name);
    const fault = isShared ? `Another tool is also named ${name}.` : await faultOf(definition);
    if (fault) {
      onSkipped(each, fault);
      continue;
    }
    tools.push(
      tool<JsonObject>({
        ...shared,
        ...definition,
        requiresConfirmation:
          typeof gate === "function" ? (args, ctx) => gate(args, ctx, each) : gate,
        requiresReview:
          typeof review === "function" ? (args, ctx) => review(args, ctx, each) : review,
        enabled: typeof enabled === "function" ? (run) => enabled(run, each) : enabled,
        execute: (args, ctx) => execute({ connection, tool: each, limits, signInUrl }, args, ctx),
      }),
    );
  }
  return tools;
}

function checked(given: unknown): SdkClient {
  const client = given as SdkClient | undefined;
  expect(
    typeof client?.listTools === "function" && typeof client.callTool === "function",
    "mcpTools takes a connected MCP Client, or a function that gives one.",
  );
  // Version 2 of the SDK would list no tools, as if the server had none.
  expect(
    !lacksHandshake(client) || client.transport?.sessionId,
    "The MCP client is not connected. Await its connect() first.",
  );
  return client;
}

const isWellFormed = ({ name, inputSchema }: McpTool) =>
  typeof name === "string" && isObject(inputSchema);

/** Paused runs hold these names, so each depends on its own tool alone, and must never change. */
async function legalName(name: string): Promise<string> {
  if (LEGAL_NAME.test(name)) return name;
  return `${name.replace(/[^\w-]+/g, "_").slice(0, 55)}_${await markOf(name, 4)}`;
}

/** Tries the tool in an agent of its own, since one refused tool refuses a whole agent. */
async function faultOf(definition: ToolOptions<JsonObject>): Promise<string | undefined> {
  try {
    await createAgent({ tools: [tool(definition)] }).list();
    return undefined;
  } catch (error) {
    if (error instanceof AskanceError && error.code === "invalid_config") return messageOf(error);
    throw error;
  }
}

function expect(holds: unknown, reason: string): asserts holds {
  if (!holds) throw new AskanceError("invalid_config", reason);
}

function warn({ name }: McpTool, reason: string): void {
  console.warn(`Askance left out the MCP tool ${JSON.stringify(name)}. ${reason}`);
}
