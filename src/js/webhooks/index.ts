// Notices as signed webhooks: https://www.standardwebhooks.com

import type { InputRequest } from "../types/request.js";
import type { InboxItem, Notice, Notifier } from "../types/team.js";
import { isHttpUrl, post, StatusError, withRetryAfter } from "../util/delivery.js";
import { checkOptions, invalidConfig, type OptionTypes } from "../util/options.js";
import { itemOf } from "../util/ref.js";
import { reporter } from "../util/report.js";
import { LONGEST_TIMER_MS } from "../util/waiting.js";
import { keyOf, signedHeaders } from "./signature.js";

/** The options of `webhookNotifier`. */
export interface WebhookOptions {
  /** The http(s) URL to post to. */
  readonly url: string;
  /**
   * The signing secret: `whsec_` followed by 24 to 64 bytes in Base64. To rotate it, pass a list of
   * the old and the new secret.
   */
  readonly secret: string | readonly string[];
  /** How long the receiver has to respond. Default 15,000. */
  readonly timeoutMs?: number | undefined;
  /** Called with the error of each failed attempt. Default: `console.error`. */
  readonly onError?: ((error: unknown) => unknown) | undefined;
}

/** The JSON body that `webhookNotifier` posts. More types may be added. */
export interface WebhookEvent {
  readonly type: `request.${Notice["reason"]}`;
  /** When it happened, in ISO 8601. */
  readonly timestamp: string;
  /** The request, with its run's id and owner, and the agent's `name`. */
  readonly data: InboxItem & { readonly name?: string };
}

const OPTIONS: OptionTypes<WebhookOptions> = {
  url: "string",
  secret: "any",
  timeoutMs: "number",
  onError: "function",
};

/**
 * Creates a `notify` callback that posts each notice to a URL, signed as a Standard Webhook. The
 * body has the request, but not the conversation. `sweep` retries a failed delivery.
 *
 * @example
 * const notify = webhookNotifier({ url: "https://example.com/hooks/askance", secret });
 * const agent = createAgent({ model, tools, notify });
 * @throws {AskanceError} `invalid_config` if an option is missing, wrong or unknown.
 */
export function webhookNotifier(options: WebhookOptions): Notifier<unknown> {
  checkOptions("webhookNotifier's argument", options, OPTIONS);
  const { url, secret, timeoutMs = 15_000 } = options;
  if (!isHttpUrl(url)) throw invalidConfig("a webhook's url must be http(s), with no password");
  if (!Number.isInteger(timeoutMs) || timeoutMs < 1 || timeoutMs > LONGEST_TIMER_MS) {
    throw invalidConfig("a webhook's timeoutMs must be a whole number from 1 to 2,147,483,647");
  }
  const keys = [secret].flat().map(keyOf);
  if (keys.length === 0) throw invalidConfig("a webhook needs at least one secret");
  const report = reporter(options.onError);

  return withRetryAfter(report, async (request, run, { id, reason, state, keep }) => {
    if (state === "gone") return;
    const body = JSON.stringify({
      type: `request.${reason}`,
      timestamp: new Date(timeOf(reason, request, run.updatedAt)).toISOString(),
      data: { ...itemOf(run, request), name: run.name },
    } satisfies WebhookEvent);
    try {
      const headers = await signedHeaders(keys, id, body);
      await (await post(url, { headers, body, timeoutMs })).body?.cancel();
    } catch (error) {
      if (!(error instanceof StatusError && error.status === 410)) throw error;
      keep("gone");
      report(error);
    }
  });
}

/** When the event happened, however much later it is sent. */
function timeOf(reason: Notice["reason"], request: InputRequest, updatedAt: number): number {
  const { requestedAt, answeredAt, votes = [], reminders = [] } = request;
  switch (reason) {
    case "opened":
      return requestedAt;
    case "voted":
      return votes.at(-1)?.at ?? updatedAt;
    case "reminder": {
      const times = reminders.map(({ afterMs }) => requestedAt + afterMs);
      return Math.max(requestedAt, ...times.filter((at) => at <= updatedAt));
    }
    case "settled":
      return answeredAt ?? updatedAt;
  }
}
