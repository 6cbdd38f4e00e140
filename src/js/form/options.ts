import { reveal } from "./display.js";
import { h, newId } from "./dom.js";
import { keep } from "./draft.js";
import type { Option } from "./shape.js";

export interface OptionList {
  readonly node: HTMLElement;
  readonly inputs: readonly HTMLInputElement[];
  chosen(): unknown[];
}

export const labelOf = ({ label, value }: Option): string =>
  typeof label === "string"
    ? label
    : typeof value === "string" && value
      ? value
      : JSON.stringify(value);

export const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Radios or checkboxes. Those whose values are in `initial` start out chosen. */
export function optionList(
  type: "radio" | "checkbox",
  options: readonly Option[],
  initial: readonly unknown[] = [],
): OptionList {
  const name = newId();
  const inputs: HTMLInputElement[] = [];
  const rows = options.map((option) => {
    const { description, preview } = option;
    const id = newId();
    const input = h("input", {
      type,
      name,
      checked: initial.some((value) => same(value, option.value)),
      "aria-labelledby": id,
      "aria-describedby": `${id}d`,
    });
    inputs.push(input);
    return h("label", { part: "option" }, [
      input,
      h("span", { id, dir: "auto" }, reveal(labelOf(option))),
      h("span", { id: `${id}d`, part: "hint", dir: "auto" }, [
        description && reveal(description),
        preview && h("code", { part: "panel preview" }, reveal(preview)),
      ]),
    ]);
  });
  const brief = options.every((o) => !o.description && !o.preview && labelOf(o).length < 25);
  const node = h("div", { class: brief ? "row" : "stack" }, rows);
  keep(node, {
    kind: "options",
    get: () => inputs.flatMap(({ checked }, at) => (checked ? [at] : [])),
    set(checked) {
      for (const [at, input] of inputs.entries()) input.checked = checked.includes(at);
      // Other fields may depend on the choice.
      node.dispatchEvent(new Event("change"));
    },
  });
  return {
    node,
    inputs,
    chosen: () => options.filter((_, at) => inputs[at]?.checked).map(({ value }) => value),
  };
}
