// The server's agents. They come from the package's main entry, so that its wasm is the only one.

import { createAgent } from "askance";
import { AskanceError } from "../error.js";
import type { Agent, AgentConfig, AgentOptions } from "../types/agent.js";
import type { Awaitable } from "../types/json.js";
import type { OwnersAgent } from "../types/owners-agent.js";
import { copyOptions, invalidConfig } from "../util/options.js";
import { isObject } from "../util/plain.js";
import { type Report, reporter } from "../util/report.js";
import { FOR_OWNER, OWNER_VIEW } from "../util/symbols.js";
import { type ContextSource, HANDLER_OPTIONS, type HandlerOptions } from "./handler-options.js";

/**
 * The first argument of `createHandler`: the options of `createAgent` without `owner`, or a
 * function that returns them from a Worker's `env`.
 */
export type HandlerAgentOptions<Env, Output> =
  Omit<AgentOptions<Output>, "owner"> | ((env: Env) => Omit<AgentOptions<Output>, "owner">);

/** Like `HandlerAgentOptions`, but with only the basic options of `AgentConfig`. */
export type HandlerConfig<Env, Output> =
  Omit<AgentConfig<Output>, "owner"> | ((env: Env) => Omit<AgentConfig<Output>, "owner">);

export type Config = AgentOptions<unknown>;

/** Gives the configuration for an `env`, the same object for as long as `env` is the same. */
export function configurer<Env, Output>(
  config: HandlerAgentOptions<Env, Output>,
): (env: Env) => Config {
  if (typeof config !== "function") {
    const fixed = checked(config);
    return () => fixed;
  }
  let last: { env: Env; made: Config } | undefined;
  return (env) => {
    if (!last || last.env !== env) last = { env, made: checked(config(env)) };
    return last.made;
  };
}

function checked(config: unknown): Config {
  if (!isObject(config) || "then" in config || "resume" in config) {
    const reason =
      "The handler takes createAgent's options, or a function that returns them at once.";
    throw new AskanceError("invalid_config", reason);
  }
  const misplaced = Object.keys(config).find((name) => Object.hasOwn(HANDLER_OPTIONS, name));
  if (misplaced) throw invalidConfig(`${misplaced} goes in the handler's second argument`);
  if (config.owner !== undefined) {
    throw invalidConfig("a handler takes no owner: authenticate gives each request's");
  }
  return copyOptions("The handler", config);
}

/** The names that its runs may have, with `null` for none. */
export const namesOf = ({ name, formerNames = [] }: Config) => [name ?? null, ...formerNames];

/** Checking a configuration takes time and memory, so it is done once for all owners. */
const shared = new WeakMap<Config, Agent<unknown>>();

/** Sees all of one owner's runs, or without one, of every owner's. Never serve an owner with it. */
export function agentOf(owner: string | undefined, config: Config): Agent<unknown> {
  const ownerless = shared.get(config) ?? createAgent(config);
  shared.set(config, ownerless);
  return Reflect.get(ownerless, FOR_OWNER)(owner);
}

/** What a handler's two arguments come to, for one `env`. */
export interface Setup {
  readonly config: Config;
  contextFor(driver: Omit<ContextSource<unknown>, "env">): Awaitable<unknown>;
  readonly report: Report;
  readonly clientTools?: HandlerOptions["clientTools"];
}

export function setupOf<Env>(config: Config, options: HandlerOptions<Env>, env: Env): Setup {
  const { context = ({ owner }) => Object.freeze({ owner }), onError } = options;
  return {
    config,
    contextFor: (driver) => context({ ...driver, env }),
    report: reporter(onError),
    clientTools: options.clientTools,
  };
}

/** The agent as an owner may have it. It drives runs with that driver's `actor` and `context`. */
export function ownersAgent(
  { config, contextFor }: Setup,
  driver: Omit<ContextSource<unknown>, "env">,
): OwnersAgent {
  const agent: OwnersAgent = Reflect.get(agentOf(driver.owner, config), OWNER_VIEW)();
  // Only a review asks who the requesters were, and only a named agent has reviews.
  const actor = config.name === undefined ? undefined : driver.actor;
  // Made once, and only for a request that drives.
  let made: Awaitable<unknown>;
  async function driving<Options>(options: Options) {
    made ??= contextFor(driver);
    return { ...options, actor, context: await made };
  }
  return {
    ...agent,
    run: async (input, options) => agent.run(input, await driving(options)),
    start: async (input, options) => agent.start(input, await driving(options)),
    resume: async (run, answers, options) => agent.resume(run, answers, await driving(options)),
    send: async (run, message, options) => agent.send(run, message, await driving(options)),
    rewind: async (run, options) => agent.rewind(run, await driving(options)),
    sweep: async (options) => agent.sweep(await driving(options)),
  };
}
