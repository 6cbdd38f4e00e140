// The Durable Object. One class serves as a run or as an inbox, by the RPCs that its name gets.
import type { Config } from "../../http/agents.js";
import { agentOf } from "../../http/agents.js";
import { parseBody } from "../../http/body.js";
import { problemFrom, type Report, refuse } from "../../http/problem.js";
import { routesAt } from "../../http/routes.js";
import type { Agent } from "../../types/agent.js";
import { durableObjectStore } from "../durable-store.js";
import { file } from "./inbox.js";
import { type ObjectRpc, type ObjectState, rpcOf, sender } from "./rpc.js";
import { RunCoordinator } from "./run-coordinator.js";

export interface Blueprint {
  configFor(env: unknown): Config;
  readonly binding: string;
  readonly report: Report;
}

/** If the configuration cannot even be made, the alarm comes again after this long. */
const BROKEN_RETRY_MS = 60_000;

export class RunDurableObject {
  readonly #storage: ObjectState["storage"];
  readonly #env: unknown;
  readonly #blueprint: Blueprint;
  #coordinator: Promise<RunCoordinator> | undefined;

  constructor({ storage }: ObjectState, env: unknown, blueprint: Blueprint) {
    this.#storage = storage;
    this.#env = env;
    this.#blueprint = blueprint;
  }

  async fetch(request: Request): Promise<Response> {
    try {
      const [rpc, text] = [rpcOf(request), await request.text()];
      return await (rpc.runId === ""
        ? this.#asInbox(rpc, text, request)
        : this.#asRun(rpc, text, request));
    } catch (error) {
      return problemFrom(error, this.#blueprint.report);
    }
  }

  async alarm(): Promise<void> {
    try {
      await (await this.#open()).alarm();
    } catch (error) {
      this.#blueprint.report(error);
      await this.#storage.setAlarm(Date.now() + BROKEN_RETRY_MS);
    }
  }

  async #asInbox(rpc: ObjectRpc, text: string, request: Request): Promise<Response> {
    const store = durableObjectStore(this.#storage);
    if (rpc.task !== "file") {
      return this.#serve(rpc, text, request, agentOf(rpc.owner, { store }));
    }
    await file(store, JSON.parse(text));
    return new Response();
  }

  async #asRun(rpc: ObjectRpc, text: string, request: Request): Promise<Response> {
    const coordinator = await this.#open(rpc);
    const { agent } = coordinator;
    try {
      if (rpc.task === "snapshot") return new Response(await agent.snapshot(rpc.runId));
      if (rpc.task === "restore") return Response.json(await agent.restore(text));
      return await this.#serve(rpc, text, request, agent);
    } finally {
      // Whoever has the response finds the inbox agreeing with it.
      if (rpc.task !== "serve" || rpc.method !== "GET") await coordinator.settle();
    }
  }

  #serve(rpc: ObjectRpc, text: string, request: Request, agent: Agent<unknown>) {
    if (rpc.task !== "serve") refuse(`This object cannot ${rpc.task}.`);
    const { owner, actor, runId, method, path } = rpc;
    const route = routesAt(path).routes.find((route) => route.method === method);
    if (!route) refuse(`This object has no route ${method} ${path}.`);
    const { report } = this.#blueprint;
    // An object goes on with its work by itself, and if it is evicted, its alarm does.
    const keepAlive = (work: Promise<unknown>) => void work.catch(() => {});
    const body = parseBody(text);
    return route.serve({ owner, actor, runId, request, body, agent, keepAlive, report });
  }

  #open(rpc?: ObjectRpc): Promise<RunCoordinator> {
    if (this.#coordinator) return this.#coordinator;
    const { configFor, binding, report } = this.#blueprint;
    const [config, send] = [configFor(this.#env), sender(this.#env, binding)];
    this.#coordinator = RunCoordinator.open({ storage: this.#storage, config, send, report }, rpc);
    this.#coordinator.catch(() => {
      this.#coordinator = undefined;
    });
    return this.#coordinator;
  }
}
