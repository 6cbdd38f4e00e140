// askance/mcp: an MCP server's tools as an agent's.
import { AskanceError, createAgent, tool } from "askance";
import { messageOf } from "../error.js";
import type { Awaitable, JsonObject } from "../types/json.js";
import type { Gate, Tool, ToolContext, ToolOptions } from "../types/tool.js";
import { queueOf } from "./call-queue.js";
import { execute } from "./execute.js";
import { LONGEST_TIMER_MS } from "./mcp-call.js";
import { withoutPatterns } from "./patterns.js";
import type { McpClient, McpTool, SdkClient } from "./protocol.js";

export type { McpClient, McpTool };

export interface McpOptions
  extends Pick<ToolOptions<JsonObject>, "allowEdit" | "allowRemember" | "expiry"> {
  /** Default `true`, whatever the server's hints say. */
  readonly requiresConfirmation?:
    | boolean
    | ((args: JsonObject, ctx: ToolContext, tool: McpTool) => Awaitable<Gate>)
    | undefined;
  /** Which of the server's tools to take. Default: all. */
  readonly filter?: ((tool: McpTool) => boolean) | undefined;
  /** Goes before each name, to keep two servers' tools apart. */
  readonly prefix?: string | undefined;
  /** Told of each tool that cannot be used, and so is left out. Default: `console.warn`. */
  readonly onSkipped?: ((tool: McpTool, reason: string) => void) | undefined;
  /** How long the server may work on a call, not counting a person's time. Default 60,000. */
  readonly timeoutMs?: number | undefined;
  /** How long a call stays open for the answer to an elicitation in mid-call. Default one hour. */
  readonly holdMs?: number | undefined;
}

const MOST_PAGES = 1000;
const LEGAL_NAME = /^[\w-]{1,64}$/;

/** The tools that the client's server lists now. */
export async function mcpTools(client: McpClient, options: McpOptions = {}): Promise<Tool[]> {
  const {
    requiresConfirmation: gate = true,
    filter = () => true,
    prefix = "",
    onSkipped = warn,
    timeoutMs = 60_000,
    holdMs = 3_600_000,
    // A misspelt option goes on to the agent, which refuses it.
    ...shared
  } = options;
  if (typeof client?.listTools !== "function" || typeof client.callTool !== "function") {
    throw new AskanceError("invalid_config", "mcpTools takes a connected MCP Client.");
  }
  for (const [option, ms] of Object.entries({ timeoutMs, holdMs })) {
    if (!(ms >= 1 && ms <= LONGEST_TIMER_MS)) {
      throw new AskanceError("invalid_config", `${option} must be 1 to ${LONGEST_TIMER_MS}.`);
    }
  }

  const listed = (await listAll(client)).filter((each) => filter(each));
  const names = await Promise.all(listed.map(({ name }) => legalName(prefix + name)));
  const queue = queueOf(client as unknown as SdkClient);
  const tools: Tool[] = [];
  for (const [index, source] of listed.entries()) {
    const name = names[index] as string;
    // If the first kept the name, a reordered list could turn an approval to the other.
    const isShared = names.indexOf(name) !== names.lastIndexOf(name);
    const fault = isShared ? `Another tool is also named ${name}.` : await faultOf(name, source);
    if (fault) {
      onSkipped(source, fault);
      continue;
    }
    const target = { queue, name: source.name, timeoutMs, holdMs };
    tools.push(
      tool<JsonObject>({
        ...shared,
        name,
        description: source.description ?? source.title ?? "",
        input: withoutPatterns(source.inputSchema),
        requiresConfirmation:
          typeof gate === "function" ? (args, ctx) => gate(args, ctx, source) : gate,
        execute: (args, ctx) => execute(target, args, ctx),
      }),
    );
  }
  return tools;
}

async function listAll(client: McpClient): Promise<McpTool[]> {
  const tools = new Map<string, McpTool>();
  const cursors = new Set<string>();
  let cursor: string | undefined;
  do {
    const page = await client.listTools(cursor ? { cursor } : undefined);
    for (const each of page.tools) tools.set(each.name, each);
    cursor = page.nextCursor;
    if (cursor && (cursors.has(cursor) || cursors.add(cursor).size >= MOST_PAGES)) {
      throw new AskanceError("limit_exceeded", "The MCP server's list of tools does not end.");
    }
  } while (cursor);
  return [...tools.values()];
}

/** Paused runs hold these names, so each depends on its own tool alone, and must never change. */
async function legalName(name: string): Promise<string> {
  if (LEGAL_NAME.test(name)) return name;
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(name));
  const mark = new DataView(digest).getUint32(0).toString(16).padStart(8, "0");
  return `${name.replace(/[^\w-]+/g, "_").slice(0, 55)}_${mark}`;
}

/** Tries the tool in an agent of its own, since one refused schema refuses a whole agent. */
async function faultOf(name: string, { inputSchema }: McpTool): Promise<string | undefined> {
  try {
    await createAgent({ tools: [tool({ name, input: withoutPatterns(inputSchema) })] }).list();
    return undefined;
  } catch (error) {
    if (error instanceof AskanceError && error.code === "invalid_config") return messageOf(error);
    throw error;
  }
}

function warn({ name }: McpTool, reason: string): void {
  console.warn(`Askance left out the MCP tool ${JSON.stringify(name)}. ${reason}`);
}
