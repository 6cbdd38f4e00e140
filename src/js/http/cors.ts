// Which pages, of other origins, may call.

import { AskanceError } from "../error.js";
import { checkOptions, type OptionTypes } from "../util/options.js";
import { isObject } from "../util/plain.js";

/** The handler's `cors` option: which other origins may call the API from a browser. */
export interface CorsOptions {
  /** The allowed origins, such as `["https://app.example.com"]`, or `"*"` for any origin. */
  readonly origins: "*" | readonly string[];
  /** Lets those origins send cookies. It cannot be combined with `"*"`. Default `false`. */
  readonly credentials?: boolean | undefined;
}

const OPTIONS: OptionTypes<CorsOptions> = { origins: "any", credentials: "boolean" };
const PREFLIGHT_SECONDS = 7200;

export class Cors {
  readonly #origins: "*" | readonly string[];
  readonly #credentials: boolean;

  constructor(options: CorsOptions = { origins: [] }) {
    const { origins, credentials } = { ...options };
    if (isObject(options)) checkOptions("cors", options, OPTIONS);
    if (origins === "*" ? credentials : !Array.isArray(origins)) {
      throw invalid('origins must be a list, or "*" without credentials');
    }
    this.#origins = origins === "*" ? origins : origins.map(originOf);
    this.#credentials = credentials === true;
  }

  /** The answer to a preflight, if this is one and its origin may call. */
  preflight(request: Request): Response | undefined {
    const isPreflight =
      request.method === "OPTIONS" && request.headers.has("access-control-request-method");
    if (!isPreflight || !(this.#origins === "*" || this.#names(request))) return undefined;
    const headers = {
      "access-control-allow-methods": "GET, POST, DELETE",
      "access-control-allow-headers": request.headers.get("access-control-request-headers") ?? "",
      "access-control-max-age": String(PREFLIGHT_SECONDS),
    };
    return new Response(null, { status: 204, headers });
  }

  /** Adds what lets the request's origin read the response. */
  permit(request: Request, headers: Headers): void {
    if (this.#origins !== "*" && this.#origins.length > 0) headers.append("vary", "Origin");
    const origin = this.#origins === "*" ? "*" : this.#names(request);
    if (!origin) return;
    headers.set("access-control-allow-origin", origin);
    headers.set("access-control-expose-headers", "*, Location, Preference-Applied, Retry-After");
    // Tells the client whether it has HTTP/2, and so streams to spare.
    headers.set("timing-allow-origin", origin);
    if (this.#credentials) headers.set("access-control-allow-credentials", "true");
  }

  /** Any page can post a form here, with its visitor's cookies. It cannot call that JSON. */
  mayBeForged(request: Request): boolean {
    const { headers } = request;
    const origin = headers.get("origin");
    return (
      request.method === "POST" &&
      origin !== null &&
      origin !== new URL(request.url).origin &&
      headers.get("sec-fetch-site") !== "same-origin" &&
      !this.#names(request) &&
      !/^application\/json\s*(;|$)/i.test(headers.get("content-type") ?? "")
    );
  }

  /** The request's origin, if it is listed by name. */
  #names(request: Request): string | undefined {
    const origin = request.headers.get("origin");
    return this.#origins === "*" ? undefined : this.#origins.find((named) => named === origin);
  }
}

/** As a browser writes it, whatever case or final slash it was given with. */
function originOf(address: string): string {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url?.host) throw invalid(`"${address}" is not an origin, such as https://app.example.com`);
  return `${url.protocol}//${url.host}`;
}

const invalid = (reason: string) => new AskanceError("invalid_config", `cors: ${reason}.`);
