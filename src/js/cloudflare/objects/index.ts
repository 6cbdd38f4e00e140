// The HTTP API with a Durable Object for each run: the Worker lets a request in, and forwards it.

import { AskanceError } from "../../error.js";
import { configurer, type HandlerAgentOptions, setupOf } from "../../http/agents.js";
import { checkHandlerOptions, gateway } from "../../http/gateway.js";
import { checked, HANDLER_OPTIONS, type HandlerOptions } from "../../http/handler-options.js";
import type { HostMethods } from "../../http/host-methods.js";
import type { OptionTypes } from "../../http/options.js";
import { reporter } from "../../http/problem.js";
import type { Json } from "../../types/json.js";
import type { Run } from "../../types/run.js";
import { hostMethods } from "./host-methods.js";
import { type ObjectState, outcomeOf, sender } from "./rpc.js";
import { RunDurableObject } from "./run-durable-object.js";

export interface DurableHandlerOptions<Env> extends HandlerOptions<Env> {
  /** The name in `env` of the namespace that is bound to `RunObject`. Default `"RUNS"`. */
  readonly binding?: string | undefined;
}

const OPTIONS: OptionTypes<DurableHandlerOptions<unknown>> = {
  ...HANDLER_OPTIONS,
  binding: "string",
};

export interface DurableHandler<Env = unknown, Output = Json> extends HostMethods<Env> {
  /** The routes of `createHandler`. */
  fetch(request: Request, env: Env): Promise<Response>;
  /** Export it from the Worker, bind it, and list it in `new_sqlite_classes`. */
  readonly RunObject: new (
    state: ObjectState,
    env: Env,
  ) => { fetch(request: Request): Promise<Response>; alarm(): Promise<void> };
  /** For the Worker's own code. No route gives a snapshot. */
  snapshot(env: Env, owner: string, id: string): Promise<string>;
  /** For the Worker's own code: a snapshot is trusted input. */
  restore(env: Env, owner: string, snapshot: string): Promise<Run<Output>>;
}

/** Like `createHandler`, but each run lives in a Durable Object, whose alarm does what is due. */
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
  const blueprint = { setupFor, binding, report: reporter(options.onError) };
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
        super(state, env, blueprint);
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
