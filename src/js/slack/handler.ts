// The route for Slack's clicks. Whether a person may answer is the engine's to say.

import { readText } from "../http/body.js";
import type { HostMethods, Lifetime } from "../http/host-methods.js";
import { problem, problemFrom } from "../http/problem.js";
import type { Awaitable } from "../types/json.js";
import type { Person } from "../types/team.js";
import { checkOptions, invalidConfig, type OptionTypes } from "../util/options.js";
import { reporter } from "../util/report.js";
import { API_OPTIONS, replyPrivately, type SlackApiOptions, slackApi } from "./api.js";
import { dialog, fieldErrors, refusalDialog } from "./dialog.js";
import { type Click, interactionOf, type SlackUser, type Submission } from "./interaction.js";
import { MESSAGES, Refusal, refusalOf } from "./refusals.js";
import { isFromSlack } from "./signature.js";

/** The options of `createSlackHandler`. */
export interface SlackHandlerOptions<Env = unknown> extends SlackApiOptions {
  /** The signing secret, from the Slack app's Basic Information page. */
  readonly signingSecret: string;
  /**
   * Returns the `actor` and `roles` that a Slack user has in your app. Use the same `actor` as
   * everywhere else. If it returns nothing, the user cannot answer.
   */
  identify(user: SlackUser, env: Env): Awaitable<Person | undefined | null | false>;
}

/** What `createSlackHandler` returns. Serve it at the Slack app's Request URL. */
export type SlackHandler<Env = unknown> = (
  request: Request,
  env?: Env,
  ctx?: Lifetime,
) => Promise<Response>;

const OPTIONS: OptionTypes<SlackHandlerOptions> = {
  ...API_OPTIONS,
  signingSecret: "string",
  identify: "function",
};

const MAX_BODY_BYTES = 2 ** 20;

/**
 * Creates the route that receives clicks on the cards of `slackNotifier`, and saves them as answers
 * through `handler`. Serve it at the Slack app's Request URL. `options` may be a function of a
 * Worker's `env`.
 *
 * @example
 * const slack = createSlackHandler(handler, {
 *   token,
 *   signingSecret,
 *   identify: ({ userId }) => userId === "U0123456789" && { actor: "lead-1", roles: ["lead"] },
 * });
 * @throws {AskanceError} `invalid_config` if `handler` is not from `createHandler` or
 * `createDurableHandler`, or an option is missing, wrong or unknown.
 */
export function createSlackHandler<Env = unknown>(
  handler: Pick<HostMethods<Env>, "inboxItem" | "answerInbox">,
  options: SlackHandlerOptions<Env> | ((env: Env) => SlackHandlerOptions<Env>),
): SlackHandler<Env> {
  if (typeof handler?.answerInbox !== "function") {
    throw invalidConfig("createSlackHandler takes what createHandler or createDurableHandler gave");
  }
  if (typeof options !== "function") settingsOf(options);

  return async (request, given, ctx) => {
    const env = given as Env;
    let report = reporter(undefined);
    try {
      const settings = settingsOf(typeof options === "function" ? options(env) : options);
      report = settings.report;
      if (request.method !== "POST") {
        const why = { code: "invalid_input", message: "Slack's route takes only POST." };
        return problem(405, why, { allow: "POST" });
      }
      const body = await readText(request, MAX_BODY_BYTES);
      if (!(await isFromSlack(settings.signingSecret, request.headers, body))) {
        const message = "The request has no signature of Slack's from the last five minutes.";
        return problem(401, { code: "authentication", message });
      }
      const interaction = interactionOf(body);
      const context = { ...settings, handler, env, ctx };
      if (interaction?.type === "submission") return await submit(interaction, context);
      if (interaction) await click(interaction, context);
      return acknowledge();
    } catch (error) {
      return problemFrom(error, report);
    }
  };
}

function settingsOf<Env>(options: SlackHandlerOptions<Env>) {
  checkOptions("createSlackHandler's second argument", options, OPTIONS);
  const { signingSecret, identify, onError } = options;
  if (!signingSecret) throw invalidConfig("signingSecret must be the Slack app's signing secret");
  if (!identify) {
    throw invalidConfig("identify is required: ({ userId, teamId }) => ({ actor, roles })");
  }
  return { signingSecret, identify, api: slackApi(options), report: reporter(onError) };
}

interface Context<Env> extends ReturnType<typeof settingsOf<Env>> {
  readonly handler: Pick<HostMethods<Env>, "inboxItem" | "answerInbox">;
  readonly env: Env;
  readonly ctx: Lifetime | undefined;
}

/** Slack closes a dialog only if the body is empty. */
const acknowledge = () => new Response(null);

async function click<Env>(pressed: Click, context: Context<Env>): Promise<void> {
  const { action, ref, responseUrl } = pressed;
  const { handler, env, ctx, report } = context;
  try {
    const person = await identify(pressed.user, context);
    if (action.fields) await openDialog(pressed, person, context);
    else await handler.answerInbox(ref, person, { input: action.input("") }, env, ctx);
  } catch (error) {
    // Slack waits three seconds for the acknowledgement, so that does not wait for this.
    const reply = replyPrivately(responseUrl, refusalOf(error, report).message).catch(report);
    ctx?.waitUntil?.(reply);
  }
}

/** Looks at the request first, so that nobody types a note in vain. */
async function openDialog<Env>(pressed: Click, person: Person, context: Context<Env>) {
  const item = await context.handler.inboxItem(pressed.ref, person, context.env);
  if (!item) throw new Refusal(MESSAGES.notYours);
  if (item.request.status !== "pending") throw new Refusal(MESSAGES.tooLate);
  const view = dialog(pressed.action, item);
  await context.api("views.open", { trigger_id: pressed.triggerId, view });
}

async function submit<Env>(sent: Submission, context: Context<Env>): Promise<Response> {
  const { handler, env, ctx, report } = context;
  const { text = "", ...notes } = sent.values;
  try {
    const person = await identify(sent.user, context);
    const answer = { input: sent.action.input(text), ...notes };
    await handler.answerInbox(sent.ref, person, answer, env, ctx);
    return acknowledge();
  } catch (error) {
    const { message, canRetry } = refusalOf(error, report);
    return Response.json(canRetry ? fieldErrors(sent.action, message) : refusalDialog(message));
  }
}

async function identify<Env>(user: SlackUser, context: Context<Env>): Promise<Person> {
  const person = await context.identify(user, context.env);
  if (!person) throw new Refusal(MESSAGES.unlinked);
  // A host may well give its whole record of the user.
  return { actor: person.actor, roles: person.roles };
}
