import { h } from "./dom.js";
import { keep } from "./draft.js";
import type { Control } from "./field.js";

/** A place for a control that is made only when it is wanted. */
export interface Lazy {
  readonly node: HTMLElement;
  readonly control: Control | undefined;
  /** Makes the control, or throws it away with all that was typed in it. */
  toggle(open: boolean): void;
}

export function lazy(make: () => Control, onToggle?: (open: boolean) => void): Lazy {
  const node = h("div", { class: "fields" });
  let control: Control | undefined;
  function toggle(open: boolean): void {
    if (open === Boolean(control)) return;
    control = open ? make() : undefined;
    node.replaceChildren(...(control ? [control.node] : []));
    onToggle?.(open);
  }
  keep(node, { kind: "open", get: () => Boolean(control), set: toggle });
  return {
    node,
    toggle,
    get control() {
      return control;
    },
  };
}
