// Calls to Slack's Web API.

import { isHttpUrl, post } from "../util/delivery.js";
import { invalidConfig, type OptionTypes } from "../util/options.js";
import { escapeText } from "./text.js";

export interface SlackApiOptions {
  /** The Slack app's bot token, with the scope `chat:write`. */
  readonly token: string;
  /** The address of Slack's Web API. Default `"https://slack.com/api"`. */
  readonly baseUrl?: string | undefined;
  /** Called with each failure that the person in Slack cannot fix. Default: `console.error`. */
  readonly onError?: ((error: unknown) => unknown) | undefined;
}

export const API_OPTIONS: OptionTypes<SlackApiOptions> = {
  token: "string",
  baseUrl: "string",
  onError: "function",
};

const TIMEOUT_MS = 10_000;

/** Slack answered `ok: false`. `code` is its word for why. */
export class SlackError extends Error {
  readonly code: string;

  constructor(method: string, code: string) {
    super(`Slack refused ${method}: ${code}.`);
    this.code = code;
  }
}

export type SlackApi = <Result>(method: string, args: object) => Promise<Result>;

export function slackApi({ token, baseUrl = "https://slack.com/api" }: SlackApiOptions): SlackApi {
  // `fetch` would quote a token that is no valid header in its error.
  if (!/^[!-~]+$/.test(token ?? "")) throw invalidConfig("token must be a Slack app's bot token");
  if (!isHttpUrl(baseUrl)) throw invalidConfig("Slack's baseUrl must be an http(s) URL");
  const headers = { authorization: `Bearer ${token}` };

  return async (method, args) => {
    const url = `${baseUrl.replace(/\/$/, "")}/${method}`;
    const response = await post(url, {
      headers,
      body: JSON.stringify(args),
      timeoutMs: TIMEOUT_MS,
    });
    const result = await response.json();
    if (result?.ok !== true) throw new SlackError(method, String(result?.error));
    return result;
  };
}

/** Shows a message to the person who clicked, and to nobody else. */
export async function replyPrivately(responseUrl: string, text: string): Promise<void> {
  const message = { response_type: "ephemeral", replace_original: false, text: escapeText(text) };
  const body = JSON.stringify(message);
  await (await post(responseUrl, { body, timeoutMs: TIMEOUT_MS })).body?.cancel();
}
