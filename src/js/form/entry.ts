import { h } from "./dom.js";
import { keep } from "./draft.js";
import type { Translator } from "./labels.js";
import { LINE_LENGTH } from "./limits.js";
import type { Shape } from "./shape.js";
import {
  fitting,
  readAnything,
  readDateTime,
  readJson,
  readNumber,
  readTime,
  readUrl,
  Unreadable,
  wallClock,
} from "./typed.js";

/** A box to type one value into. */
export interface Entry {
  readonly input: HTMLInputElement | HTMLTextAreaElement;
  readonly hint: string | undefined;
  read(): unknown;
}

/** How one type of value is typed. Without a `type` for its `<input>`, it gets a `<textarea>`. */
interface Notation {
  readonly type?: string | undefined;
  readonly inputmode?: string | undefined;
  readonly code?: boolean;
  readonly hint?: string | undefined;
  write?(value: unknown): string;
  read(text: string): unknown;
}

const writeJson = (value: unknown): string => JSON.stringify(value, null, 2);

const writeAny = (value: unknown): string => (typeof value === "string" ? value : writeJson(value));

function localized(dateTime: string): string {
  const time = Date.parse(dateTime);
  return !/^\d{4}-/.test(dateTime) || Number.isNaN(time) ? "" : wallClock(time).replace(/:00$/, "");
}

/** Zod gives a time that is not RFC 3339 no format, only a pattern that counts the hours to 23. */
function impliedFormat(pattern = ""): string | undefined {
  if (!pattern.includes("2[0-3]")) return undefined;
  if (fitting("20:00:00", pattern)) return "time";
  return (
    (fitting("2000-10-20T20:00:00", pattern) || fitting("2000-10-20T20:00:00Z", pattern)) &&
    "date-time"
  );
}

function stringNotation(
  { format, pattern, maxLength = Infinity }: Shape,
  translator: Translator,
): Notation {
  const hint = translator.t("timeZone", { zone: Intl.DateTimeFormat().resolvedOptions().timeZone });
  /** The first that the pattern takes: with no zone where no format demands one, else `zoned`. */
  const spell = (local: string, zoned: () => string): string =>
    (!format && fitting(local, pattern)) || fitting(zoned(), pattern) || zoned();
  switch (format ?? impliedFormat(pattern)) {
    case "date":
      return { type: "date", read: String };
    case "time": {
      const today = wallClock(Date.now()).slice(0, 11);
      const write = (value: unknown) => localized(today + writeAny(value)).slice(11);
      const read = (text: string) => spell(text.padEnd(8, ":00"), () => readTime(text));
      return { type: "time", hint: format && hint, write, read };
    }
    case "date-time": {
      // A pattern beside the format, such as Zod's, may allow no offset but "Z".
      const read = (text: string) =>
        spell(text.padEnd(19, ":00"), () => readDateTime(text, Boolean(pattern)));
      return { type: "datetime-local", hint, write: (value) => localized(writeAny(value)), read };
    }
    case "email":
      // Not type="email", which rewrites international domains.
      return { type: "text", inputmode: "email", read: String };
    case "uri":
      return { type: "url", read: readUrl };
    default:
      return { type: format || maxLength <= LINE_LENGTH ? "text" : undefined, read: String };
  }
}

function notationOf(shape: Shape, translator: Translator): Notation {
  const { type, minimum = -1 } = shape;
  if (type === "string") return stringNotation(shape, translator);
  if (type === "number" || type === "integer") {
    const integer = type === "integer";
    // A phone's number pad has no minus sign.
    const inputmode = minimum < 0 ? undefined : integer ? "numeric" : "decimal";
    return {
      type: "text",
      inputmode,
      read: (text) => readNumber(text, translator.locale, integer),
    };
  }
  if (type) return { code: true, hint: translator.t("jsonHint"), write: writeJson, read: readJson };
  return { read: readAnything };
}

export function entry(
  translator: Translator,
  shape: Shape,
  initial?: unknown,
  secret = false,
): Entry {
  const { type, inputmode, code, hint, write = writeAny, read } = notationOf(shape, translator);
  const text = initial === undefined || initial === null ? "" : write(initial);
  const input =
    secret || (type && !text.includes("\n"))
      ? h("input", { type: secret ? "password" : type, inputmode, autocomplete: "off" })
      : h("textarea", { rows: code ? 3 : 1, class: code && "code" });
  input.part.add("input");
  input.dir = code ? "ltr" : "auto";
  if (code || secret) input.spellcheck = false;
  input.value = text;
  const untouched = input.value;
  function set(typed: string): void {
    if (input.value === typed) return;
    input.value = typed;
    // A picker refuses a time with an offset, which was typed after it became a line of text.
    if (input.value) return;
    if (typed) input.setAttribute("type", "text");
    input.value = typed;
  }
  if (!secret) keep(input, { kind: "text", get: () => input.value, set });

  return {
    input,
    hint,
    read() {
      if (input.validity.badInput) throw new Unreadable("incomplete");
      // A box drops carriage returns, milliseconds and the like. What was not edited must not.
      if (input.value === untouched) return initial;
      // A picker takes "27" for the year 0027.
      if (type?.startsWith("date") && input.value.startsWith("0"))
        throw new Unreadable("shortYear");
      // Space at the ends is a slip, except in a password or in text that came with some.
      const verbatim = shape.type === "string" && (secret || text !== text.trim());
      const typed = verbatim ? input.value : input.value.trim();
      try {
        return typed ? read(typed) : undefined;
      } catch (thrown) {
        if (!(thrown instanceof Unreadable && thrown.blanks)) throw thrown;
        // Naming a reading would show the secret.
        if (secret) throw new Unreadable("notNumber");
        // A picker has no room for the offset that tells two local times apart.
        input.setAttribute("type", "text");
        throw thrown;
      }
    },
  };
}
