// Puts a call to the host's checks. What their results mean is the machine's to say.
import type { ToolContext } from "../types/tool.js";
import { freeze, whatIsNotJson } from "../util/plain.js";
import { agentsAlong, type ResolvedAgent, type ToolCode } from "./agent.js";
import { completed } from "./endings.js";
import type { Ending, Invocation, Job } from "./protocol.js";

export async function askGate(tool: ToolCode, args: unknown, ctx: ToolContext): Promise<Ending> {
  const gate = tool.requiresConfirmation;
  return completed({ gate: (typeof gate === "function" ? await gate(args, ctx) : null) ?? null });
}

export async function askRule(tool: ToolCode, args: unknown, ctx: ToolContext): Promise<Ending> {
  const make = tool.requiresReview;
  const rule = typeof make === "function" ? await make(args, ctx) : null;
  const lost = whatRuleLoses(rule);
  if (lost) return { unusable: { code: "invalid_config", message: `it holds ${lost}` } };
  return completed({ gate: rule ?? null });
}

/** JSON would drop a function in place of a quorum, say, and leave a weaker rule. */
export const whatRuleLoses = (rule: unknown): string | undefined =>
  whatIsNotJson({ ...Object(rule), details: null }, true);

export async function askScope(tool: ToolCode, args: unknown): Promise<Ending> {
  const scope = tool.allowRemember;
  return completed({ gate: (typeof scope === "function" ? await scope(args) : null) ?? null });
}

/** From the root down, until one objects. */
export async function askPolicies(
  root: ResolvedAgent,
  { tool = "", path = [] }: Job,
  { owner, metadata }: Invocation,
  args: unknown,
  { runId, context, signal, approval }: ToolContext,
): Promise<Ending> {
  const call = { tool, args, path: freeze(path), runId, owner, metadata, context, signal };
  for (const { config } of agentsAlong(root, path)) {
    const verdict = await config.policy?.({ ...call, ...(approval && { approval }) });
    if (verdict !== undefined) return completed({ gate: typeof verdict === "object" && verdict });
  }
  return completed("allowed");
}
