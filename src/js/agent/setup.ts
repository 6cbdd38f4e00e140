// Splits an agent's configuration into data, for the machine, and code, which stays here.
import { AskanceError, messageOf } from "../error.js";
import { isInstance } from "../options.js";
import { ACTION, AGENT } from "../tool.js";
import type { AgentConfig } from "../types/agent.js";
import type { JsonSchema } from "../types/json.js";
import type { ModelTool } from "../types/model.js";
import type { Store } from "../types/store.js";
import type { ToolOptions } from "../types/tool.js";
import type { Wasm } from "../wasm/index.js";
import { matches } from "./patterns.js";
import { encode, isCount, isObject, parseFrozen, whatIsNotJson } from "./plain.js";
import { fieldsOf, validatorOf } from "./validator.js";

export type Config = AgentConfig<unknown>;
export type ToolCode = ToolOptions<unknown> & {
  readonly [ACTION]?: unknown;
  readonly [AGENT]?: Config;
};

/** One agent's code, with what its model is told. */
export interface Cast {
  readonly config: Config;
  readonly instructions: string | undefined;
  readonly modelTools: readonly ModelTool[];
  readonly subAgents: ReadonlyMap<string, Cast>;
  /** Whether it, or any agent below it, has `authorize`. */
  readonly authorizes: boolean;
}

/** A checked agent, ready for any number of calls. */
export interface Setup {
  readonly wasm: Wasm;
  readonly store: Store;
  /** The machine's part, as JSON. */
  readonly spec: string;
  readonly root: Cast;
}

interface Briefing {
  readonly instructions: string | null;
  readonly tools: readonly (ModelTool & { readonly agent?: Briefing })[];
}

/** A server often makes the same agent anew for each request. */
let last: { readonly spec: string; readonly briefing: Briefing } | undefined;

export function setUp(wasm: Wasm, config: Config, store: Store): Setup {
  expect(
    typeof store?.load === "function" && typeof store.save === "function",
    "store must have load, save and list",
  );
  const spec = encode("the configuration", agentSpec(config), "invalid_config");
  try {
    if (last?.spec !== spec)
      last = { spec, briefing: parseFrozen(wasm.prepare(spec, { matches })) };
    return { wasm, store, spec, root: cast(config, last.briefing) };
  } catch (thrown) {
    throw typeof thrown === "string" ? invalid(JSON.parse(thrown).message) : thrown;
  }
}

/** The agents from the root down to the one that these tool names lead to. */
export function castsAlong(root: Cast, path: readonly string[] = []): Cast[] {
  const casts = [root];
  for (const name of path) {
    const next = casts.at(-1)?.subAgents.get(name);
    if (!next) break;
    casts.push(next);
  }
  return casts;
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

const toolsOf = (config: Config) => (config.tools ?? []) as unknown as readonly ToolCode[];

export const toolOf = (config: Config, name: string | undefined): ToolCode | undefined =>
  toolsOf(config).find((tool) => tool.name === name);

function cast(config: Config, briefing: Briefing): Cast {
  const subAgents = new Map<string, Cast>();
  const modelTools = briefing.tools.map((told, index) => {
    const child = toolsOf(config)[index]?.[AGENT];
    if (!child || !told.agent) return told;
    subAgents.set(told.name, cast(child, told.agent));
    return Object.freeze({
      name: told.name,
      description: told.description,
      inputSchema: told.inputSchema,
    });
  });
  const instructions =
    [config.instructions, briefing.instructions].filter(Boolean).join("\n\n") || undefined;
  const authorizes =
    config.authorize !== undefined || [...subAgents.values()].some((child) => child.authorizes);
  return { config, instructions, modelTools: Object.freeze(modelTools), subAgents, authorizes };
}

function agentSpec(config: Config): object {
  const { model, tools, instructions, store: _, output, compact, limits, ...more } = config;
  const { authorize, notify, onEvent, now, pollMs, ...data } = more;
  expect(!(isObject(model) && "doStream" in model), "model must be wrapped in fromAiSdk()");
  for (const [name, code] of Object.entries({ model, authorize, notify, onEvent, now })) {
    expect(code === undefined || typeof code === "function", `${name} must be a function`);
  }
  expect(tools === undefined || Array.isArray(tools), "tools must be a list");
  expect(
    instructions === undefined || typeof instructions === "string",
    "instructions must be a string",
  );
  // `null` would mean no owner, and so every owner's runs.
  expect(data.owner === undefined || typeof data.owner === "string", "owner must be a string");
  expect(pollMs === undefined || isCount(pollMs), "pollMs must be at least 1");
  expect(
    !compact || (typeof compact.summarize === "function" && isCount(compact.atTokens)),
    "compact needs atTokens and summarize",
  );
  return {
    ...withoutCode(data),
    model: model !== undefined,
    notify: notify !== undefined,
    tools: toolsOf(config).map(toolSpec),
    output: output === undefined ? undefined : shape(output, "output"),
    compactAtTokens: compact?.atTokens,
    limits: limits?.steps === Infinity ? { ...limits, steps: Number.MAX_SAFE_INTEGER } : limits,
  };
}

function toolSpec(tool: ToolCode): object {
  expect(
    isObject(tool) && !isInstance(tool),
    "each of tools must be made by tool(), askUser() or the like; was one not called?",
  );
  const { input, execute, requiresConfirmation: gate = false, ...data } = tool;
  expect(typeof tool.name === "string", "a tool's name must be a string");
  const where = `tool "${tool.name}"`;
  expect(
    execute === undefined || typeof execute === "function",
    `${where}: execute must be a function`,
  );
  expect(
    ["boolean", "function"].includes(typeof gate),
    `${where}: requiresConfirmation must be a boolean or a function`,
  );
  // Nothing could say, before the secret is there, what the person is to approve.
  expect(
    !(gate && tool.secretFields?.length && validatorOf(input)) || fieldsOf(input),
    `${where}: with secretFields and requiresConfirmation, input must be a JSON Schema or a z.object whose transforms are on its fields`,
  );
  const agent = tool[AGENT];
  return {
    ...withoutCode(data),
    input: input === undefined ? undefined : shape(input, `${where}: input`),
    execute: agent
      ? { agent: agentSpec(agent) }
      : (tool[ACTION] ?? (execute ? "function" : "external")),
    requiresConfirmation: gate === false ? "never" : gate === true ? "always" : "predicate",
  };
}

/** JSON drops functions. A misspelt `requiresConfirmation` must reach the machine, to be refused. */
function withoutCode(data: Record<string, unknown>): object {
  for (const key in data) if (typeof data[key] === "function") data[key] = "code";
  return data;
}

/** Converting a schema costs more than the rest of a short run. */
const converted = new WeakMap<object, JsonSchema>();

function shape(source: object, where: string): object {
  const standard = validatorOf(source);
  if (!standard) {
    expect(isObject(source), `${where} must be a JSON Schema, or a schema such as Zod's`);
    expect(
      !Object.values(source).some(validatorOf),
      `${where} must be one schema: wrap its fields, as in z.object({ ... })`,
    );
    const alien = whatIsNotJson(source, true);
    expect(!alien, `${where} must be plain JSON Schema throughout, but holds ${alien}`);
    return { schema: source };
  }
  let schema = converted.get(source);
  if (!schema) {
    expect(
      standard.jsonSchema,
      `${where} yields no JSON Schema; use Zod 4.2 or later (not zod/mini), or pass a JSON Schema`,
    );
    try {
      schema = standard.jsonSchema.input({ target: "draft-2020-12" });
    } catch (cause) {
      throw invalid(`${where}: ${messageOf(cause)}`, cause);
    }
    converted.set(source, schema);
  }
  return { schema, refined: true };
}

function expect(holds: unknown, reason: string): asserts holds {
  if (!holds) throw invalid(reason);
}

const invalid = (reason: string, cause?: unknown) =>
  new AskanceError("invalid_config", `Invalid configuration: ${reason}`, { cause });
