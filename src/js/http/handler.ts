// The API over any store: each request is served where it arrives.
import { memoryStore } from "askance";
import type { Agent } from "../types/agent.js";
import type { Json } from "../types/json.js";
import { agentOf, type Config, configurer, type HandlerConfig } from "./agents.js";
import { gateway, type HandlerOptions } from "./gateway.js";
import { checkOptions, invalidConfig } from "./options.js";
import { reporter } from "./problem.js";

/** An agent checks its configuration on first use, so those of recent owners are kept. */
const KEPT_AGENTS = 100;

/** The part of a Worker's `ExecutionContext` that the handler uses. */
export interface Lifetime {
  waitUntil?(work: Promise<unknown>): void;
}

export interface Handler<Env = unknown> {
  (request: Request, env?: Env, ctx?: Lifetime): Promise<Response>;
  /** `agent.sweep` for each owner with a run that is due, up to `limit` runs. Returns their ids. */
  sweep(env?: Env, options?: { readonly limit?: number }): Promise<string[]>;
}

/** Serves an agent's runs over HTTP, each to its owner alone. See openapi.json for the routes. */
export function createHandler<Env = unknown, Output = Json>(
  config: HandlerConfig<Env, Output>,
  options: HandlerOptions<Env>,
): Handler<Env> {
  const [admit, configFor] = [gateway(options), configurer(config)];
  const report = reporter(options.onError);
  const fallback = memoryStore();
  const agents = new Map<string, { config: Config; agent: Agent<unknown> }>();

  function agentFor(owner: string, config: Config): Agent<unknown> {
    let kept = agents.get(owner);
    if (kept?.config !== config) {
      kept = { config, agent: agentOf(owner, { ...config, store: config.store ?? fallback }) };
    }
    agents.delete(owner);
    agents.set(owner, kept);
    if (agents.size > KEPT_AGENTS) agents.delete(agents.keys().next().value as string);
    return kept.agent;
  }

  const serve = (request: Request, env?: Env, ctx?: Lifetime) =>
    admit(request, env as Env, ({ route, caller, body }) => {
      const agent = agentFor(caller.owner, configFor(env as Env));
      const keepAlive = (work: Promise<unknown>) => ctx?.waitUntil?.(work.catch(() => {}));
      return route.serve({ ...caller, request, body, agent, keepAlive, report });
    });

  const sweep: Handler<Env>["sweep"] = async (env, given = {}) => {
    checkOptions("sweep's second argument", given, { limit: "number" });
    const { limit = 100 } = given;
    if (!(limit >= 1)) throw invalidConfig("sweep's limit must be at least 1");
    const config = configFor(env as Env);
    const { store = fallback, now = Date.now } = config;
    const [dueBefore, seen, swept] = [now(), new Set<string>(), [] as string[]];
    let cursor: string | undefined;
    do {
      const page = await store.list({ dueBefore, cursor });
      for (const { owner } of page.runs) {
        if (!owner || seen.has(owner) || swept.length >= limit) continue;
        seen.add(owner);
        swept.push(...(await agentFor(owner, config).sweep({ limit: limit - swept.length })));
      }
      cursor = page.cursor;
    } while (cursor && swept.length < limit);
    return swept;
  };

  return Object.assign(serve, { sweep });
}
