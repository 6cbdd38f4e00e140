// Runs hooks in Node with the real react-dom. The components draw nothing, so it needs no document.
import { createRoot } from "react-dom/client";

/** React is mounted until the test ends. */
export function render(t, element) {
  // react-dom asks the window for the current event and the focused element.
  globalThis.window ??= { HTMLIFrameElement: class {} };
  const document = { addEventListener() {} };
  const root = createRoot({ ...document, nodeType: 1, tagName: "DIV", ownerDocument: document });
  root.render(element);
  t.after(() => root.unmount());
  return root;
}
