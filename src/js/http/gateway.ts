// What every request goes through, wherever its run is: CORS, authentication, routing, the body.

import type { Awaitable } from "../types/json.js";
import { hasLoneSurrogate, isObject } from "../util/plain.js";
import { parseBody, readText } from "./body.js";
import { Cors, type CorsOptions } from "./cors.js";
import { checkOptions, invalidConfig, type OptionTypes } from "./options.js";
import { problem, problemFrom, reporter } from "./problem.js";
import type { Caller } from "./route-context.js";
import { type Route, routesAt } from "./routes.js";

export interface Identity {
  /** Whose runs the caller may see and change. */
  readonly owner: string;
  /** Saved as `answeredBy`. Default: the owner. */
  readonly actor?: string | undefined;
}

export interface HandlerOptions<Env = unknown> {
  /** Says who is calling. Nothing means 401, and a throw 500. For the body, use `request.clone()`. */
  authenticate(request: Request, env: Env): Awaitable<Identity | undefined | null | false>;
  /** Default: no page of another origin may call. */
  readonly cors?: CorsOptions | undefined;
  /** What comes before `/v1` in a request's path, such as `"/api"`. */
  readonly basePath?: string | undefined;
  /** Default 8 MiB. */
  readonly maxBodyBytes?: number | undefined;
  /** Hears of the server's own failures, whose causes no client is told. Default: the console. */
  readonly onError?: ((error: unknown) => unknown) | undefined;
}

export const HANDLER_OPTIONS: OptionTypes<HandlerOptions> = {
  authenticate: "function",
  cors: "any",
  basePath: "string",
  maxBodyBytes: "number",
  onError: "function",
};

/** A request that has been let in. */
export interface Admitted {
  readonly route: Route;
  readonly caller: Caller;
  readonly text: string;
  readonly body: unknown;
}

type Dispatch = (admitted: Admitted) => Promise<Response>;

/** `types` names every option that the handler takes. */
export function gateway<Env>(options: HandlerOptions<Env>, types = HANDLER_OPTIONS) {
  const hint = ". The agent's options, such as store and authorize, go in the first";
  checkOptions("the handler's second argument", options ?? {}, types, hint);
  if (typeof options?.authenticate !== "function") {
    throw invalidConfig("authenticate is required: (request) => ({ owner }), or nothing to refuse");
  }
  const { maxBodyBytes = 8 * 2 ** 20, basePath = "" } = options;
  if (!(maxBodyBytes >= 1)) throw invalidConfig("maxBodyBytes must be at least 1");
  const base = `/${basePath}/`.replace(/\/+/g, "/");
  const cors = new Cors(options.cors);
  const report = reporter(options.onError);

  async function admit(request: Request, env: Env, dispatch: Dispatch): Promise<Response> {
    if (cors.mayBeForged(request)) {
      return refusal(415, "A page of another origin must send Content-Type: application/json.");
    }
    const identity = await options.authenticate(request, env);
    if (!identity) {
      const why = { code: "authentication", message: "The request is not authenticated." };
      return problem(401, why, { "www-authenticate": "Bearer" });
    }
    const { owner, actor } = checked(identity, "what authenticate returns");

    const { pathname } = new URL(request.url);
    const path = pathname.startsWith(base) ? pathname.slice(base.length - 1) : "";
    const { routes, id } = routesAt(path.replace(/\/$/, ""));
    const route = routes.find(({ method }) => method === request.method);
    if (!route) {
      const allow = routes.map(({ method }) => method).join(", ");
      return allow
        ? refusal(405, `${pathname} takes only ${allow}.`, { allow })
        : refusal(404, `There is no route ${pathname}. Runs are at ${base}v1/runs.`);
    }

    const text = route.method === "POST" ? await readText(request, maxBodyBytes) : "";
    const body = parseBody(text);
    const runId = (await route.runIdOf?.({ request, body, owner, id })) ?? "";
    return dispatch({ route, caller: { owner, actor, runId }, text, body });
  }

  return async (request: Request, env: Env, dispatch: Dispatch): Promise<Response> => {
    const served =
      cors.preflight(request) ??
      (await admit(request, env, dispatch).catch((error) => problemFrom(error, report)));
    // A forwarded response's headers cannot be changed.
    const response = new Response(served.body, served);
    response.headers.set("cache-control", "no-store, no-transform");
    response.headers.set("x-content-type-options", "nosniff");
    cors.permit(request, response.headers);
    return response;
  };
}

/** An agent without an owner would see every run. */
export function checked(identity: Identity, source: string): { owner: string; actor: string } {
  const { owner, actor } = identity;
  if (typeof owner !== "string" || owner === "") {
    const shape = isObject(identity) && "owner" in identity ? "" : ', as in { owner: "ann" }';
    throw invalidConfig(`in ${source}, owner must be a non-empty string${shape}`);
  }
  if (hasLoneSurrogate(owner)) {
    throw invalidConfig(`in ${source}, owner must not hold half of a surrogate pair`);
  }
  if (typeof (actor ?? owner) !== "string") {
    throw invalidConfig(`in ${source}, actor must be a string`);
  }
  return { owner, actor: actor || owner };
}

const refusal = (status: number, message: string, headers?: Record<string, string>) =>
  problem(status, { code: "invalid_input", message }, headers);
