// The second argument of both handlers.
import type { Awaitable } from "../types/json.js";
import type { RegisteredContext } from "../types/tool.js";
import { hasLoneSurrogate, isObject } from "../util/plain.js";
import type { CorsOptions } from "./cors.js";
import { invalidConfig, type OptionTypes } from "./options.js";

export interface Identity {
  /** Whose runs the caller may see and change. */
  readonly owner: string;
  /** Saved as `answeredBy`. Default: the owner. */
  readonly actor?: string | undefined;
  /** Which reviews the actor may vote on. They hold for the runs of every owner. */
  readonly roles?: readonly string[] | undefined;
}

/** Who drives a run. An approver, a sweep or an alarm brings no `actor` and no `request`. */
export interface ContextSource<Env = unknown> {
  readonly owner: string;
  readonly actor?: string;
  /** For its URL and headers. Its body has been read. */
  readonly request?: Request;
  readonly env: Env;
}

export interface LinkOptions<Env = unknown> {
  /** The one that `signLink` is given: at least 32 random characters. */
  readonly secret: string | ((env: Env) => string);
}

export interface HandlerOptions<Env = unknown> {
  /** Says who is calling. Nothing means 401, and a throw 500. For the body, use `request.clone()`. */
  authenticate(request: Request, env: Env): Awaitable<Identity | undefined | null | false>;
  /** Makes the `context` that tools, models and `policy` get. Default: `{ owner }`. */
  context?(source: ContextSource<Env>): Awaitable<RegisteredContext<unknown>>;
  /** Serves the links that `signLink` makes, to whoever holds one. */
  readonly links?: LinkOptions<Env> | undefined;
  /**
   * For the `tools` that an AG-UI client posts. With `"known"`, the client runs those that the agent
   * has without `execute`, and posts their results as tool messages. With `"any"`, the model is also
   * offered the rest. Default: each such call is an interrupt, and no posted tool is offered.
   */
  readonly clientTools?: "known" | "any" | undefined;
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
