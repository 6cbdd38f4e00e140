// Posts a card for each approvers' request, and keeps it up to date.

import type { Awaitable } from "../types/json.js";
import type { InboxItem, Notifier } from "../types/team.js";
import { isHttpUrl, withRetryAfter } from "../util/delivery.js";
import { checkOptions, invalidConfig, type OptionTypes } from "../util/options.js";
import { itemOf } from "../util/ref.js";
import { reporter } from "../util/report.js";
import { API_OPTIONS, type SlackApi, type SlackApiOptions, SlackError, slackApi } from "./api.js";
import { card, reminder } from "./card.js";

type Channels = string | readonly string[];

/** The options of `slackNotifier`. */
export interface SlackNotifierOptions extends SlackApiOptions {
  /**
   * The ids of the channels or users to post cards to. A function is called again at each vote and
   * reminder, so an escalated request can reach a new channel.
   */
  readonly channel: Channels | ((item: InboxItem) => Awaitable<Channels | undefined>);
  /**
   * Returns the URL of your own page for a request. The whole channel sees the URL, so never return
   * a signed link.
   */
  readonly link?: ((item: InboxItem) => Awaitable<string | undefined>) | undefined;
}

const OPTIONS: OptionTypes<SlackNotifierOptions> = {
  ...API_OPTIONS,
  channel: "any",
  link: "function",
};

/** A posted card. These are saved with the run, by the name that `channel` gave. */
interface Posted {
  readonly channel: string;
  readonly ts: string;
  /** The id of the last notice that alerted this channel, so that a retry does not do it again. */
  readonly alerted: string;
}

/** Slack's errors for a message that can never be updated again. */
const GONE = [
  "message_not_found",
  "channel_not_found",
  "is_inactive",
  "cant_update_message",
  "edit_window_closed",
];
const POST_AS_IS = { mrkdwn: false, parse: "none", unfurl_links: false, unfurl_media: false };
const URL_SIZE = 3000;

/**
 * Creates a `notify` callback that posts each approvers' request to Slack as a card with buttons,
 * and keeps the card up to date. Use `createSlackHandler` to receive the clicks.
 *
 * @example
 * const notify = slackNotifier({ token, channel: "C0123456789" });
 * const handler = createHandler({ name: "refunds", model, tools, notify }, { authenticate });
 * @throws {AskanceError} `invalid_config` if an option is missing, wrong or unknown.
 */
export function slackNotifier(options: SlackNotifierOptions): Notifier<unknown> {
  checkOptions("slackNotifier's argument", options, OPTIONS);
  const { channel, link } = options;
  const api = slackApi(options);
  if (typeof channel !== "function") checkChannels(channel);

  const channelsFor = async (item: InboxItem) =>
    checkChannels(typeof channel === "function" ? ((await channel(item)) ?? []) : channel);

  return withRetryAfter(reporter(options.onError), async (request, run, notice) => {
    // The person who chats answers the others, and they may be private.
    if (!request.approvers) return;
    const item = itemOf(run, request);
    const wanted = request.status === "pending" ? await channelsFor(item) : [];
    const message = card(item, checkLink(await link?.(item)));
    const cards = new Map<string, Posted>(Array.isArray(notice.state) ? notice.state : []);

    async function show(name: string): Promise<void> {
      const old = cards.get(name);
      if (old && (await update(api, old, message))) {
        if (notice.reason !== "reminder" || old.alerted === notice.id) return;
        const reply = { thread_ts: old.ts, reply_broadcast: true, text: reminder(request) };
        await api("chat.postMessage", { channel: old.channel, ...reply, ...POST_AS_IS });
        cards.set(name, { ...old, alerted: notice.id });
      } else if (wanted.includes(name)) {
        const args = { channel: name, ...message, ...POST_AS_IS };
        const { channel, ts } = await api<Posted>("chat.postMessage", args);
        cards.set(name, { channel, ts, alerted: notice.id });
      }
    }

    // A channel that fails must not keep the card from the others.
    const results = await Promise.allSettled([...new Set([...cards.keys(), ...wanted])].map(show));
    notice.keep([...cards]);
    for (const result of results) if (result.status === "rejected") throw result.reason;
  });
}

/** Whether the card is still there. */
async function update(api: SlackApi, { channel, ts }: Posted, message: object): Promise<boolean> {
  try {
    await api("chat.update", { channel, ts, ...message, parse: "none" });
    return true;
  } catch (error) {
    if (error instanceof SlackError && GONE.includes(error.code)) return false;
    throw error;
  }
}

function checkChannels(given: Channels): string[] {
  const channels = [given].flat();
  if (channels.every((channel) => typeof channel === "string" && channel)) return channels;
  throw invalidConfig("channel must give the id of a Slack channel, or a list of them");
}

function checkLink(url: string | undefined): string | undefined {
  if (url === undefined) return undefined;
  const href = isHttpUrl(url) && new URL(url).href;
  if (href && href.length <= URL_SIZE) return href;
  throw invalidConfig(`link must give an http(s) URL of at most ${URL_SIZE} characters`);
}
