import { type Child, h } from "./dom.js";
import type { Voice } from "./labels.js";
import { isObject } from "./shape.js";

// Emoji are matched first and left alone, since their joiners and selectors hide nothing.
const EMOJI = String.raw`\p{ExtPict}[\p{EMod}\ufe0f]?(?:\u200d\p{ExtPict}[\p{EMod}\ufe0f]?)*`;
const UNSEEN = String.raw`(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{DI}\u2800]`;
const IN_PROSE = new RegExp(`${EMOJI}|((?:${UNSEEN}){1,99})`, "gu");
// In a value, an unusual space matters too, and so does any space at either end.
const IN_VALUE = new RegExp(
  String.raw`${EMOJI}|((?:${UNSEEN}|(?! )\p{Zs}){1,99}|^\s|[ \t]$)`,
  "gu",
);

/** Past these, a value is shown as JSON text: it is still whole, and cheap to lay out. */
const MAX_DEPTH = 4;
const MAX_ENTRIES = 100;

const codeOf = (character: string): string =>
  `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;

/** Text with each invisible or direction-changing character replaced by a mark that names it. */
export function reveal(text: string, unseen = IN_PROSE): Child[] {
  const pieces: Child[] = [];
  let end = 0;
  for (const { 1: found, index } of text.matchAll(unseen)) {
    if (!found) continue;
    const codes = [...found].map(codeOf).join(" ");
    pieces.push(text.slice(end, index), h("mark", { part: "unseen", dir: "ltr" }, codes));
    end = index + found.length;
  }
  return [...pieces, text.slice(end)];
}

/** Words from the model, a tool or a person. */
export const prose = (part: string, text: string | undefined, id?: string): Child =>
  text && h("p", { part, id, dir: "auto" }, reveal(text));

export const pairs = (entries: readonly (readonly [string, Child])[]): HTMLElement =>
  h(
    "dl",
    {},
    entries.map(([name, value]) => [h("dt", {}, reveal(name, IN_VALUE)), h("dd", {}, value)]),
  );

/** The whole of a JSON value. Nothing is cut, folded or scrolled out of sight. */
export function showValue(value: unknown, depth = 0): Child {
  if (typeof value === "string" && value) return h("bdi", {}, reveal(value, IN_VALUE));
  const entries = typeof value === "object" && value ? Object.entries(value) : [];
  if (!entries.length || entries.length > MAX_ENTRIES || depth >= MAX_DEPTH) {
    return h("code", {}, reveal(JSON.stringify(value) ?? "", IN_VALUE));
  }
  const shown = entries.map(([name, item]) => [name, showValue(item, depth + 1)] as const);
  if (isObject(value)) return pairs(shown);
  return h(
    "ul",
    {},
    shown.map(([, item]) => h("li", {}, item)),
  );
}

/** A value in a box of its own, or nothing if there is none to show. */
export function panel(part: string, value: unknown): HTMLElement | undefined {
  if (value === undefined || (isObject(value) && !Object.keys(value).length)) return undefined;
  return h("div", { part: `panel ${part}` }, showValue(value));
}

export function showTime(at: number, { locale }: Voice): string {
  return new Date(at).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });
}

export const capitalize = (text: string): string => text.replace(/^./, (c) => c.toUpperCase());

/** "first_name" and "firstName" both give "First name". */
export const humanize = (name: string): string =>
  capitalize(
    name
      .replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (c) => ` ${c.toLowerCase()}`)
      .replaceAll("_", " ")
      .trim(),
  ) || JSON.stringify(name);
