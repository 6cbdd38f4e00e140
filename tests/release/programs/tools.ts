// Makes every kind of tool, with every option.
import * as A from "askance";
import { type McpClient, type McpOptions, type McpTool, mcpTools } from "askance/mcp";
import { a, fits, reads } from "./fits.js";

type Args = { item: string; pin: string };
const expiry = a<A.Expiry>();
const issue: A.StandardIssue = { message: "", path: ["", 1, { key: "" }] };
const input: A.StandardSchema<Args> = {
  "~standard": {
    validate: async (value): Promise<A.StandardResult<Args>> =>
      value ? { value: a<Args>(), issues: undefined } : { issues: [issue] },
    jsonSchema: { input: ({ target }) => ({ $comment: target satisfies string }) },
  },
};
const made: A.Tool = A.tool({
  name: "",
  description: "",
  input,
  requiresConfirmation: async (args, ctx): Promise<A.Gate> =>
    args.item === ctx.runId ? a<boolean>() : { message: "", details: a<unknown>() },
  userInputFields: ["item"],
  secretFields: ["pin"],
  execute: (args, ctx) => fits<[Args, A.ToolContext]>([args, ctx]),
  allowEdit: true,
  allowRemember: true,
  idempotent: true,
  expiry,
});
fits<string>(made.name);
fits<A.ToolOptions<Args>>({ name: "", input: { type: "object" }, requiresConfirmation: true });
A.tool({ name: "", execute: (args, { context }) => args.anything + context.anything });

const ctx = a<A.ToolContext>();
reads<{
  runId: string;
  callId: string;
  idempotencyKey: string;
  approval?: A.Approval;
  signal: AbortSignal;
  metadata?: A.JsonObject;
}>()(ctx);
if (ctx.resumed) {
  reads<{ input?: A.Json; state?: A.Json; dismissed?: true; retried?: true }>()(ctx.resumed);
}
reads<{
  requestId: string;
  answeredAt: number;
  answeredBy?: string;
  note?: string;
  edited?: true;
  remembered?: true;
}>()(a<A.Approval>());
// A test of a tool makes its own context.
fits<A.ToolContext>({ runId: "", callId: "", idempotencyKey: "", signal: ctx.signal, context: 1 });

const ask = { name: "", description: "", expiry } satisfies A.AskOptions;
fits<A.Tool[]>([A.askUser(), A.askUser(ask), A.getUserInput(), A.getUserInput(ask)]);
fits<A.Tool[]>([A.askUserQuestion(), A.askUserQuestion({ ...ask, allowFreeText: true })]);
fits<A.InputNeeded>({ message: "", schema: {}, state: a<unknown>(), declinable: true });
fits<A.ToolReturn[]>([A.needsInput({ message: "" }), A.toolContent(a<readonly A.Part[]>())]);
fits<Error[]>([new A.UnknownOutcome(), new A.UnknownOutcome("", { cause: 1 })]);

const listed: McpTool = { name: "", title: "", description: "", inputSchema: {}, annotations: {} };
const client: McpClient = {
  listTools: async (params) => ({ tools: [listed], nextCursor: params?.cursor }),
  callTool: async (params: { name: string }) => params,
};
const options: McpOptions = {
  requiresConfirmation: (args, ctx, tool) => args[ctx.callId] === tool.name,
  filter: (tool) => tool.annotations?.readOnlyHint === true,
  prefix: "",
  onSkipped: (tool, reason) => fits<[McpTool, string]>([tool, reason]),
  timeoutMs: 1,
  holdMs: 1,
  allowEdit: true,
  allowRemember: true,
  expiry,
};
fits<A.Tool[][]>([await mcpTools(client), await mcpTools(client, options)]);
