// Which tools a page might run. AG-UI has no mark for a call that is the server's or must wait:
// a page runs any call that it is sent, if it has a tool of that name.

import { AskanceError } from "../../../error.js";
import { tool } from "../../../tool.js";
import type { InputRequest } from "../../../types/request.js";
import type { ToolDefinition } from "../../../types/tool.js";
import { isForApprovers } from "../../../util/audience.js";
import { isObject } from "../../../util/plain.js";
import { ACTION, AGENT } from "../../../util/symbols.js";
import type { Config } from "../../agents.js";
import { refuse } from "../../problem.js";
import { type RouteContext, routeContext } from "../../route-context.js";
import { idIn, type Posted } from "../turn.js";

const MOST_POSTED_TOOLS = 64;

/** The `tools` of the client's post, with their fields unchecked. */
function postedTools({ body }: RouteContext): Posted[] {
  const { tools } = body as Posted;
  return Array.isArray(tools) ? tools.filter(isObject) : [];
}

export function pageToolTest(context: RouteContext): (name: string) => boolean {
  const ofPage = postedTools(context).map(({ name }) => name);
  return (name) => {
    const known = context.config.tools?.find((each) => each.name === name);
    if (!known) return true;
    if (Reflect.get(known, AGENT) || Reflect.get(known, "execute")) return ofPage.includes(name);
    // The built-in tools only ask a person.
    return !Reflect.get(known, ACTION);
  };
}

/** Whether the page answers a request with a tool message, and so gets no interrupt for it. */
export function toolMessageTest(context: RouteContext): (request: InputRequest) => boolean {
  const ofPage = context.clientTools ? postedTools(context).map(({ name }) => name) : [];
  return (request) =>
    request.kind === "external_tool" &&
    !request.path &&
    !isForApprovers(request) &&
    ofPage.includes(request.tool);
}

/** With an agent that also has the posted tools, if the handler allows that. Its own come first. */
export async function withPostedTools(context: RouteContext): Promise<RouteContext> {
  if (context.clientTools !== "any") return context;
  const own = context.config.tools ?? [];
  const added = postedTools(context).filter(({ name }) => !own.some((each) => each.name === name));
  if (added.length === 0) return context;
  if (added.length > MOST_POSTED_TOOLS)
    refuse(`A client may add ${MOST_POSTED_TOOLS} tools at most.`);

  const config: Config = { ...context.config, tools: [...own, ...added.map(toolFrom)] };
  const { request, body, keepAlive, runId } = context;
  // The agent's first use checks its tools. If it works without the posted ones, they are at fault.
  await context.agent.get(runId);
  try {
    const extended = routeContext({ ...context, config }, context, { request, body, keepAlive });
    await extended.agent.get(runId);
    return extended;
  } catch (error) {
    if (!(error instanceof AskanceError) || error.code !== "invalid_config") throw error;
    refuse(`The posted tools cannot be used. ${error.message}`);
  }
}

function toolFrom(posted: Posted) {
  const { description, parameters: input } = posted;
  const name = idIn(posted, "name", "Each of tools");
  return tool({ name, description, input: input ?? undefined } as ToolDefinition<unknown>);
}
