// The second argument of both handlers.

import type { Awaitable } from "../types/json.js";
import type { RegisteredContext } from "../types/tool.js";
import { invalidConfig, type OptionTypes } from "../util/options.js";
import { hasLoneSurrogate, isObject } from "../util/plain.js";
import type { CorsOptions } from "./cors.js";

/** What `authenticate` returns: who is making the HTTP request. */
export interface Identity {
  /** The user or tenant whose runs the caller may see and change. */
  readonly owner: string;
  /** The person who is calling, which is saved as `answeredBy`. Default: `owner`. */
  readonly actor?: string | undefined;
  /** The person's roles, for voting on reviews. They apply to the runs of every owner. */
  readonly roles?: readonly string[] | undefined;
}

/**
 * The argument of the handler's `context` option: who is continuing the run. `actor` and `request`
 * are absent if an approver, a sweep or an alarm continues it.
 */
export interface ContextSource<Env = unknown> {
  readonly owner: string;
  readonly actor?: string;
  /** The HTTP request, for its URL and headers. Its body has already been read. */
  readonly request?: Request;
  readonly env: Env;
}

export interface LinkOptions<Env = unknown> {
  /** The same secret that you pass to `signLink`: at least 32 random characters. */
  readonly secret: string | ((env: Env) => string);
}

/** The second argument of `createHandler`. */
export interface HandlerOptions<Env = unknown> {
  /**
   * Returns who is making the request. If it returns nothing, the response is 401. If it throws,
   * the response is 500. To read the body, use `request.clone()`.
   */
  authenticate(request: Request, env: Env): Awaitable<Identity | undefined | null | false>;
  /** Returns the `context` that tools, the model and `policy` receive. Default: `{ owner }`. */
  context?(source: ContextSource<Env>): Awaitable<RegisteredContext<unknown>>;
  /** Serves the approval pages that `signLink` links to, without `authenticate`. Default: off. */
  readonly links?: LinkOptions<Env> | undefined;
  /**
   * What to do with the `tools` that an AG-UI client posts. With `"known"`, the client runs the
   * agent's tools that have no `execute`, and posts their results as tool messages. With `"any"`,
   * the model is also offered the client's other tools. Default: posted tools are ignored, and a
   * call of a tool without `execute` is an interrupt.
   */
  readonly clientTools?: "known" | "any" | undefined;
  /** Lets pages on other origins call the API. Default: no other origin may call. */
  readonly cors?: CorsOptions | undefined;
  /** The part of the path before `/v1`, such as `"/api"`. Default: none. */
  readonly basePath?: string | undefined;
  /** The largest request body to accept. Default 8 MiB. */
  readonly maxBodyBytes?: number | undefined;
  /** Called with server errors, whose details clients never see. Default: `console.error`. */
  readonly onError?: ((error: unknown) => unknown) | undefined;
}

export const HANDLER_OPTIONS: OptionTypes<HandlerOptions> = {
  authenticate: "function",
  context: "function",
  links: "any",
  clientTools: "string",
  cors: "any",
  basePath: "string",
  maxBodyBytes: "number",
  onError: "function",
};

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

export function checkedRoles(roles: unknown, source: string): readonly string[] {
  if (Array.isArray(roles) && roles.every((role) => typeof role === "string")) return roles;
  throw invalidConfig(`in ${source}, roles must be a list of strings`);
}
