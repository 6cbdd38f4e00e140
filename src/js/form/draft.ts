// What has been typed into a card, as JSON. A control takes part only if it calls `keep`, which a
// secret's never does.
import type { Json } from "../types/json.js";

/** How to read one control's state, and how to put it back. */
interface State<T extends Json> {
  /** A saved value goes back only into the kind of control that it came from. */
  readonly kind: "text" | "options" | "menu" | "rows" | "open";
  get(): T;
  /** It may add controls inside its own node. They are visited next. */
  set(value: T): void;
}

const states = new WeakMap<Node, State<Json>>();

export function keep<T extends Json>(node: Node, state: State<T>): void {
  states.set(node, state);
}

function* statesIn(root: Node): Generator<State<Json>> {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode()) {
    const state = states.get(walker.currentNode);
    if (state) yield state;
  }
}

export const save = (root: Node): Json[] =>
  Array.from(statesIn(root), ({ kind, get }) => [kind, get()]);

const typeOf = (value: unknown): string => (Array.isArray(value) ? "array" : typeof value);

/** Says whether `saved` fitted the controls. If it did not, some of them may have been set. */
export function restore(root: Node, saved: readonly unknown[]): boolean {
  let at = 0;
  for (const { kind, get, set } of statesIn(root)) {
    const item = saved[at++];
    if (!Array.isArray(item) || item[0] !== kind || typeOf(item[1]) !== typeOf(get())) return false;
    set(item[1]);
  }
  return at === saved.length;
}
