// Reads values as people type them. What cannot be read with certainty is never guessed.

import type { Blanks, Labels } from "./labels.js";

/** Thrown by a reader, to be shown beside the field. */
export class Unreadable {
  constructor(
    readonly label: keyof Labels,
    readonly blanks?: Blanks,
  ) {}
}

const significant = (number: string): string =>
  number.replace(/e.*|\D/gi, "").replace(/^0+|(?<!0)0+$/g, "");

/** Refuses a number that a double would round. */
function exactly(text: string): number {
  const number = Number(text);
  const exact = Number.isFinite(number) && significant(text) === significant(`${number}`);
  if (!exact) throw new Unreadable("inexact");
  return number;
}

// Threes, or the Indian twos, with one and the same separator throughout.
const GROUPED = /^[1-9]\d{0,2}([ ,.'’])(?:\d{2,3}\1)*\d{3}(?=$|(?!\1)[.,]\d*$)/;

export function readNumber(typed: string, locale: string, integer: boolean): number {
  const [, sign, digits = "", exponent = ""] =
    /^([+-]?) *(.*?)(e[+-]?\d+)?$/is.exec(
      typed
        // Full-width characters, but not the likes of "²", which would pass for a digit.
        .replace(/[\s\uff01-\uff5e]/g, (character) => character.normalize("NFKC"))
        .replace(/\p{Cf}/gu, "")
        .replace(/[−–]/, "-")
        // Arabic and Persian digits, whose code points end in their value.
        .replace(/[٠-٩۰-۹]/g, (digit) => `${digit.charCodeAt(0) % 16}`)
        .replace("٫", ".")
        .trim(),
    ) ?? [];
  let [grouped = "", separator = ""] = GROUPED.exec(digits) ?? [];

  // "1,234" is a thousand and more to some people, and a little over one to others.
  if (/^\d+[.,]\d{3}$/.test(grouped) && grouped === digits) {
    // The page's language may not be the person's own, so the browser's counts too.
    const halves = (0.5).toLocaleString(locale) + (0.5).toLocaleString(navigator.language);
    const point = halves.includes(",") ? "," : ".";
    if (separator === "." && point === "." && !integer) grouped = "";
    else if (separator === point || !integer) {
      const first = sign + digits.replace(separator, "");
      const decimal = sign + digits.replace(separator, point);
      if (integer && !digits.endsWith("000")) throw new Unreadable("notWhole", { first });
      const second = integer ? decimal.slice(0, -4) : decimal + (point === "," ? 0 : "");
      throw new Unreadable("ambiguous", { first, second });
    }
  }

  const plain = grouped.replace(/\D/g, "") + digits.slice(grouped.length).replace(",", ".");
  if (!/^(\d+(\.\d*)?|\.\d+)$/.test(plain)) throw new Unreadable("notNumber");
  return exactly(sign + plain + exponent);
}

export function readJson(typed: string): unknown {
  // Phones and word processors curl the quotes.
  for (const text of [typed, typed.replace(/[“”„]/g, '"')]) {
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch {
      continue;
    }
    const outsideStrings = text.replace(/\\./g, "").replace(/"[^"]*"/g, "");
    for (const number of outsideStrings.match(/\d[\d.e+-]*/gi) ?? []) exactly(number);
    return value;
  }
  throw new Unreadable("notJson");
}

/** For a schema that allows anything: JSON if it plainly is JSON, and otherwise the text. */
export function readAnything(typed: string): unknown {
  try {
    const value = readJson(typed);
    return /^[[{"]/.test(typed) || JSON.stringify(value) === typed ? value : typed;
  } catch {
    return typed;
  }
}

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;

const offsetAt = (time: number): number => -new Date(time).getTimezoneOffset() * MINUTE_MS;

/** What this device's clocks show at `time`, as "2026-03-01T09:30:00". */
export const wallClock = (time: number): string =>
  new Date(time + offsetAt(time)).toISOString().slice(0, 19);

function withOffset(time: number): string {
  const offset = offsetAt(time);
  const hoursAndMinutes = new Date(Math.abs(offset)).toISOString().slice(11, 16);
  return wallClock(time) + (offset < 0 ? "-" : "+") + hoursAndMinutes;
}

/** A local date and time as RFC 3339, with this device's offset or in UTC. */
export function readDateTime(typed: string, utc: boolean): string {
  const hasOffset = /(Z|[+-]\d\d:\d\d)$/.test(typed);
  const stated = Date.parse(hasOffset ? typed : `${typed}Z`);
  if (!/^\d{4}-/.test(typed) || Number.isNaN(stated)) throw new Unreadable("incomplete");

  // Around a change of the clocks, a local time happens twice or never.
  const offsets = new Set([offsetAt(stated - DAY_MS), offsetAt(stated + DAY_MS)]);
  const [first, second] = hasOffset
    ? [stated]
    : [...offsets].map((by) => stated - by).filter((time) => time + offsetAt(time) === stated);
  if (first === undefined) throw new Unreadable("skippedTime");
  if (second !== undefined) {
    throw new Unreadable("ambiguous", { first: withOffset(first), second: withOffset(second) });
  }
  return utc ? new Date(first).toISOString().replace(".000", "") : withOffset(first);
}

/** A local time of day as RFC 3339, which demands seconds and an offset: today's. */
export const readTime = (typed: string): string =>
  typed.padEnd(8, ":00") + withOffset(Date.now()).slice(19);

/** A time with seconds, alone or in a date, spelled to the precision that `pattern` takes. */
export function fitting(time: string, pattern = ""): string | undefined {
  const spellings = [time, time.replace(/(:\d\d):00/, "$1")];
  for (let zeros = ".0"; zeros.length < 11; zeros += 0) {
    spellings.push(time.replace(/:\d\d:\d\d/, `$&${zeros}`));
  }
  try {
    return spellings.find((spelling) => spelling.match(pattern));
  } catch {
    return undefined;
  }
}

/** Escapes what an address bar shows but a URI may not hold, such as "é". */
export const readUrl = (typed: string): string =>
  /[^!-~]/.test(typed) && URL.canParse(typed) ? new URL(typed).href : typed;
