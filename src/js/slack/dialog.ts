// The modals in which a person types a note or an answer.
import type { InboxItem } from "../types/team.js";
import type { Action, Field } from "./actions.js";
import { summary } from "./card.js";
import { plainText, sections, truncate } from "./text.js";

export const dialog = ({ id, label, fields = [] }: Action, { ref, request }: InboxItem) => ({
  type: "modal",
  callback_id: id,
  private_metadata: ref,
  title: plainText(label),
  submit: plainText("Send"),
  blocks: [...sections(summary(request)), ...fields.map(input)],
});

const input = ({ name, label, hint, optional }: Field) => ({
  type: "input",
  block_id: name,
  label: plainText(label),
  hint: plainText(hint),
  optional,
  element: { type: "plain_text_input", action_id: name, multiline: true },
});

/** The response that keeps a dialog open, with the reason under its first box. */
export const fieldErrors = ({ fields }: Action, reason: string) => ({
  response_action: "errors",
  errors: { [fields?.[0]?.name ?? "text"]: truncate(reason, 300) },
});

/** The response that replaces a dialog whose answer can never be taken. */
export const refusalDialog = (reason: string) => ({
  response_action: "update",
  view: { type: "modal", title: plainText("Not saved"), blocks: sections(reason) },
});
