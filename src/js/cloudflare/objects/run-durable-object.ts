// The Durable Object. One class serves as a run, an owner's inbox or the index, by the RPCs that
// its name gets.

import { agentOf, type Setup } from "../../http/agents.js";
import { parseBody } from "../../http/body.js";
import { problemFrom, refuse } from "../../http/problem.js";
import { routeContext } from "../../http/route-context.js";
import { routesAt } from "../../http/routes.js";
import type { Report } from "../../util/report.js";
import { durableObjectStore } from "../durable-store.js";
import { file, listingConfig } from "./inbox.js";
import { type ObjectRpc, type ObjectState, rpcOf, sender } from "./rpc.js";
import { RunCoordinator } from "./run-coordinator.js";
import { serveIndex } from "./run-index.js";
import { keepAlive, serveTask } from "./run-tasks.js";

export interface ObjectConfig {
  setupFor(env: unknown): Setup;
  readonly binding: string;
  readonly report: Report;
}

/** If the configuration cannot even be made, the alarm comes again after this long. */
const BROKEN_RETRY_MS = 60_000;

export class RunDurableObject {
  readonly #storage: ObjectState["storage"];
  readonly #env: unknown;
  readonly #objectConfig: ObjectConfig;
  #coordinator: Promise<RunCoordinator> | undefined;

  constructor({ storage }: ObjectState, env: unknown, objectConfig: ObjectConfig) {
    this.#storage = storage;
    this.#env = env;
    this.#objectConfig = objectConfig;
  }

  async fetch(request: Request): Promise<Response> {
    try {
      const [rpc, text] = [rpcOf(request), await request.text()];
      if (rpc.owner === "") return await this.#asIndex(rpc, text);
      return await (rpc.runId === ""
        ? this.#asInbox(rpc, text, request)
        : this.#asRun(rpc, text, request));
    } catch (error) {
      return problemFrom(error, this.#objectConfig.report);
    }
  }

  async alarm(): Promise<void> {
    try {
      await (await this.#open()).alarm();
    } catch (error) {
      this.#objectConfig.report(error);
      await this.#storage.setAlarm(Date.now() + BROKEN_RETRY_MS);
    }
  }

  async #asIndex({ task }: ObjectRpc, text: string): Promise<Response> {
    const config = () => this.#objectConfig.setupFor(this.#env).config;
    const store = durableObjectStore(this.#storage);
    return Response.json((await serveIndex(store, config, task, JSON.parse(text))) ?? null);
  }

  async #asInbox(rpc: ObjectRpc, text: string, request: Request): Promise<Response> {
    const store = durableObjectStore(this.#storage);
    if (rpc.task !== "file") {
      const setup = this.#objectConfig.setupFor(this.#env);
      return serve({ ...setup, config: listingConfig(setup.config, store) }, rpc, text, request);
    }
    await file(store, JSON.parse(text));
    return new Response();
  }

  async #asRun(rpc: ObjectRpc, text: string, request: Request): Promise<Response> {
    const coordinator = await this.#open(rpc);
    const { setup } = coordinator;
    const agent = agentOf(rpc.owner, setup.config);
    try {
      if (rpc.task === "snapshot") return new Response(await agent.snapshot(rpc.runId));
      if (rpc.task === "restore") return Response.json(await agent.restore(text));
      if (rpc.task === "serve") return await serve(setup, rpc, text, request);
      return Response.json((await serveTask(setup, rpc, JSON.parse(text))) ?? null);
    } finally {
      // Whoever has the response finds the inbox agreeing with it.
      if (rpc.task !== "serve" || rpc.method !== "GET") await coordinator.settle();
    }
  }

  #open(rpc?: ObjectRpc): Promise<RunCoordinator> {
    if (this.#coordinator) return this.#coordinator;
    const { setupFor, binding } = this.#objectConfig;
    const [setup, send] = [setupFor(this.#env), sender(this.#env, binding)];
    this.#coordinator = RunCoordinator.open({ storage: this.#storage, setup, send }, rpc);
    this.#coordinator.catch(() => {
      this.#coordinator = undefined;
    });
    return this.#coordinator;
  }
}

function serve(setup: Setup, rpc: ObjectRpc, text: string, request: Request): Promise<Response> {
  if (rpc.task !== "serve") refuse(`This object cannot ${rpc.task}.`);
  const { method, path } = rpc;
  const route = routesAt(path).routes.find((route) => route.method === method);
  if (!route || !("serve" in route)) refuse(`This object has no route ${method} ${path}.`);
  return route.serve(routeContext(setup, rpc, { request, body: parseBody(text), keepAlive }));
}
