// The API over any store: each request is served where it arrives.

import { memoryStore } from "askance";
import { passes } from "../stores/listing.js";
import { Sweeper } from "../sweeper.js";
import type { Json } from "../types/json.js";
import type { Store } from "../types/store.js";
import { checkOptions, invalidConfig } from "../util/options.js";
import {
  agentOf,
  type Config,
  configurer,
  type HandlerAgentOptions,
  namesOf,
  ownersAgent,
  setupOf,
} from "./agents.js";
import { answerInbox, inboxItem } from "./approvers.js";
import { checkHandlerOptions, gateway } from "./gateway.js";
import type { HandlerOptions } from "./handler-options.js";
import type { HostMethods, Lifetime } from "./host-methods.js";
import { routeContext } from "./route-context.js";

/**
 * What `createHandler` returns: a function from a `Request` to a `Response`, with methods for your
 * own server code.
 */
export interface Handler<Env = unknown> extends HostMethods<Env> {
  (request: Request, env?: Env, ctx?: Lifetime): Promise<Response>;
  /**
   * Does what `agent.sweep` does, for the runs of every owner. Call it on a timer. It changes up to
   * `limit` runs, 100 by default, and returns their ids. Runs without an owner are skipped.
   */
  sweep(env?: Env, options?: { readonly limit?: number }): Promise<string[]>;
}

/**
 * Creates an HTTP API for an agent, as a function from a `Request` to a `Response`. Each caller
 * sees only their own runs. Call the API with `connect`, or see "askance/openapi.json" for the
 * routes.
 *
 * @example
 * const handler = createHandler({ model, tools, store }, {
 *   async authenticate(request) {
 *     const user = await userOf(request);
 *     return user && { owner: user.id };
 *   },
 * });
 * export default { fetch: handler };
 * @throws {AskanceError} `invalid_config` if `authenticate` is missing, or one of `options` is
 * wrong or unknown.
 */
export function createHandler<Env = unknown, Output = Json>(
  config: HandlerAgentOptions<Env, Output>,
  options: HandlerOptions<Env>,
): Handler<Env> {
  checkHandlerOptions(options);
  const configFor = configurer(config);
  const fallback = memoryStore();
  const sweeper = new Sweeper();
  let last: { given: Config; config: Config & { store: Store } } | undefined;

  function configOf(env: Env | undefined) {
    const given = configFor(env as Env);
    if (last?.given !== given)
      last = { given, config: { ...given, store: given.store ?? fallback } };
    return last.config;
  }

  const setupFor = (env: Env | undefined) => setupOf(configOf(env), options, env as Env);
  const everyOwner = (env: Env | undefined) => agentOf(undefined, configOf(env));

  const host: HostMethods<Env> = {
    inbox: async (query, env) => everyOwner(env).inbox(query),
    inboxItem: async (ref, person, env) => inboxItem(setupFor(env), ref, person),
    answerInbox: async (ref, person, answer, env, ctx) =>
      answerInbox(setupFor(env), ref, person, answer, keeperOf(ctx)),
    decisions: (query, env) => everyOwner(env).decisions(query),
    prune: async (given, env) => everyOwner(env).prune(given),
    delete: async (run, env) => agentOf(run?.owner, configOf(env)).delete(run),
  };

  const serve = gateway(options, {
    configFor,
    host,
    dispatch: ({ route, caller, request, body }, env, ctx) =>
      route.serve(routeContext(setupFor(env), caller, { request, body, keepAlive: keeperOf(ctx) })),
  });

  const sweep: Handler<Env>["sweep"] = async (env, given = {}) => {
    checkOptions("sweep's second argument", given, { limit: "number" });
    const { limit = 100 } = given;
    if (!(limit >= 1)) throw invalidConfig("sweep's limit must be at least 1");
    const config = configOf(env);
    const dueBefore = (config.now ?? Date.now)();
    const names = namesOf(config);
    return sweeper.sweep({
      limit,
      async list(cursor) {
        const page = await config.store.list({ dueBefore, names, cursor });
        return { ...page, runs: page.runs.filter((run) => run.owner && passes({ names }, run)) };
      },
      async sweepOne(run) {
        const agent = ownersAgent(setupFor(env), { owner: run.owner as string });
        return (await agent.sweep({ run })).length > 0;
      },
    });
  };

  return Object.assign(serve, host, { sweep });
}

const keeperOf = (ctx: Lifetime | undefined) => (work: Promise<unknown>) =>
  ctx?.waitUntil?.(work.catch(() => {}));
