import { h } from "./dom.js";
import { POLL_MS, SETTLE_MS } from "./limits.js";

const parentOf = (node: Element): Element | undefined =>
  node.assignedSlot ?? node.parentElement ?? (node.parentNode as ShadowRoot | null)?.host;

/**
 * Keeps a press that was aimed at something else from the buttons in `actions`, just after `card`
 * has appeared or moved, and shows `notice` instead. Call the result when the card is laid out.
 */
export function guard(card: HTMLElement, actions: HTMLElement, notice: string): () => void {
  const note = h("small", { "aria-live": "polite" });
  let lastPlace = Infinity;
  let lastLayout = Infinity;
  let poll: ReturnType<typeof setTimeout> | undefined;
  let settling: typeof poll;
  let ignored = false;

  function look(): void {
    const { x, y } = card.getBoundingClientRect();
    // Scrolling alone leaves this sum as it is. A page that shrinks, and so scrolls, does not.
    let layout = x + y;
    for (let box = parentOf(card); box; box = parentOf(box)) {
      layout += box.scrollLeft + box.scrollTop + box.scrollHeight;
    }
    if (Math.abs(x + y - lastPlace) > 2 && Math.abs(layout - lastLayout) > 2) {
      actions.className = "moved";
      clearTimeout(settling);
      settling = setTimeout(() => {
        actions.className = "";
      }, SETTLE_MS);
    }
    lastPlace = x + y;
    lastLayout = layout;
    clearTimeout(poll);
    if (card.isConnected) poll = setTimeout(look, POLL_MS);
  }

  actions.append(note);
  card.onmousemove = look;
  // A tap fires this too. Refusing it keeps the focus off the button, where Space would answer.
  actions.onmousedown = ({ detail }) => {
    look();
    note.textContent = actions.className && notice;
    ignored = Boolean(actions.className) || detail > 1;
    return !ignored;
  };
  // A click from a key or a screen reader has no `detail`.
  actions.addEventListener(
    "click",
    (event) => event.detail && ignored && event.stopPropagation(),
    true,
  );
  return look;
}
