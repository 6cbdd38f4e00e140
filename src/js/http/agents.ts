// The server's agents. They come from the package's main entry, so that its wasm is the only one.
import { createAgent } from "askance";
import { AskanceError } from "../error.js";
import { copyOptions } from "../options.js";
import { FOR_OWNER } from "../tool.js";
import type { Agent, AgentConfig, AgentOptions } from "../types/agent.js";
import { isObject } from "../util/plain.js";
import { HANDLER_OPTIONS } from "./gateway.js";
import { invalidConfig } from "./options.js";

/** `createAgent`'s configuration, or a function that makes it from a Worker's bindings. */
export type HandlerAgentOptions<Env, Output> =
  Omit<AgentOptions<Output>, "owner"> | ((env: Env) => Omit<AgentOptions<Output>, "owner">);

/** The same for an `AgentConfig`. */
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

/** Checking a configuration takes time and memory, so it is done once for all owners. */
const shared = new WeakMap<Config, Agent<unknown>>();

/** Sees one owner's runs. Its tools and model get `{ owner }` as their `context`. */
export function agentOf(owner: string, config: Config): Agent<unknown> {
  const ownerless = shared.get(config) ?? createAgent(config);
  shared.set(config, ownerless);
  const agent: Agent<unknown> = Reflect.get(ownerless, FOR_OWNER)(owner);
  const context = Object.freeze({ owner });
  return {
    ...agent,
    run: (input, options) => agent.run(input, { ...options, context }),
    start: (input, options) => agent.start(input, { ...options, context }),
    resume: (run, answers, options) => agent.resume(run, answers, { ...options, context }),
    send: (run, message, options) => agent.send(run, message, { ...options, context }),
    sweep: (options) => agent.sweep({ ...options, context }),
  };
}
