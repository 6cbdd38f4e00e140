// The HTTP API with a Durable Object for each run: the Worker lets a request in, and forwards it.

import { AskanceError } from "../../error.js";
import { configurer, type HandlerAgentOptions, setupOf } from "../../http/agents.js";
import { checkHandlerOptions, gateway } from "../../http/gateway.js";
import { checked, HANDLER_OPTIONS, type HandlerOptions } from "../../http/handler-options.js";
import type { HostMethods } from "../../http/host-methods.js";
import type { Json } from "../../types/json.js";
import type { Run } from "../../types/run.js";
import type { OptionTypes } from "../../util/options.js";
import { reporter } from "../../util/report.js";
import { hostMethods } from "./host-methods.js";
import { type ObjectState, outcomeOf, sender } from "./rpc.js";
import { RunDurableObject } from "./run-durable-object.js";

/** The second argument of `createDurableHandler`. */
export interface DurableHandlerOptions<Env> extends HandlerOptions<Env> {
  /** The name of the Durable Object binding for `RunObject` in `env`. Default `"RUNS"`. */
  readonly binding?: string | undefined;
}

const OPTIONS: OptionTypes<DurableHandlerOptions<unknown>> = {
  ...HANDLER_OPTIONS,
  binding: "string",
};

/**
 * What `createDurableHandler` returns: a Worker's `fetch`, its Durable Object class, and methods
 * for your own server code.
 */
export interface DurableHandler<Env = unknown, Output = Json> extends HostMethods<Env> {
  /** Serves one HTTP request, with the same routes as `createHandler`. */
  fetch(request: Request, env: Env): Promise<Response>;
  /**
   * The Durable Object class. Export it from the Worker, bind it, and list it in
   * `new_sqlite_classes`.
   */
  readonly RunObject: new (
    state: ObjectState,
    env: Env,
  ) => { fetch(request: Request): Promise<Response>; alarm(): Promise<void> };
  /** Exports one of an owner's runs as a JSON string. No HTTP route offers this. */
  snapshot(env: Env, owner: string, id: string): Promise<string>;
  /**
   * Imports a snapshot as one of an owner's runs. Askance trusts what a snapshot says, so never
   * pass one that came from a client.
   */
  restore(env: Env, owner: string, snapshot: string): Promise<Run<Output>>;
}

/**
 * Creates the HTTP API of `createHandler` for a Cloudflare Worker, with each run in its own Durable
 * Object. Alarms handle deadlines and abandoned runs, so you need no store and no sweep.
 *
 * @example
 * const handler = createDurableHandler({ model, tools }, { authenticate });
 * export const { RunObject } = handler;
 * export default { fetch: handler.fetch };
 * @throws {AskanceError} `invalid_config` if `authenticate` is missing, or one of `options` is
 * wrong or unknown.
 */
export function createDurableHandler<Env = unknown, Output = Json>(
  config: HandlerAgentOptions<Env, Output>,
  options: DurableHandlerOptions<Env>,
): DurableHandler<Env, Output> {
  checkHandlerOptions(options, OPTIONS);
  const { binding = "RUNS" } = options;
  const given = configurer(config);
  const configFor = (env: unknown) => {
    const made = given(env as Env);
    if (!made.store) return made;
    throw new AskanceError("invalid_config", "A Durable Object is its run's store; give no other.");
  };
  const setupFor = (env: unknown) => setupOf(configFor(env), options, env as Env);
  const objectConfig = { setupFor, binding, report: reporter(options.onError) };
  const host = hostMethods(configFor, binding);

  async function ask(
    env: Env,
    task: "snapshot" | "restore",
    owner: string,
    runId: string,
    body = "",
  ) {
    checked({ owner }, `the arguments of ${task}`);
    return outcomeOf(await sender(env, binding)({ task, owner, runId }, body));
  }

  return {
    ...host,
    fetch: gateway(options, {
      configFor,
      host,
      dispatch: ({ route: { method, path }, caller, request, text }, env) =>
        sender(env, binding)({ task: "serve", method, path, ...caller }, text, request),
    }),
    RunObject: class extends RunDurableObject {
      constructor(state: ObjectState, env: Env) {
        super(state, env, objectConfig);
      }
    },
    snapshot: (env, owner, id) => ask(env, "snapshot", owner, id),
    restore: async (env, owner, snapshot) =>
      JSON.parse(await ask(env, "restore", owner, idIn(snapshot), snapshot)),
  };
}

/** The engine judges the rest. */
function idIn(snapshot: string): string {
  try {
    const { id } = JSON.parse(snapshot.trim()).head;
    if (id && typeof id === "string") return id;
  } catch {
    // Refused below.
  }
  throw new AskanceError("invalid_snapshot", "The snapshot is cut, or is not a snapshot.");
}
