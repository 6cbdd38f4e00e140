import type { Child } from "../dom.js";
import type { Reading } from "../field.js";
import type { Labels } from "../labels.js";

/** A button that answers. */
export interface Action {
  readonly label: keyof Labels;
  /** Gives the answer's `input`. An action without it dismisses the request. */
  read?(reading: Reading): unknown;
}

/** What one kind of request puts on its card. */
export interface Body {
  readonly content?: Child;
  /** Shown under the notes. */
  readonly footer?: Child;
  /** The first is the main one. Enter triggers it only if it is "submit". */
  readonly actions: readonly Action[];
}

export const SKIP: Action = { label: "skip" };
export const APPROVE: Action = { label: "approve", read: () => ({ approved: true }) };
export const REJECT: Action = { label: "reject", read: () => ({ approved: false }) };
