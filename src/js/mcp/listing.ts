// Every page of a server's tools, even if the SDK refuses the list for the sake of one of them.
import { AskanceError } from "askance";
import { isObject } from "../util/plain.js";
import { isRpcError } from "./failure.js";
import {
  lacksHandshake,
  type McpTool,
  passthroughSchema,
  type SdkClient,
  type ToolsPage,
} from "./protocol.js";

const MOST_PAGES = 1000;

type ReadPage = (params: { cursor: string } | undefined) => Promise<ToolsPage>;

export async function listTools(client: SdkClient): Promise<McpTool[]> {
  const heard: ToolsPage[] = [];
  const stopListening = capturePages(client, heard);
  const readUnchecked: ReadPage = async (params) => {
    heard.length = 0;
    try {
      const request = { method: "tools/list", ...(params && { params }) };
      return (await client.request?.(request, passthroughSchema())) as ToolsPage;
    } catch (error) {
      // Under revision 2026-07-28, the SDK checks a page whatever it is told.
      const page = heard.pop();
      if (!page) throw error;
      return page;
    }
  };
  try {
    // Version 2 lists nothing unless it has heard the server say that it has tools.
    if (lacksHandshake(client)) return await walk(readUnchecked);
    return await walk((params) => client.listTools(params));
  } catch (error) {
    if (heard.length === 0 || !client.request || error instanceof AskanceError) throw error;
    return await walk(readUnchecked);
  } finally {
    stopListening();
  }
}

async function walk(read: ReadPage): Promise<McpTool[]> {
  const tools = new Map<unknown, McpTool>();
  const cursors = new Set<string>();
  let page = await read(undefined);
  for (;;) {
    for (const each of page.tools) if (isObject(each)) tools.set(each.name, each);
    const cursor = page.nextCursor;
    // An empty cursor is a cursor. A server that means "no more" by it starts over, or refuses it.
    if (typeof cursor !== "string" || (cursors.has("") && cursors.has(cursor))) break;
    if (cursors.has(cursor) || cursors.add(cursor).size >= MOST_PAGES) {
      throw new AskanceError("limit_exceeded", "The MCP server's list of tools does not end.");
    }
    page = await read({ cursor }).catch((error) => {
      if (cursor === "" && isRpcError(error)) return { tools: [] };
      throw error;
    });
  }
  return [...tools.values()];
}

/** Collects the pages that arrive, before the SDK judges them, until its result is called. */
function capturePages({ transport }: SdkClient, heard: ToolsPage[]): () => void {
  const deliver = transport?.onmessage;
  if (!transport || !deliver) return () => {};
  let isListening = true;
  const listen: typeof deliver = (message, ...rest) => {
    if (isListening && Array.isArray(message.result?.tools))
      heard.push(message.result as ToolsPage);
    deliver.call(transport, message, ...rest);
  };
  transport.onmessage = listen;
  return () => {
    isListening = false;
    // Another listing may have put its own listener in front.
    if (transport.onmessage === listen) transport.onmessage = deliver;
  };
}
