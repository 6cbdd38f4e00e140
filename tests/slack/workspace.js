// A Slack workspace on loopback: the Web API with its limits, and people who click.
import assert from "node:assert/strict";
import { createHmac, randomUUID } from "node:crypto";
import { verifySlackRequest } from "@slack/bolt/dist/receivers/verify-request.js";
import { receiver } from "../webhooks/receiver.js";
import { checkBlocks, checkText, checkView } from "./limits.js";

export const TOKEN = "xoxb-test";
export const SIGNING_SECRET = "test-signing-secret";

const decode = (text) =>
  text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

/** What a person reads in a message or a modal, block by block. */
export const textsOf = ({ blocks }) =>
  blocks
    .flatMap((block) => (block.type === "context" ? block.elements : (block.text ?? [])))
    .map(({ text }) => decode(text));

export const textOf = (message) => textsOf(message).join("\n");

export const buttonsOf = ({ blocks }) =>
  blocks.flatMap(({ type, elements }) => (type === "actions" ? elements : []));

export const labelsOf = (message) => buttonsOf(message).map(({ text }) => text.text);

export function signatureOf(body, { secret = SIGNING_SECRET, at = Date.now() } = {}) {
  const timestamp = Math.floor(at / 1000);
  const hex = createHmac("sha256", secret).update(`v0:${timestamp}:${body}`).digest("hex");
  return { "x-slack-request-timestamp": timestamp, "x-slack-signature": `v0=${hex}` };
}

export const formOf = (payload) => `${new URLSearchParams({ payload: JSON.stringify(payload) })}`;

export class Workspace {
  /** Cards and replies, as they now stand. */
  messages = [];
  views = [];
  /** What only one person was shown, as `{ user, text }`. */
  ephemeral = [];
  /** All that crossed the wire, as `[what, json]`. */
  traffic = [];
  /** `(method, args)` may give Slack's word for an error, or `{ status, headers }`. */
  fault = () => undefined;
  /** Takes `{ method, headers, body }` to the app's Request URL. */
  deliver;
  #triggers = new Set();
  #breaches = [];

  static async open(t) {
    const workspace = new Workspace();
    const server = await receiver(t, (response, _, post) => workspace.#serve(response, post));
    t.after(() => assert.deepEqual(workspace.#breaches, []));
    workspace.url = server.url;
    workspace.api = { token: TOKEN, baseUrl: `${server.url}/api` };
    return workspace;
  }

  get cards() {
    return this.messages.filter(({ thread_ts }) => !thread_ts);
  }

  /** The payload of a press. `user` is an id, and `card` the message as that person last saw it. */
  clickPayload(user, label, card = this.cards.at(-1)) {
    const { action_id, text, value } = buttonsOf(card).find(({ text }) => text.text === label);
    const trigger_id = randomUUID();
    this.#triggers.add(trigger_id);
    return {
      type: "block_actions",
      ...this.#envelope,
      user: { id: user, username: "someone", team_id: "T1" },
      trigger_id,
      response_url: `${this.url}/respond/${user}`,
      container: { type: "message", message_ts: card.ts, channel_id: card.channel },
      channel: { id: card.channel, name: "refunds" },
      message: { type: "message", ts: card.ts, blocks: card.blocks },
      actions: [{ type: "button", block_id: "b1", action_id, text, value, action_ts: "1.2" }],
    };
  }

  click = (...press) => this.send(this.clickPayload(...press));

  /** Sends the last modal. `typed` is by label. Gives the response's action, if it has one. */
  async submit(user, typed = {}) {
    const opened = this.views.at(-1);
    const inputs = opened.blocks.filter(({ type }) => type === "input");
    const values = inputs.map(({ block_id, label, element: { type, action_id }, optional }) => {
      assert.ok(optional || typed[label.text], `${label.text} is required`);
      return [block_id, { [action_id]: { type, value: typed[label.text] ?? null } }];
    });
    const ids = { id: "V1", team_id: "T1", app_id: "A1", bot_id: "B1", hash: "1" };
    const stack = { root_view_id: "V1", previous_view_id: null, close: null };
    const closing = { clear_on_close: false, notify_on_close: false };
    const state = { values: Object.fromEntries(values) };
    const response = await this.send({
      type: "view_submission",
      ...this.#envelope,
      user: { id: user, name: "someone", team_id: "T1" },
      trigger_id: randomUUID(),
      view: { ...opened, ...ids, ...stack, ...closing, state },
    });
    assert.equal(response.status, 200);
    const text = await response.text();
    if (!text) return undefined;
    const action = JSON.parse(text);
    this.traffic.push(["response_action", action]);
    if (action.view) checkView(action.view);
    const blocks = inputs.map(({ block_id }) => block_id);
    for (const id of Object.keys(action.errors ?? {})) assert.ok(blocks.includes(id));
    return action;
  }

  /** Signs as Slack does, which Slack's own verifier confirms. */
  send(payload) {
    this.traffic.push([payload.type, payload]);
    const body = formOf(payload);
    const headers = { "content-type": "application/x-www-form-urlencoded", ...signatureOf(body) };
    verifySlackRequest({ signingSecret: SIGNING_SECRET, body, headers });
    return this.deliver({ method: "POST", headers, body });
  }

  get #envelope() {
    return { team: { id: "T1", domain: "shop" }, api_app_id: "A1", token: "deprecated" };
  }

  #serve(response, { path, headers, body }) {
    const [, area, name] = path.split("/");
    const args = JSON.parse(body);
    const end = (json) => response.end(JSON.stringify(json));
    try {
      assert.equal(headers["content-type"], "application/json; charset=utf-8");
      if (area === "respond") return end(this.#respond(name, args, headers));
      if (headers.authorization !== `Bearer ${TOKEN}`) {
        return end({ ok: false, error: "invalid_auth" });
      }
      const fault = this.fault(name, args);
      if (fault?.status) return response.writeHead(fault.status, fault.headers).end();
      if (!fault) this.traffic.push([name, args]);
      const result = fault ? { error: fault } : this.#methods[name](args);
      end({ ok: !result.error, ...result });
    } catch (error) {
      this.#breaches.push(error.message);
      end({ ok: false, error: "invalid_blocks" });
    }
  }

  #respond(user, args, headers) {
    this.traffic.push(["response_url", args]);
    const { response_type, replace_original, text } = args;
    assert.deepEqual([response_type, replace_original], ["ephemeral", false]);
    assert.equal(headers.authorization, undefined);
    checkText("a reply", text, 4000);
    this.ephemeral.push({ user, text: decode(text) });
    return { ok: true };
  }

  #methods = {
    "chat.postMessage": (args) => {
      checkText("text", args.text, 4000);
      if (args.blocks) checkBlocks(args.blocks);
      assert.deepEqual([args.mrkdwn, args.unfurl_links, args.unfurl_media], [false, false, false]);
      // A post to a user lands in a channel with another id, and only that one can be updated.
      const channel = args.channel.replace(/^U/, "D");
      const ts = `1700000000.${String(this.traffic.length).padStart(6, "0")}`;
      this.messages.push({ ...args, channel, ts });
      return { channel, ts };
    },
    "chat.update": ({ channel, ts, text, blocks }) => {
      checkText("text", text, 4000);
      checkBlocks(blocks);
      const index = this.messages.findIndex((old) => old.ts === ts && old.channel === channel);
      if (index < 0) return { error: "message_not_found" };
      this.messages[index] = { channel, ts, text, blocks };
      return { channel, ts };
    },
    "views.open": ({ trigger_id, view }) => {
      if (!this.#triggers.delete(trigger_id)) return { error: "invalid_trigger_id" };
      checkView(view);
      this.views.push(view);
      return { view };
    },
  };
}
