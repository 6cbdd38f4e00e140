// An agent as the runtime knows it: its code, and the data that the wasm has checked.

import { AskanceError } from "../error.js";
import type { AgentOptions } from "../types/agent.js";
import type { ModelRequest } from "../types/model.js";
import type { Store } from "../types/store.js";
import type { ToolDefinition } from "../types/tool.js";
import type { ACTION, AGENT } from "../util/symbols.js";
import type { Wasm } from "../wasm/index.js";

export type Config = AgentOptions<unknown>;
export type ToolCode = ToolDefinition<unknown> & {
  readonly [ACTION]?: unknown;
  readonly [AGENT]?: Config;
};

/** One agent's code, with what its model is told. */
export interface ResolvedAgent {
  readonly config: Config;
  readonly briefing: Omit<ModelRequest, "messages">;
  /** Whether `instructions` or a tool's `enabled` has a say in that, at each call. */
  readonly varies: boolean;
  readonly subAgents: ReadonlyMap<string, ResolvedAgent>;
  /** Whether it, or any agent below it, has `authorize`. */
  readonly authorizes: boolean;
}

/** A checked agent, ready for any number of calls. */
export interface PreparedAgent {
  readonly wasm: Wasm;
  readonly store: Store;
  /** The wasm's part, as JSON. The owner is not in it. */
  readonly spec: string;
  readonly root: ResolvedAgent;
  readonly owner?: string | undefined;
}

/** The agents from the root down to the one that these tool names lead to. */
export function agentsAlong(root: ResolvedAgent, path: readonly string[] = []): ResolvedAgent[] {
  const agents = [root];
  for (const name of path) {
    const next = agents.at(-1)?.subAgents.get(name);
    if (!next) break;
    agents.push(next);
  }
  return agents;
}

export const agentAt = (root: ResolvedAgent, path?: readonly string[]): ResolvedAgent =>
  agentsAlong(root, path).at(-1) ?? root;

export const toolsOf = (config: Config) => (config.tools ?? []) as unknown as readonly ToolCode[];

export const toolOf = (config: Config, name: string | undefined): ToolCode | undefined =>
  toolsOf(config).find((tool) => tool.name === name);

export const notifiersOf = ({ notify }: Config) => (notify === undefined ? [] : [notify].flat());

export function nowOf(config: Config): number {
  const now = timeOf(config);
  if (!Number.isNaN(now)) return now;
  throw new AskanceError("invalid_config", "now must return milliseconds since 1970.");
}

/** `NaN` if the host's clock fails. */
export function timeOf({ now = Date.now }: Config): number {
  try {
    const time = now();
    return typeof time === "number" ? time : Number.NaN;
  } catch {
    return Number.NaN;
  }
}
