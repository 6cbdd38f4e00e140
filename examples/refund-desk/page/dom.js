export const $ = (selector) => document.querySelector(selector);

/** An element. A string among its children stays text. */
export function h(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

const shown = new WeakMap();

/** Draws a list again only if its items have changed, so that the focus stays where it is. */
export function showList(list, items, draw) {
  const json = JSON.stringify(items);
  if (shown.get(list) !== json) list.replaceChildren(...items.map(draw));
  shown.set(list, json);
}

export const showTime = (at) =>
  new Date(at).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

/** Makes a listener whose failure is shown on the page. */
export const reporting =
  (work) =>
  async (...args) => {
    $("#problem").textContent = "";
    try {
      await work(...args);
    } catch (error) {
      $("#problem").textContent = error.message;
    }
  };
