// The Durable Object. One class serves as a run or as an inbox, by the errands that its name gets.
import type { Config } from "../../http/agents.js";
import { agentOf } from "../../http/agents.js";
import { parseBody } from "../../http/body.js";
import { problemFrom, type Report, refuse } from "../../http/problem.js";
import { routesAt } from "../../http/routes.js";
import type { Agent } from "../../types/agent.js";
import { durableObjectStore } from "../durable-store.js";
import { type Errand, errandOf, type ObjectState, sender } from "./errand.js";
import { file } from "./inbox.js";
import { Keeper } from "./keeper.js";

export interface Blueprint {
  configFor(env: unknown): Config;
  readonly binding: string;
  readonly report: Report;
}

/** If the configuration cannot even be made, the alarm comes again after this long. */
const BROKEN_RETRY_MS = 60_000;

export class Resident {
  readonly #storage: ObjectState["storage"];
  readonly #env: unknown;
  readonly #blueprint: Blueprint;
  #keeper: Promise<Keeper> | undefined;

  constructor({ storage }: ObjectState, env: unknown, blueprint: Blueprint) {
    this.#storage = storage;
    this.#env = env;
    this.#blueprint = blueprint;
  }

  async fetch(request: Request): Promise<Response> {
    try {
      const [errand, text] = [errandOf(request), await request.text()];
      return await (errand.runId === ""
        ? this.#asInbox(errand, text, request)
        : this.#asRun(errand, text, request));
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

  async #asInbox(errand: Errand, text: string, request: Request): Promise<Response> {
    const store = durableObjectStore(this.#storage);
    if (errand.task !== "file") {
      return this.#serve(errand, text, request, agentOf(errand.owner, { store }));
    }
    await file(store, JSON.parse(text));
    return new Response();
  }

  async #asRun(errand: Errand, text: string, request: Request): Promise<Response> {
    const keeper = await this.#open(errand);
    const { agent } = keeper;
    try {
      if (errand.task === "snapshot") return new Response(await agent.snapshot(errand.runId));
      if (errand.task === "restore") return Response.json(await agent.restore(text));
      return await this.#serve(errand, text, request, agent);
    } finally {
      // Whoever has the response finds the inbox agreeing with it.
      if (errand.task !== "serve" || errand.method !== "GET") await keeper.settle();
    }
  }

  #serve(errand: Errand, text: string, request: Request, agent: Agent<unknown>) {
    if (errand.task !== "serve") refuse(`This object cannot ${errand.task}.`);
    const { owner, actor, runId, method, path } = errand;
    const route = routesAt(path).routes.find((route) => route.method === method);
    if (!route) refuse(`This object has no route ${method} ${path}.`);
    const { report } = this.#blueprint;
    // An object goes on with its work by itself, and if it is evicted, its alarm does.
    const keepAlive = (work: Promise<unknown>) => void work.catch(() => {});
    const body = parseBody(text);
    return route.serve({ owner, actor, runId, request, body, agent, keepAlive, report });
  }

  #open(errand?: Errand): Promise<Keeper> {
    if (this.#keeper) return this.#keeper;
    const { configFor, binding, report } = this.#blueprint;
    const [config, send] = [configFor(this.#env), sender(this.#env, binding)];
    this.#keeper = Keeper.open({ storage: this.#storage, config, send, report }, errand);
    this.#keeper.catch(() => {
      this.#keeper = undefined;
    });
    return this.#keeper;
  }
}
