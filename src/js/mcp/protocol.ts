// The parts of MCP, and of the official SDK's client, that Askance uses.
import type { JsonObject, JsonSchema } from "../types/json.js";

/** A connected `Client` of `@modelcontextprotocol/client` 2 or `@modelcontextprotocol/sdk` 1. */
export interface McpClient {
  listTools(params?: { cursor: string }): Promise<{
    readonly tools: readonly McpTool[];
    readonly nextCursor?: string | undefined;
  }>;
  callTool(params: never): Promise<unknown>;
}

/** A tool as an MCP server lists it. Nothing here is verified, so do not trust the hints. */
export interface McpTool {
  readonly name: string;
  readonly title?: string | undefined;
  readonly description?: string | undefined;
  readonly inputSchema: JsonSchema;
  readonly annotations?: { readonly [hint: string]: unknown } | undefined;
}

export type ToolsPage = Awaited<ReturnType<McpClient["listTools"]>>;

export const ELICIT = "elicitation/create";

export interface ServerRequest {
  readonly method: string;
  readonly params?: Elicitation;
}

export interface Elicitation {
  readonly mode?: "form" | "url";
  readonly message?: string;
  readonly requestedSchema?: JsonSchema;
  readonly url?: string;
}

export interface ElicitResult {
  readonly action: "accept" | "decline" | "cancel";
  readonly content?: unknown;
}

export interface CallParams {
  readonly name: string;
  readonly arguments: JsonObject;
  readonly inputResponses?: Readonly<Record<string, ElicitResult>> | undefined;
  readonly requestState?: string | undefined;
}

export interface Block {
  readonly type: string;
  readonly text?: string;
  readonly data?: string;
  readonly blob?: string;
  readonly mimeType?: string;
  readonly uri?: string;
  readonly resource?: Omit<Block, "type">;
}

export interface CallResult {
  /** A list of blocks, if the server keeps to the protocol. */
  readonly content?: unknown;
  readonly structuredContent?: unknown;
  readonly isError?: boolean;
  readonly resultType?: string;
  readonly inputRequests?: Readonly<Record<string, ServerRequest>>;
  readonly requestState?: string;
}

/** Version 1 hands a request's handler the signal itself; version 2 wraps it. */
export interface HandlerContext {
  readonly signal?: AbortSignal;
  readonly mcpReq?: { readonly signal: AbortSignal };
}

interface Transport {
  readonly sessionId?: string;
  onmessage?: (message: { readonly result?: Partial<ToolsPage> }, ...rest: unknown[]) => void;
  /** The SDK has no public way to ask where a transport leads. */
  readonly _url?: URL;
  readonly _serverParams?: { readonly args?: readonly string[] };
}

export interface SdkClient extends Pick<McpClient, "listTools"> {
  readonly transport?: Transport;
  fallbackRequestHandler?: (request: ServerRequest, context: HandlerContext) => Promise<unknown>;
  callTool(params: CallParams, ...rest: unknown[]): Promise<CallResult>;
  request?(request: { method: string; params?: object }, schema: object): Promise<unknown>;
  getServerVersion?(): { readonly name: string } | undefined;
  getServerCapabilities?(): object | undefined;
  close?(): Promise<void>;
  /** Only version 2 has it. */
  getProtocolEra?(): "modern" | "legacy" | undefined;
  assertCanSetRequestHandler?(method: string): void;
  assertRequestHandlerCapability?(method: string): void;
}

/** True before `connect` has finished, and in a session that was resumed by its id. */
export const lacksHandshake = (client: SdkClient) =>
  client.getServerCapabilities !== undefined && !client.getServerCapabilities();

/** A schema that takes any result: as Zod's for version 1, and as a Standard Schema for 2. */
export const passthroughSchema = (onResult?: (result: unknown) => void) => ({
  safeParse(data: unknown) {
    onResult?.(data);
    return { success: true, data };
  },
  "~standard": { version: 1, vendor: "askance", validate: (value: unknown) => ({ value }) },
});
