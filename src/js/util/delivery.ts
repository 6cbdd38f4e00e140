// What the built-in notifiers share: a POST with a time limit, and what becomes of a failure.
// When a notice is tried again is the engine's to say: see src/run/outbox.rs.
import { messageOf } from "../error.js";
import type { Notice, Notifier } from "../types/team.js";
import { isObject } from "./plain.js";

const LONGEST_RETRY_AFTER_MS = 3_600_000;

/** A response that is no success. `retryAt` is from its `Retry-After`. */
export class StatusError extends Error {
  readonly status: number;
  readonly retryAt: number | undefined;

  constructor(url: string, { status, headers }: Response) {
    super(`${new URL(url).origin} answered ${status}.`);
    this.status = status;
    const [value, now] = [headers.get("retry-after") ?? "", Date.now()];
    const at = /^\d+$/.test(value) ? now + Number(value) * 1000 : Date.parse(value);
    this.retryAt = at > now ? Math.min(at, now + LONGEST_RETRY_AFTER_MS) : undefined;
  }
}

interface Post {
  readonly headers?: Record<string, string>;
  readonly body: string;
  readonly timeoutMs: number;
}

/** Posts JSON, and gives a 2xx response or throws. An error names no path, which may be a secret. */
export async function post(url: string, { headers, body, timeoutMs }: Post): Promise<Response> {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json; charset=utf-8", ...headers },
    body,
    redirect: "manual",
    signal: AbortSignal.timeout(timeoutMs),
  }).catch((cause) => {
    throw new Error(`Cannot reach ${new URL(url).origin}: ${messageOf(cause)}`, { cause });
  });
  if (response.ok) return response;
  await response.body?.cancel();
  throw new StatusError(url, response);
}

/** Whether `fetch` would take it. */
export function isHttpUrl(url: unknown): url is string {
  if (typeof url !== "string" || !URL.canParse(url)) return false;
  const { protocol, username, password } = new URL(url);
  return /^https?:$/.test(protocol) && !username && !password;
}

/** Reports each failure, which the engine would only retry, and heeds `Retry-After`. */
export function withRetryAfter(
  report: (error: unknown) => void,
  deliver: Notifier<unknown>,
): Notifier<unknown> {
  return async (request, run, notice) => {
    let { own, retryAt } = (isObject(notice.state) ? notice.state : {}) as {
      own?: Notice["state"];
      retryAt?: number;
    };
    if (retryAt && Date.now() < retryAt) throw new Error("The receiver asked for more time.");
    const keep = (state: unknown) => {
      own = state as Notice["state"];
      notice.keep({ own });
    };
    try {
      await deliver(request, run, { ...notice, state: own, keep });
    } catch (error) {
      if (error instanceof StatusError) notice.keep({ own, retryAt: error.retryAt });
      report(error);
      throw error;
    }
  };
}
