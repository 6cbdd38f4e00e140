// The API over any store: each request is served where it arrives.

import { memoryStore } from "askance";
import { Sweeper } from "../sweeper.js";
import type { Json } from "../types/json.js";
import type { Store } from "../types/store.js";
import { agentOf, type Config, configurer, type HandlerAgentOptions } from "./agents.js";
import { gateway, type HandlerOptions } from "./gateway.js";
import { checkOptions, invalidConfig } from "./options.js";
import { reporter } from "./problem.js";

/** The part of a Worker's `ExecutionContext` that the handler uses. */
export interface Lifetime {
  waitUntil?(work: Promise<unknown>): void;
}

export interface Handler<Env = unknown> {
  (request: Request, env?: Env, ctx?: Lifetime): Promise<Response>;
  /** `agent.sweep` for the runs of all owners, up to `limit` of them. Returns their ids. */
  sweep(env?: Env, options?: { readonly limit?: number }): Promise<string[]>;
}

/** Serves an agent's runs over HTTP, each to its owner alone. See openapi.json for the routes. */
export function createHandler<Env = unknown, Output = Json>(
  config: HandlerAgentOptions<Env, Output>,
  options: HandlerOptions<Env>,
): Handler<Env> {
  const [admit, configFor] = [gateway(options), configurer(config)];
  const report = reporter(options.onError);
  const fallback = memoryStore();
  const sweeper = new Sweeper();
  let last: { given: Config; config: Config & { store: Store } } | undefined;

  function configOf(env: Env | undefined) {
    const given = configFor(env as Env);
    if (last?.given !== given)
      last = { given, config: { ...given, store: given.store ?? fallback } };
    return last.config;
  }

  const serve = (request: Request, env?: Env, ctx?: Lifetime) =>
    admit(request, env as Env, ({ route, caller, body }) => {
      const agent = agentOf(caller.owner, configOf(env));
      const keepAlive = (work: Promise<unknown>) => ctx?.waitUntil?.(work.catch(() => {}));
      return route.serve({ ...caller, request, body, agent, keepAlive, report });
    });

  const sweep: Handler<Env>["sweep"] = async (env, given = {}) => {
    checkOptions("sweep's second argument", given, { limit: "number" });
    const { limit = 100 } = given;
    if (!(limit >= 1)) throw invalidConfig("sweep's limit must be at least 1");
    const config = configOf(env);
    const dueBefore = (config.now ?? Date.now)();
    return sweeper.sweep({
      limit,
      async list(cursor) {
        const page = await config.store.list({ dueBefore, cursor });
        return { ...page, runs: page.runs.filter(({ owner }) => owner) };
      },
      sweepOne: async (run) =>
        (await agentOf(run.owner as string, config).sweep({ run })).length > 0,
    });
  };

  return Object.assign(serve, { sweep });
}
