// The buttons of a card, and the answer that each gives. Their ids live on in posted cards.
import type { InputRequest } from "../types/request.js";

/** A text box of a dialog. */
export interface Field {
  readonly name: "text" | "note" | "privateNote";
  readonly label: string;
  readonly hint: string;
  readonly optional?: true;
}

export interface Action {
  readonly id: `askance_${string}`;
  /** Also its dialog's title, so 24 characters at most. */
  readonly label: string;
  readonly style?: "primary" | "danger";
  /** With these it opens a dialog. Without, the click is the answer. */
  readonly fields?: readonly Field[];
  /** Slack shows this first, and lets the person go back. */
  readonly warning?: string;
  /** The answer's `input`, given what was typed in the field `text`. */
  input(text: string): unknown;
}

const NOTES: readonly Field[] = [
  { name: "note", label: "Note", hint: "The person who asked will read this.", optional: true },
  {
    name: "privateNote",
    label: "Private note",
    hint: "For approvers and the record. It is not posted in Slack.",
    optional: true,
  },
];

const textField = (label: string): Field[] => [
  { name: "text", label, hint: "The person who asked may read this." },
];

const APPROVE: Action = {
  id: "askance_approve",
  label: "Approve",
  style: "primary",
  input: () => ({ approved: true }),
};

const REJECT: Action = {
  id: "askance_reject",
  label: "Reject",
  style: "danger",
  fields: NOTES,
  input: () => ({ approved: false }),
};

const OUTCOMES: readonly Action[] = [
  {
    id: "askance_succeeded",
    label: "It succeeded",
    fields: NOTES,
    input: () => ({ action: "succeeded" }),
  },
  { id: "askance_failed", label: "It failed", fields: NOTES, input: () => ({ action: "failed" }) },
  {
    id: "askance_retry",
    label: "Run it again",
    style: "danger",
    warning: "If it worked the first time, it will be done twice.",
    input: () => ({ action: "retry" }),
  },
];

const RESULTS: readonly Action[] = [
  {
    id: "askance_result",
    label: "Give the result",
    style: "primary",
    fields: textField("Result"),
    input: (result) => ({ result }),
  },
  {
    id: "askance_error",
    label: "Report a failure",
    fields: textField("What went wrong"),
    input: (error) => ({ error }),
  },
];

const ANSWER: Action = {
  id: "askance_answer",
  label: "Answer",
  style: "primary",
  fields: textField("Answer"),
  input: (text) => text,
};

export const actionById = (id: unknown): Action | undefined =>
  [APPROVE, REJECT, ...OUTCOMES, ...RESULTS, ANSWER].find((action) => action.id === id);

/** Someone who cannot see the whole of a request may refuse it, and nothing else. */
export function actionsFor({ kind, schema }: InputRequest, isWhole: boolean): readonly Action[] {
  if (!isWhole) return kind === "review" ? [REJECT] : [];
  switch (kind) {
    case "review":
      return [APPROVE, REJECT];
    case "unknown_outcome":
      return OUTCOMES;
    case "external_tool":
      return RESULTS;
    case "tool_input": {
      const { type, enum: choices } = Object(schema);
      return type === "string" && !choices ? [ANSWER] : [];
    }
    default:
      return [];
  }
}
