// Has an agent's configuration checked, and pairs its code with what its model is to be told.

import { AskanceError, messageOf } from "../error.js";
import { type Config, type PreparedAgent, type ResolvedAgent, toolsOf } from "../runtime/agent.js";
import { joinInstructions } from "../runtime/briefing.js";
import { handleOf } from "../runtime/handles.js";
import type { JsonSchema } from "../types/json.js";
import type { ModelTool } from "../types/model.js";
import type { Store } from "../types/store.js";
import { encode, parseFrozen } from "../util/plain.js";
import { AGENT } from "../util/symbols.js";
import type { Wasm } from "../wasm/index.js";
import { guarded } from "../wasm/trap.js";
import { agentSpec, expect, invalid } from "./spec.js";

interface Briefing {
  readonly instructions: string | null;
  readonly tools: readonly (ModelTool & { readonly agent?: Briefing })[];
  readonly output?: JsonSchema;
}

/** By the handle that gave it. */
const briefings = new WeakMap<object, Briefing>();

export function prepare(wasm: Wasm, config: Config, store: Store): PreparedAgent {
  expect(
    typeof store?.load === "function" && typeof store.save === "function",
    "store must have load, save and list",
  );
  try {
    const spec = encode("the configuration", agentSpec(config), "invalid_config");
    const handle = handleOf(wasm, spec);
    const briefing =
      briefings.get(handle) ?? parseFrozen<Briefing>(guarded(() => handle.briefing()));
    briefings.set(handle, briefing);
    return { wasm, store, spec, root: resolve(config, briefing) };
  } catch (thrown) {
    throw thrown instanceof AskanceError ? thrown : invalid(messageOf(thrown));
  }
}

function resolve(config: Config, briefing: Briefing): ResolvedAgent {
  const subAgents = new Map<string, ResolvedAgent>();
  const modelTools = briefing.tools.map((told, index) => {
    const child = toolsOf(config)[index]?.[AGENT];
    if (!child || !told.agent) return told;
    subAgents.set(told.name, resolve(child, told.agent));
    return Object.freeze({
      name: told.name,
      description: told.description,
      inputSchema: told.inputSchema,
    });
  });
  const isComputed = typeof config.instructions === "function";
  const instructions = joinInstructions(!isComputed && config.instructions, briefing.instructions);
  const told = {
    ...(instructions && { instructions }),
    tools: Object.freeze(modelTools),
    ...(briefing.output !== undefined && { output: briefing.output }),
  };
  const authorizes =
    config.authorize !== undefined || [...subAgents.values()].some((child) => child.authorizes);
  const varies = isComputed || toolsOf(config).some((tool) => tool.enabled);
  return { config, briefing: told, varies, subAgents, authorizes };
}
