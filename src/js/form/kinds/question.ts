import type { Choice, Question, QuestionRequest } from "../../types/request.js";
import type { Scope } from "../controls.js";
import { prose } from "../display.js";
import { h } from "../dom.js";
import { entry } from "../entry.js";
import { type Control, field, type Reading } from "../field.js";
import type { Translator } from "../labels.js";
import { optionList } from "../options.js";
import { type Option, pointer } from "../shape.js";
import { type Body, SKIP } from "./body.js";

function ask(question: Question, translator: Translator, quiet: boolean): Control {
  const { multiSelect, required, allowFreeText } = question;
  const caption = { label: question.question, required, quiet };
  const text = entry(translator, { type: "string" });
  text.input.placeholder = question.placeholder ?? "";
  const choice = (values: string[], freeText: unknown): Choice | undefined => {
    if (typeof freeText === "string") return { values, freeText };
    return values.length ? { values } : undefined;
  };
  if (!question.options.length) {
    return field(translator, caption, text.input, () => choice([], text.read()));
  }

  // The form's own options have values that are not strings, unlike any of the model's.
  const options: Option[] = [...question.options];
  if (!required && !multiSelect) options.push({ value: null, label: translator.t("noAnswer") });
  if (allowFreeText) options.push({ value: true, label: translator.t("other") });
  const list = optionList(multiSelect ? "checkbox" : "radio", options);
  const other = allowFreeText ? list.inputs.at(-1) : undefined;
  if (other) {
    text.input.ariaLabel = translator.t("otherAnswer");
    text.input.oninput = () => {
      other.checked = true;
    };
    const row = h("div", { class: "other" }, other.parentElement ?? undefined, text.input);
    list.node.append(row);
  }
  return field(translator, caption, [list.node], () => {
    const values = list.chosen().filter((value) => typeof value === "string");
    // Picking a radio unpicks Other, but says nothing against the words that are still in its box.
    const isMeant = other?.checked || (!multiSelect && values.length > 0);
    return choice(values, isMeant && text.read());
  });
}

export function question({ questions, message }: QuestionRequest, { translator }: Scope): Body {
  const asked = questions.map((one) => {
    const isTitle = questions.length === 1 && one.question === message;
    return { ...one, ...ask(one, translator, isTitle), header: isTitle ? undefined : one.header };
  });
  const read = (reading: Reading) =>
    Object.fromEntries(
      asked
        .map(({ key, read }) => [key, read(pointer("", key), reading)])
        .filter(([, choice]) => choice),
    );
  return {
    content: asked.map(({ header, node }) => h("div", {}, prose("header", header), node)),
    actions: [{ label: "submit", read }, SKIP],
  };
}
