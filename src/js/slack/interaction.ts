// From the form that Slack posts to what a person did.
import { parseBody } from "../http/body.js";
import { type Action, actionById, type Field } from "./actions.js";

/** The Slack user who clicked, as `identify` receives them. It has no name, as names can change. */
export interface SlackUser {
  readonly userId: string;
  /** The id of the user's own workspace. In a shared channel, it may not be your workspace. */
  readonly teamId: string | undefined;
}

interface Base {
  readonly action: Action;
  readonly ref: string;
  readonly user: SlackUser;
}

/** A press of a card's button. */
export interface Click extends Base {
  readonly type: "click";
  readonly triggerId: string;
  readonly responseUrl: string;
}

/** A dialog that was sent. */
export interface Submission extends Base {
  readonly type: "submission";
  readonly values: { readonly [name in Field["name"]]?: string };
}

/** The members of `block_actions` and `view_submission` that are read. */
interface Payload {
  readonly type?: string;
  readonly user?: { readonly id: string; readonly team_id?: string };
  readonly team?: { readonly id: string } | null;
  readonly trigger_id: string;
  readonly response_url: string;
  readonly actions?: readonly { readonly action_id: string; readonly value?: string }[];
  readonly view?: {
    readonly callback_id: string;
    readonly private_metadata: string;
    readonly state?: {
      readonly values?: Record<string, Record<string, { value?: string | null }>>;
    };
  };
}

/** Nothing for a link's button, or for what belongs to another part of the same Slack app. */
export function interactionOf(form: string): Click | Submission | undefined {
  const payload: Payload = Object(parseBody(new URLSearchParams(form).get("payload") ?? ""));
  const { type, actions, view } = payload;
  const action = actionById(type === "block_actions" ? actions?.[0]?.action_id : view?.callback_id);
  if (!action || !payload.user?.id) return undefined;
  const user = { userId: payload.user.id, teamId: payload.user.team_id ?? payload.team?.id };

  if (type === "block_actions") {
    const { trigger_id: triggerId, response_url: responseUrl } = payload;
    return { type: "click", action, ref: actions?.[0]?.value ?? "", user, triggerId, responseUrl };
  }
  if (type !== "view_submission" || !view) return undefined;
  const typed = (action.fields ?? []).map(({ name }) => [
    name,
    view.state?.values?.[name]?.[name]?.value ?? undefined,
  ]);
  const values = Object.fromEntries(typed);
  return { type: "submission", action, ref: view.private_metadata, user, values };
}
