import { capitalize, prose, reveal } from "./display.js";
import { type Child, h, newId } from "./dom.js";
import type { Translator } from "./labels.js";
import { Unreadable } from "./typed.js";

/** One pass over a card's controls. */
export interface Reading {
  /** By JSON Pointer: how to show a problem beside the control that gave that value. */
  readonly places: Map<string, (message: string) => void>;
  readonly problems: { path: string; message: string }[];
}

export interface Control {
  readonly node: HTMLElement;
  /** The value, or `undefined` if it was left empty. */
  read(path: string, reading: Reading): unknown;
}

export interface Caption {
  readonly label: string;
  readonly hint?: string | undefined;
  readonly required: boolean;
  /** For the eye, what is around the field already says what it is. */
  readonly quiet?: boolean | undefined;
}

/** Puts a label, a hint and a place for errors around one input, or around a group of them. */
export function field(
  translator: Translator,
  { label, hint, required, quiet }: Caption,
  body: HTMLElement | Child[],
  read: Control["read"],
): Control {
  const id = newId();
  const group = Array.isArray(body);
  const error = h("p", { part: "error", id: `${id}e` });
  const caption = h(
    group ? "legend" : "label",
    { part: "label", for: !group && id, class: quiet && "quiet", dir: "auto" },
    reveal(label),
    !required && [" ", h("small", {}, translator.t("optional"))],
  );
  const node = h(group ? "fieldset" : "div", { part: "field" }, [
    caption,
    prose("hint", hint, `${id}h`),
    body,
    error,
  ]);
  const described = group ? node : body;
  described.id = id;
  described.setAttribute("aria-describedby", `${hint ? `${id}h ` : ""}${id}e`);
  if (!group) body.ariaRequired = `${required}`;

  const clear = (): void => {
    error.replaceChildren();
    described.ariaInvalid = null;
  };
  const show = (message: string): void => {
    error.append(h("span", {}, reveal(capitalize(message))));
    described.ariaInvalid = "true";
  };
  node.addEventListener("input", clear);

  return {
    node,
    read(path, reading) {
      clear();
      reading.places.set(path, show);
      try {
        const value = read(path, reading);
        if (value === undefined && required) throw new Unreadable("required");
        return value;
      } catch (thrown) {
        if (!(thrown instanceof Unreadable)) throw thrown;
        reading.problems.push({ path, message: translator.t(thrown.label, thrown.blanks) });
        // It is not empty, so it keeps its place in a list.
        return null;
      }
    },
  };
}
