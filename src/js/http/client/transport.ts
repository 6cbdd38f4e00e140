// One request to the API, and its failures as our errors.

import { AskanceError, messageOf } from "../../error.js";
import type { Awaitable } from "../../types/json.js";
import { checkOptions, type OptionTypes } from "../../util/options.js";
import { parseFrozen } from "../../util/plain.js";

/** The options of `connect`. */
export interface ConnectOptions {
  /** Headers for every request. A function is called each time, so it can renew a token. */
  readonly headers?: HeadersInit | (() => Awaitable<HeadersInit>) | undefined;
  /** Passed to `fetch`. Use `"include"` to send cookies to another origin. */
  readonly credentials?: RequestCredentials | undefined;
  /** The function that sends the requests. Default: the global `fetch`. */
  readonly fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
}

const OPTIONS: OptionTypes<ConnectOptions> = {
  headers: "any",
  credentials: "string",
  fetch: "function",
};

export interface Exchange {
  readonly method?: string;
  /** After `/v1`. */
  readonly path: string;
  readonly body?: string;
  readonly headers?: Record<string, string>;
  readonly signal?: AbortSignal | undefined;
  readonly runId?: string;
}

export interface Transport {
  /** Gives a response that is `ok`, or throws. */
  (exchange: Exchange): Promise<Response>;
  readonly url: string;
}

export function transport(url: string | URL, options: ConnectOptions): Transport {
  if (typeof url !== "string" && !(url instanceof URL)) {
    throw new AskanceError("invalid_config", "connect takes the URL of the server.");
  }
  checkOptions("connect's second argument", options, OPTIONS);
  const api = `${String(url)
    .trim()
    .replace(/(\/v1(\/runs)?)?\/*$/, "")}/v1`;

  async function request({ method, path, body, headers: own, signal, runId }: Exchange) {
    const { headers: given, credentials, fetch: send = fetch } = options;
    const headers = new Headers(typeof given === "function" ? await given() : given);
    for (const [name, value] of Object.entries(own ?? {})) headers.set(name, value);
    if (body !== undefined) headers.set("content-type", "application/json");
    const init = { method, headers, body, signal, ...(credentials && { credentials }) };
    const response = await overNetwork(send(api + path, init), signal);
    if (response.ok) return response;

    const { status } = response;
    const problem = await response.json().catch(() => undefined);
    if (typeof problem?.code === "string" && typeof problem.detail === "string") {
      throw new AskanceError(problem.code, problem.detail, { issues: problem.issues, runId });
    }
    // From a proxy, or from some other server.
    const code = status >= 500 ? "network" : (FOREIGN[status] ?? "invalid_config");
    const address = `${api}/${path.split(/[/?]/)[1]}`;
    throw new AskanceError(code, `${address} answered ${status}, and not as Askance.`, { runId });
  }
  return Object.assign(request, { url: api });
}

export async function fetchJson<T>(request: Transport, exchange: Exchange): Promise<T> {
  const text = await overNetwork((await request(exchange)).text(), exchange.signal);
  try {
    return parseFrozen(text || "null");
  } catch (cause) {
    const reason = `${request.url} does not answer as Askance.`;
    throw new AskanceError("invalid_config", reason, { cause });
  }
}

const FOREIGN: Record<number, AskanceError["code"]> = {
  401: "authentication",
  403: "forbidden",
  408: "network",
  413: "limit_exceeded",
  429: "rate_limit",
};

export function overNetwork<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return work.catch((cause) => {
    signal?.throwIfAborted();
    throw new AskanceError("network", `Cannot reach the server: ${messageOf(cause)}`, { cause });
  });
}

export const hasCode = (error: unknown, ...codes: string[]): error is AskanceError =>
  error instanceof AskanceError && codes.includes(error.code);

/** Whether the same request may fare better later. */
export const isPassing = (error: unknown): boolean =>
  hasCode(error, "network", "store_failed", "rate_limit");

/** Waits 250 ms, twice as long after each failure, and 8 s at most. An abort cuts it short. */
export function backOff(failures: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, 250 * 2 ** Math.min(failures, 5) * (1 - Math.random() / 4));
    signal?.addEventListener("abort", wake);
    if (signal?.aborted) wake();
  });
}

export const pathOf = (id: string, rest = ""): string => `/runs/${encodeURIComponent(id)}${rest}`;
