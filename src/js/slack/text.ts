// Other people's text, made safe for Slack: it can ping nobody, hide nothing and format nothing.
import { isObject } from "../util/plain.js";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
/** Characters that are invisible, change the direction of text, or pass for a space. */
const UNSEEN = /(?! )[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{DI}\u2800]/gu;
const SECTION_SIZE = 3000;

export const escapeText = (text: string): string =>
  text.replace(/[&<>]/g, (character) => ENTITIES[character] as string);

const unicodeEscape = (text: string): string =>
  text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** Slack does not say how it counts, so this is the most that it could: JSON, in ASCII. */
export const sizeOf = (value: unknown): number =>
  JSON.stringify(value).replace(/[^ -~]/g, unicodeEscape).length;

/** Prose on one line, so that it cannot pass for another part of a card. */
export const oneLine = (text: string): string =>
  text.replace(/\s+/g, " ").trim().replace(UNSEEN, unicodeEscape);

/** A line for each member. Values stay JSON, so that no string can pass for another member. */
export function linesOf(value: unknown): string {
  const json = (part: unknown) => JSON.stringify(part).replace(UNSEEN, unicodeEscape);
  const members = isObject(value) ? Object.entries(value) : [];
  if (members.length === 0) return json(value);
  return members
    .map(([name, member]) => `${/^[\w.-]+$/.test(name) ? name : json(name)}: ${json(member)}`)
    .join("\n");
}

/** The text in pieces, each of which is within `size` once it is escaped. */
function* split(text: string, size: number): Generator<string> {
  let [piece, used] = ["", 0];
  for (const character of text) {
    const cost = sizeOf(escapeText(character)) - '""'.length;
    if (used + cost > size) {
      yield piece;
      [piece, used] = ["", 0];
    }
    [piece, used] = [piece + character, used + cost];
  }
  yield piece;
}

export function truncate(text: string, size: number): string {
  const [first = ""] = split(text, size - sizeOf("…"));
  return first === text ? text : `${first}…`;
}

/** Without `emoji: false`, Slack would draw `:smile:` in an argument as a picture. */
export const plainText = (text: string) =>
  ({ type: "plain_text", text: escapeText(text), emoji: false }) as const;

/** The whole text, in as many sections as it takes. None is folded behind "see more". */
export const sections = (text: string) =>
  [...split(text, SECTION_SIZE)]
    .filter((piece) => piece.trim())
    .map((piece) => ({ type: "section", text: plainText(piece), expand: true }) as const);

export const caption = (text: string) =>
  ({ type: "context", elements: [plainText(text)] }) as const;
