// What every request goes through, wherever its run is: CORS, authentication, routing, the body.

import { checkOptions, invalidConfig } from "../util/options.js";
import { reporter } from "../util/report.js";
import type { Config } from "./agents.js";
import { parseBody, readText } from "./body.js";
import { Cors } from "./cors.js";
import { checked, checkedRoles, HANDLER_OPTIONS, type HandlerOptions } from "./handler-options.js";
import type { HostMethods, Lifetime } from "./host-methods.js";
import { linkServer } from "./links/serve.js";
import { problem, problemFrom, refusal } from "./problem.js";
import type { Caller } from "./route-context.js";
import { type RunRoute, routesAt } from "./routes.js";

/** A request about an owner's runs that has been let in. */
export interface Admitted {
  readonly route: RunRoute;
  readonly caller: Caller;
  readonly request: Request;
  readonly text: string;
  readonly body: unknown;
}

/** What the two handlers do differently. */
export interface Backend<Env> {
  configFor(env: Env): Config;
  dispatch(admitted: Admitted, env: Env, ctx: Lifetime | undefined): Promise<Response>;
  readonly host: HostMethods<Env>;
}

const IDENTITY = "what authenticate returns";

/** `types` names every option that the handler takes. */
export function checkHandlerOptions<Env>(options: HandlerOptions<Env>, types = HANDLER_OPTIONS) {
  const hint = ". The agent's options, such as store and authorize, go in the first";
  checkOptions("the handler's second argument", options ?? {}, types, hint);
  if (![undefined, "known", "any"].includes(options?.clientTools)) {
    throw invalidConfig('clientTools must be "known" or "any"');
  }
  if (typeof options?.authenticate !== "function") {
    throw invalidConfig("authenticate is required: (request) => ({ owner }), or nothing to refuse");
  }
}

export function gateway<Env>(options: HandlerOptions<Env>, backend: Backend<Env>) {
  const { maxBodyBytes = 8 * 2 ** 20, basePath = "" } = options;
  if (!(maxBodyBytes >= 1)) throw invalidConfig("maxBodyBytes must be at least 1");
  const { configFor, dispatch, host } = backend;
  const base = `/${basePath}/`.replace(/\/+/g, "/");
  const cors = new Cors(options.cors);
  const report = reporter(options.onError);
  const serveLink =
    options.links !== undefined && linkServer(options.links, { ...backend, maxBodyBytes, report });

  async function admit(request: Request, env: Env, ctx: Lifetime | undefined): Promise<Response> {
    const { pathname } = new URL(request.url);
    const path = pathname.startsWith(base) ? pathname.slice(base.length - 1) : "";
    // A link is its own credential.
    const [, token] = /^\/v1\/links\/([^/]+)$/.exec(path) ?? [];
    if (serveLink && token) return serveLink(request, token, env, ctx);

    if (cors.mayBeForged(request)) {
      return refusal(415, "A page of another origin must send Content-Type: application/json.");
    }
    const identity = await options.authenticate(request, env);
    if (!identity) {
      const why = { code: "authentication", message: "The request is not authenticated." };
      return problem(401, why, { "www-authenticate": "Bearer" });
    }
    const { owner, actor } = checked(identity, IDENTITY);
    // Without a name there are no reviews, and `roles` may be some other member of the host's user.
    const hasRoles = identity.roles != null && configFor(env).name !== undefined;
    const person = { actor, ...(hasRoles && { roles: checkedRoles(identity.roles, IDENTITY) }) };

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
    if ("serveApprover" in route) {
      return route.serveApprover({ request, body, person, ref: id, host, env, ctx });
    }
    const runId = (await route.runIdOf?.({ request, body, owner, id })) ?? "";
    return dispatch({ route, caller: { owner, ...person, runId }, request, text, body }, env, ctx);
  }

  return async (request: Request, env?: Env, ctx?: Lifetime): Promise<Response> => {
    const served =
      cors.preflight(request) ??
      (await admit(request, env as Env, ctx).catch((error) => problemFrom(error, report)));
    // A forwarded response's headers cannot be changed.
    const response = new Response(served.body, served);
    response.headers.set("cache-control", "no-store, no-transform");
    response.headers.set("x-content-type-options", "nosniff");
    cors.permit(request, response.headers);
    return response;
  };
}
