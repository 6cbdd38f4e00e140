// In a module without imports, the bundler writes these in where they are used.

/** Past these, what remains of a schema gets JSON editors. */
export const MAX_CONTROLS = 500;
export const MAX_CONTROL_DEPTH = 6;

export const MAX_RADIOS = 5;
export const MAX_FIRST_ROWS = 10;
/** A string that may be longer than this gets a box that takes several lines. */
export const LINE_LENGTH = 200;

/** Past these, a value is shown as JSON text: it is still whole, and cheap to lay out. */
export const MAX_VALUE_DEPTH = 4;
export const MAX_ENTRIES = 100;

/** How long a card must have stood still before a pointer can answer it. */
export const SETTLE_MS = 800;
/** No event tells that an element has moved, so its place is read this often. */
export const POLL_MS = 200;
