const english = {
  approve: "Approve",
  reject: "Reject",
  rejectAndStop: "Reject and stop",
  submit: "Submit",
  skip: "Skip",
  decline: "Decline",
  edit: "Edit",
  discardEdits: "Discard edits",
  editing: "Above is the original request.",
  note: "Note",
  noteReaders: "The assistant reads it.",
  remember: "Always allow {tool} for new requests in this conversation",
  scope: "Only for: {scope}",
  deadline: "Answer by {time}",
  waiting: "Requests waiting: {count}",
  moved: "This just moved. Check it and try again.",
  tooLate: "Your answer came too late: it was already settled.",
  forbidden: "You are not allowed to answer this.",

  requestedBy: "Asked by",
  approvers: "Approvers",
  role: "Anyone with the role {role}",
  votes: "Votes",
  earlier: "Earlier reviews",
  approvalsNeeded: "Approvals still needed: {count} of {quorum}. One rejection ends it.",
  retriesNeeded: "Votes still needed to try again: {count} of {quorum}. Any other answer ends it.",
  oneAnswers: "One approver's answer is enough.",
  youApproved: "You have approved this. You can still reject it.",
  youRetried: "You have voted to try again.",
  retryChosen: "Another try asked for",
  sharedNote: "Note to the requester",
  sharedNoteReaders:
    "Approvers can read it. If your answer decides, so can the requester and the assistant.",
  privateNote: "Private note",
  privateNoteReaders: "For approvers and the record. The requester and the assistant never see it.",
  privately: "Private: {note}",
  deciding: "Waiting for approvers",
  othersDecide: "Others are deciding this. You do not need to do anything.",
  withdraw: "Withdraw",
  withdrawn: "Withdrawn",
  decided: "Decided by the approvers",
  notRun: "It was not run",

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
  example: "For example: {example}",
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
  stopped: "Rejected and stopped",
  declined: "Declined",
  answered: "Answered",
  dismissed: "Skipped",
  expired: "Expired",
  superseded: "Replaced by a new message",
  cancelled: "Cancelled",
  unresolved: "Outcome unknown",
  signed: "{status} by {name}",
  details: "Details",

  required: "Required",
  notNumber: "Must be a number",
  notWhole: "Must be a whole number, such as {first}",
  mismatch: "Is not in the right format",
  inexact: "Has too many digits to be sent exactly",
  ambiguous: "Can be read in two ways. Type {first} or {second}",
  incomplete: "Is not a complete date or time",
  shortYear: "Needs all four digits of the year",
  skippedTime: "Does not exist, because the clocks go forward then",
  notJson: "Is not valid JSON",
};

/** Every word that the form itself says. A `{name}` is filled in. */
export type Labels = Readonly<typeof english>;

/** The form's built-in English texts. Replace any of them with the element's `labels` property. */
export const defaultLabels: Labels = Object.freeze(english);

export type Blanks = Readonly<Record<string, string | number>>;

/** The person's language: its words, and the locale of its numbers and times. */
export interface Translator {
  readonly locale: string;
  t(label: keyof Labels, blanks?: Blanks): string;
}

/** It looks at the form each time, since a page may change its language while a card is open. */
export const translatorOf = (form: HTMLElement & { labels: Partial<Labels> }): Translator => ({
  get locale() {
    const language = form.closest<HTMLElement>("[lang]")?.lang;
    try {
      // A page in "en" leaves the region, and so the way to write a date, to the browser.
      if (language && !navigator.language.startsWith(language))
        return new Intl.Locale(language).baseName;
    } catch {
      // The page's `lang` is malformed, so the browser's stands.
    }
    return navigator.language;
  },
  t: (label, blanks = {}) =>
    (form.labels[label] ?? english[label]).replace(/{(\w+)}/g, (all, name) =>
      String(blanks[name] ?? all),
    ),
});
