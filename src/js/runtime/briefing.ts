// Asks the host's `instructions` and `enabled`. What becomes of a call to a tool that is not
// enabled is the machine's to say: see src/run/call/enabled.rs.
import { AskanceError, type ErrorCode } from "../error.js";
import type { RunInfo } from "../types/tool.js";
import { agentsAlong, type ResolvedAgent, type ToolCode, toolOf, toolsOf } from "./agent.js";
import { completed } from "./endings.js";
import type { Ending, Job } from "./protocol.js";

export const joinInstructions = (...parts: unknown[]): string => parts.filter(Boolean).join("\n\n");

/** What this run's model is told now, and the names of the tools that it is not shown. */
export async function briefingFor(
  { config, briefing }: ResolvedAgent,
  run: RunInfo,
  summarizes: boolean,
  signal: AbortSignal,
) {
  const { instructions: compute } = config;
  const [own, ...enabled] = await Promise.all([
    !summarizes && typeof compute === "function" ? instructionsFrom(compute, run) : undefined,
    ...toolsOf(config).map((tool) => isEnabled(tool, run)),
  ]);
  // The run may have been stopped meanwhile.
  signal.throwIfAborted();
  const instructions = joinInstructions(own, briefing.instructions);
  const tools = Object.freeze(briefing.tools.filter((_, index) => enabled[index]));
  return {
    briefing: { ...briefing, ...(instructions && { instructions }), tools },
    hidden: briefing.tools.filter((_, index) => !enabled[index]).map(({ name }) => name),
  };
}

/** From the outermost sub-agent tool down to the call's own, until one is not enabled. */
export async function askEnabled(
  root: ResolvedAgent,
  { tool, path = [] }: Job,
  run: RunInfo,
): Promise<Ending> {
  for (const [depth, { config }] of agentsAlong(root, path).entries()) {
    const code = toolOf(config, path[depth] ?? tool) as ToolCode;
    if (!(await isEnabled(code, run))) return completed({ gate: false });
  }
  return completed({ gate: true });
}

async function isEnabled(tool: ToolCode, run: RunInfo): Promise<boolean> {
  try {
    return !tool.enabled || (await tool.enabled(run)) === true;
  } catch (cause) {
    throw reported("policy_failed", `Could not tell whether "${tool.name}" is enabled.`, cause);
  }
}

async function instructionsFrom(compute: (run: RunInfo) => unknown, run: RunInfo) {
  let text: unknown;
  try {
    text = await compute(run);
  } catch (cause) {
    throw reported("model_failed", "The instructions function threw.", cause);
  }
  if (text === undefined || typeof text === "string") return text;
  throw new AskanceError("invalid_config", "The instructions function must return a string.");
}

/** The run's owner reads its error, so what was thrown goes only to the console. */
function reported(code: ErrorCode, message: string, cause: unknown): AskanceError {
  console.error(`Askance: ${message}`, cause);
  return new AskanceError(code, message);
}
