// A request as a Slack message.
import type { InputRequest } from "../types/request.js";
import type { InboxItem } from "../types/team.js";
import { type Action, actionsFor } from "./actions.js";
import { headline, progress, stillNeeded } from "./progress.js";
import {
  caption,
  escapeText,
  linesOf,
  oneLine,
  plainText,
  sections,
  sizeOf,
  truncate,
} from "./text.js";

/**
 * Slack refuses blocks past about 13,000 characters in all, and does not document it:
 * https://github.com/slackapi/bolt-js/issues/2509. The rest is kept for the votes.
 */
const CONTENT_SIZE = 9000;
const BUTTON_VALUE_SIZE = 2000;

export const summary = ({ message }: InputRequest): string => truncate(oneLine(message), 300);

/** `text` is what a phone's notification shows. */
export function card(item: InboxItem, link: string | undefined) {
  const { request } = item;
  return {
    text: escapeText(`${headline(request)}: ${summary(request)}`),
    blocks: [
      { type: "header", text: plainText(headline(request)) },
      ...(wholeBody(item, link) ?? shortBody(item, link)),
    ],
  };
}

export const reminder = (request: InputRequest): string =>
  escapeText(`Reminder: ${summary(request)} ${stillNeeded(request)}`);

function wholeBody(item: InboxItem, link: string | undefined): object[] | undefined {
  const { message, path = [], tool, args, details, issues = [] } = item.request;
  // Laying out megabytes, only to find them too long, would hold up the run.
  if (JSON.stringify([message, args, details]).length > CONTENT_SIZE) return undefined;
  const content = [
    ...sections(oneLine(message)),
    ...issues.flatMap((issue) =>
      sections(`The last answer was refused: ${oneLine(issue.message)}`),
    ),
    caption(truncate(oneLine(`Arguments of ${[...path, tool].join(" › ")}`), 1000)),
    ...sections(linesOf(args)),
    ...(details === undefined ? [] : [caption("Details"), ...sections(linesOf(details))]),
  ];
  const buttons = controls(item, link, true);
  if (sizeOf([content, buttons]) > CONTENT_SIZE) return undefined;
  return [...content, caption(progress(item.request)), ...buttons];
}

/** A part of the arguments could mislead, so it shows none. */
const shortBody = (item: InboxItem, link: string | undefined): object[] => [
  ...sections(summary(item.request)),
  ...sections(`This call of ${item.request.tool} is too long to show in Slack.`),
  caption(progress(item.request)),
  ...controls(item, link, false),
];

function controls({ ref, request }: InboxItem, link: string | undefined, isWhole: boolean) {
  const isPending = request.status === "pending";
  const actions = isPending && ref.length <= BUTTON_VALUE_SIZE ? actionsFor(request, isWhole) : [];
  const open = { type: "button", action_id: "askance_open", text: plainText("Open"), url: link };
  const elements = [...actions.map((action) => button(action, ref)), ...(link ? [open] : [])];
  const needsPage = isPending && (!isWhole || actions.length === 0);
  return [
    ...(needsPage ? sections(link ? "Open it to answer." : "Answer it in your inbox.") : []),
    ...(elements.length > 0 ? [{ type: "actions", elements }] : []),
  ];
}

const button = ({ id, label, style, warning }: Action, ref: string) => ({
  type: "button",
  action_id: id,
  text: plainText(label),
  value: ref,
  style,
  confirm: warning && {
    title: plainText(`${label}?`),
    text: plainText(warning),
    confirm: plainText(label),
    deny: plainText("Back"),
  },
});
