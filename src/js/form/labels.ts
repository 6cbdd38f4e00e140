const english = {
  approve: "Approve",
  reject: "Reject",
  submit: "Submit",
  skip: "Skip",
  decline: "Decline",
  edit: "Edit",
  discardEdits: "Discard edits",
  note: "Note",
  remember: "Always allow {tool} in this conversation",
  deadline: "Answer by {time}",
  waiting: "Requests waiting: {count}",

  questionsTitle: "A few questions",
  fieldsTitle: "Fill in the details",
  externalTitle: "Do this, then say how it went",
  unknownTitle: "Did this work?",

  answer: "Your answer",
  other: "Other",
  otherAnswer: "Other answer",
  optional: "(optional)",
  noAnswer: "No answer",
  yes: "Yes",
  no: "No",
  add: "Add",
  remove: "Remove",
  timeZone: "Time zone: {zone}",
  jsonHint: "Write this as JSON.",

  outcome: "What happened?",
  result: "Result",
  error: "What went wrong?",
  succeeded: "It worked",
  failed: "It did not work",
  retry: "Try again",
  retryHint: "If it did work, it will be done twice.",

  needsApproval: "Needs approval",
  needsAnswer: "Needs your answer",
  approved: "Approved",
  edited: "Approved with edits",
  remembered: "Always allowed from here on",
  rejected: "Rejected",
  declined: "Declined",
  answered: "Answered",
  dismissed: "Skipped",
  expired: "Expired",
  superseded: "Replaced by a new message",
  cancelled: "Cancelled",
  signed: "{status} by {name}",
  details: "Details",

  required: "Required",
  notNumber: "Must be a number",
  inexact: "Has too many digits to be sent exactly",
  ambiguous: "Can be read in two ways. Type {first} or {second}",
  incomplete: "Is not a complete date or time",
  skippedTime: "Does not exist, because the clocks go forward then",
  notJson: "Is not valid JSON",
};

/** Every word that the form itself says. A `{name}` is filled in. */
export type Labels = Readonly<typeof english>;

export const defaultLabels: Labels = Object.freeze(english);

export type Blanks = Readonly<Record<string, string | number>>;

/** The person's language: its words, and the locale of its numbers and times. */
export interface Voice {
  readonly locale: string;
  say(label: keyof Labels, blanks?: Blanks): string;
}

export function voiceOf(labels: Partial<Labels>, language: string | undefined): Voice {
  let locale = navigator.language;
  try {
    // A page in "en" leaves the region, and so the way to write a date, to the browser.
    if (language && !locale.startsWith(language)) locale = new Intl.Locale(language).baseName;
  } catch {
    // The page's `lang` is malformed, so the browser's stands.
  }
  return {
    locale,
    say: (label, blanks = {}) =>
      (labels[label] ?? english[label]).replace(/{(\w+)}/g, (all, name) =>
        String(blanks[name] ?? all),
      ),
  };
}
