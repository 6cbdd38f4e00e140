import { h } from "./dom.js";
import type { Voice } from "./labels.js";
import type { Shape } from "./shape.js";
import {
  readAnything,
  readDateTime,
  readJson,
  readNumber,
  readTime,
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
  readonly hint?: string;
  write?(value: unknown): string;
  read(text: string): unknown;
}

/** A string that may be longer than this gets a box that takes several lines. */
const LINE_LENGTH = 200;

const writeJson = (value: unknown): string => JSON.stringify(value, null, 2);

const writeAny = (value: unknown): string => (typeof value === "string" ? value : writeJson(value));

function localized(dateTime: string): string {
  const time = /^\d{4}-/.test(dateTime) ? Date.parse(dateTime) : Number.NaN;
  return Number.isNaN(time) ? "" : wallClock(time).replace(/:00$/, "");
}

function stringNotation({ format, pattern, maxLength = Infinity }: Shape, voice: Voice): Notation {
  const hint = voice.say("timeZone", { zone: Intl.DateTimeFormat().resolvedOptions().timeZone });
  switch (format) {
    case "date":
      return { type: "date", read: String };
    case "time": {
      const today = wallClock(Date.now()).slice(0, 11);
      const write = (value: unknown) => localized(today + writeAny(value)).slice(11);
      return { type: "time", hint, write, read: readTime };
    }
    case "date-time": {
      // A pattern beside the format, such as Zod's, may allow no offset but "Z".
      const read = (text: string) => readDateTime(text, Boolean(pattern));
      return { type: "datetime-local", hint, write: (value) => localized(writeAny(value)), read };
    }
    case "email":
      // Not type="email", which rewrites international domains.
      return { type: "text", inputmode: "email", read: String };
    case "uri":
      return { type: "url", read: String };
    default:
      return { type: format || maxLength <= LINE_LENGTH ? "text" : undefined, read: String };
  }
}

function notationOf(shape: Shape, voice: Voice): Notation {
  const { type, minimum = -1 } = shape;
  if (type === "string") return stringNotation(shape, voice);
  if (type === "number" || type === "integer") {
    const integer = type === "integer";
    // A phone's number pad has no minus sign.
    const inputmode = minimum < 0 ? undefined : integer ? "numeric" : "decimal";
    return { type: "text", inputmode, read: (text) => readNumber(text, voice.locale, integer) };
  }
  if (type) return { code: true, hint: voice.say("jsonHint"), write: writeJson, read: readJson };
  return { read: readAnything };
}

export function entry(voice: Voice, shape: Shape, initial?: unknown, secret = false): Entry {
  const { type, inputmode, code, hint, write = writeAny, read } = notationOf(shape, voice);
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

  return {
    input,
    hint,
    read() {
      if (input.validity.badInput) throw new Unreadable("incomplete");
      // A box drops carriage returns, milliseconds and the like. What was not edited must not.
      if (input.value === untouched) return initial;
      // Space at the ends is a slip, except in a password or in text that came with some.
      const verbatim = shape.type === "string" && (secret || text !== text.trim());
      const typed = verbatim ? input.value : input.value.trim();
      try {
        return typed ? read(typed) : undefined;
      } catch (thrown) {
        if (!(thrown instanceof Unreadable) || thrown.label !== "ambiguous") throw thrown;
        // Naming both readings would show the secret.
        if (secret) throw new Unreadable("notNumber");
        // A picker has no room for the offset that tells two local times apart.
        input.setAttribute("type", "text");
        throw thrown;
      }
    },
  };
}
