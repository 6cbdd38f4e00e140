// From an agent's options to the data that the wasm checks. Their code stays on this side.

import { AskanceError, messageOf } from "../error.js";
import { type Config, notifiersOf, type ToolCode, toolsOf } from "../runtime/agent.js";
import { whatRuleLoses } from "../runtime/checks.js";
import { fieldsOf, holdsWrapper, unwrapped, validatorOf } from "../runtime/standard-schema.js";
import { traceDriveOf } from "../runtime/tracing.js";
import type { JsonSchema } from "../types/json.js";
import { hasLoneSurrogate, isCount, isInstance, isObject, whatIsNotJson } from "../util/plain.js";
import { ACTION, AGENT } from "../util/symbols.js";

export function agentSpec(config: Config): object {
  const { model, tools, instructions, store: _, output, compact, limits, ...more } = config;
  const {
    authorize,
    policy,
    notify: _notify,
    onEvent,
    now,
    pollMs,
    owner,
    telemetry,
    ...data
  } = more;
  expect(!(isObject(model) && "doStream" in model), "model must be wrapped in fromAiSdk()");
  for (const [name, code] of Object.entries({ model, authorize, policy, onEvent, now })) {
    expect(code === undefined || typeof code === "function", `${name} must be a function`);
  }
  const notifiers = notifiersOf(config);
  expect(notifiers.every(isCode), "notify must be a function, or a list of them");
  expect(tools === undefined || Array.isArray(tools), "tools must be a list");
  expect(
    instructions === undefined || typeof instructions === "string" || isCode(instructions),
    "instructions must be a string, or a function",
  );
  expect(
    telemetry === undefined || traceDriveOf(config),
    'telemetry must be made by otel(tracer), from "askance/otel"',
  );
  checkOwner(owner);
  expect(config.name !== null, "name must be a string");
  expect(pollMs === undefined || isCount(pollMs), "pollMs must be at least 1");
  expect(
    !compact || (typeof compact.summarize === "function" && isCount(compact.atTokens)),
    "compact needs atTokens and summarize",
  );
  return {
    ...withoutCode(data),
    model: model !== undefined,
    policy: policy !== undefined,
    notify: notifiers.length > 0,
    notifiers: notifiers.length,
    tools: toolsOf(config).map(toolSpec),
    output: output === undefined ? undefined : shape(output, "output"),
    compactAtTokens: compact?.atTokens,
    limits: limits?.steps === Infinity ? { ...limits, steps: Number.MAX_SAFE_INTEGER } : limits,
  };
}

export function checkOwner(owner: unknown): void {
  if (owner === undefined) return;
  // `null` would mean no owner, and so every owner's runs.
  expect(typeof owner === "string", "owner must be a string");
  expect(owner !== "", "owner must not be empty");
  expect(!hasLoneSurrogate(owner), "owner must not hold half of a surrogate pair");
}

function toolSpec(tool: ToolCode): object {
  expect(
    isObject(tool) && !isInstance(tool),
    "each of tools must be made by tool(), askUser() or the like; was one not called?",
  );
  const {
    input,
    execute,
    enabled,
    requiresConfirmation: gate = false,
    requiresReview = false,
    ...data
  } = tool;
  const scoped = isCode(tool.allowRemember);
  expect(typeof tool.name === "string", "a tool's name must be a string");
  const where = `tool "${tool.name}"`;
  expect(
    execute === undefined || typeof execute === "function",
    `${where}: execute must be a function`,
  );
  expect(enabled === undefined || isCode(enabled), `${where}: enabled must be a function`);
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
    requiresReview: reviewSpec(requiresReview, `${where}: requiresReview`),
    allowRemember: scoped || tool.allowRemember,
    scoped,
    conditional: enabled !== undefined,
  };
}

function reviewSpec(rule: unknown, where: string): unknown {
  if (rule === false || isCode(rule)) return rule ? "function" : "never";
  expect(
    isObject(rule),
    `${where} must be a rule, such as { approvers: { roles: ["lead"] } }, or a function`,
  );
  const lost = whatRuleLoses(rule);
  expect(!lost, `${where} must be plain JSON, but holds ${lost}`);
  return { rule };
}

const isCode = (value: unknown): boolean => typeof value === "function";

/** JSON drops functions. A misspelt `requiresConfirmation` must reach the machine, to be refused. */
function withoutCode(data: Record<string, unknown>): object {
  for (const key in data) if (isCode(data[key])) data[key] = "code";
  return data;
}

/** Converting a schema costs more than the rest of a short run. */
const converted = new WeakMap<object, JsonSchema>();

function shape(given: object, where: string): object {
  const source = unwrapped(given);
  const standard = validatorOf(source);
  if (!standard) {
    expect(isObject(source), `${where} must be a JSON Schema, or a schema such as Zod's`);
    expect(
      !Object.values(source).some(validatorOf),
      `${where} must be one schema: wrap its fields, as in z.object({ ... })`,
    );
    // JSON would drop these without a word, and leave a schema that allows anything.
    const hidden = Reflect.ownKeys(source).map((key) => Reflect.get(source, key));
    const alien = whatIsNotJson(source, true) ?? (hidden.some(isCode) && "a function");
    expect(!alien, `${where} must be plain JSON Schema throughout, but holds ${alien}`);
    expect(!holdsWrapper(source), `${where} may be wrapped in jsonSchema() only as a whole`);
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
      if ("then" in Object(schema)) throw new Error("its JSON Schema must not be a promise");
    } catch (cause) {
      throw invalid(`${where}: ${messageOf(cause)}`, cause);
    }
    converted.set(source, schema);
  }
  return { schema, refined: true };
}

export function expect(holds: unknown, reason: string): asserts holds {
  if (!holds) throw invalid(reason);
}

export const invalid = (reason: string, cause?: unknown) =>
  new AskanceError("invalid_config", `Invalid configuration: ${reason}`, { cause });
