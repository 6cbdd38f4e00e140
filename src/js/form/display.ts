import type { JsonSchema } from "../types/json.js";
import { isObject } from "../util/plain.js";
import { type Child, h } from "./dom.js";
import type { Translator } from "./labels.js";
import { MAX_ENTRIES, MAX_VALUE_DEPTH } from "./limits.js";
import { member, shapeOf } from "./shape.js";

// What hides nothing is matched first and left alone: emoji with their joiners and selectors, CRLF,
// a non-joiner inside a Persian word, and one no-break space between two words.
const ORDINARY = String.raw`\p{ExtPict}[\p{EMod}\ufe0f]?(?:\u200d\p{ExtPict}[\p{EMod}\ufe0f]?)*|(?!^)\r\n|(?<=\p{sc=Arab})\u200c(?=\p{sc=Arab})|(?<=[\p{L}\p{N}])\xa0(?=[\p{L}\p{N}\p{Sc}:;!?])`;
const UNSEEN = String.raw`(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{DI}\u2800]`;
const IN_PROSE = new RegExp(`${ORDINARY}|((?:${UNSEEN}){1,99})`, "gu");
// In a value, an unusual space matters too, and so does any space at either end.
const IN_VALUE = new RegExp(
  String.raw`${ORDINARY}|((?:${UNSEEN}|(?! )\p{Zs}){1,99}|^\s|[ \t]$)`,
  "gu",
);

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

/** The whole of a JSON value. Nothing is cut, folded or scrolled out of sight. `schema` has titles. */
export function showValue(value: unknown, schema?: unknown, root?: JsonSchema, depth = 0): Child {
  if (typeof value === "string" && value) return h("bdi", {}, reveal(value, IN_VALUE));
  const entries = typeof value === "object" && value ? Object.entries(value) : [];
  if (!entries.length || entries.length > MAX_ENTRIES || depth >= MAX_VALUE_DEPTH) {
    return h("code", {}, reveal(JSON.stringify(value) ?? "", IN_VALUE));
  }
  const { properties, items } = shapeOf(schema, root);
  const titleOf = (name: string) => shapeOf(member(properties, name), root).title || name;
  // Two members must never look like one.
  const distinct = new Set(entries.map(([name]) => titleOf(name))).size === entries.length;
  const shown = entries.map(([name, item]): [string, Child] => [
    distinct ? titleOf(name) : name,
    showValue(item, member(properties, name) ?? items, root, depth + 1),
  ]);
  if (isObject(value)) return pairs(shown);
  return h(
    "ul",
    {},
    shown.map(([, item]) => h("li", {}, item)),
  );
}

/** A value in a box of its own, or nothing if there is none to show. */
export function panel(
  part: string,
  value: unknown,
  schema?: unknown,
  root?: JsonSchema,
): HTMLElement | undefined {
  if (value === undefined || (isObject(value) && !Object.keys(value).length)) return undefined;
  return h("div", { part: `panel ${part}` }, showValue(value, schema, root));
}

export function showTime(at: number, { locale }: Translator): string {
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
