export type Child = Node | string | false | undefined | readonly Child[];

type Attributes = Readonly<Record<string, string | number | boolean | undefined>>;

/** Makes an element. A string child is always text, never markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === false) continue;
    element.setAttribute(name, value === true ? "" : String(value));
  }
  const append = (child: Child): void => {
    if (Array.isArray(child)) child.forEach(append);
    else if (child) element.append(child as Node | string);
  };
  append(children);
  return element;
}

let lastId = 0;

export const newId = (): string => `id${++lastId}`;

export function button(part: string, label: string, onClick: () => void): HTMLButtonElement {
  const element = h("button", { type: "button", part: `button ${part}` }, label);
  element.onclick = onClick;
  return element;
}

/** Makes `nodes` the children of `parent`. One that stays is not moved, and so keeps its focus. */
export function arrange(parent: Element, nodes: readonly Element[]): void {
  const wanted = new Set(nodes);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const node of nodes) {
    if (node === next) next = node.nextElementSibling;
    else parent.insertBefore(node, next);
  }
}

/** Scrolls no further than it takes to show the first error in `node`. */
export function scrollToError(node: Element): void {
  node.querySelector("[part~=error] > span")?.scrollIntoView({ block: "nearest" });
}

export function focusIn(node: Element): void {
  node.querySelector<HTMLElement>("input, textarea, select, button")?.focus();
}
