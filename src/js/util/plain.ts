// Plain JSON data: making it, and keeping it as it is.
import { AskanceError, type ErrorCode, messageOf } from "../error.js";

/** Deeper than the machine takes anything, so this only ends the walk around a cycle. */
const DEEPEST = 300;
const TOO_DEEP = `more than ${DEEPEST} levels`;

/** Says what JSON would lose or change in a value. With `exact`, a date counts as changed. */
export function whatIsNotJson(value: unknown, exact = false, depth = 0): string | undefined {
  if (typeof value === "bigint") return "a BigInt";
  if (typeof value === "number") return Number.isFinite(value) ? undefined : String(value);
  if (typeof value === "function" || typeof value === "symbol") {
    return exact || depth === 0 ? `a ${typeof value}` : undefined;
  }
  if (typeof value !== "object" || value === null) return undefined;
  if (depth > DEEPEST) return TOO_DEEP;
  if (Array.isArray(value)) {
    for (const item of value) {
      const found = whatIsNotJson(item, exact, depth + 1);
      if (found) return found;
    }
    return undefined;
  }
  if (!exact && typeof (value as { toJSON?: unknown }).toJSON === "function") return undefined;
  if (Object.getPrototypeOf(value) !== Object.prototype) {
    const type = Object.prototype.toString.call(value).slice(8, -1);
    if (type !== "Object" || (exact && isInstance(value)))
      return `an instance of ${value.constructor?.name ?? type}`;
  }
  for (const key in value) {
    const found = whatIsNotJson(value[key as keyof object], exact, depth + 1);
    if (found && Object.hasOwn(value, key)) return found;
  }
  return undefined;
}

/** Like `JSON.stringify`, but it throws where that would quietly lose something. */
export function toJson(value: unknown): string {
  const found = whatIsNotJson(value);
  if (found && found !== TOO_DEEP) throw new TypeError(`it holds ${found}, which JSON cannot`);
  // This names a cycle, and throws a RangeError of its own on what is deeper still.
  const json = JSON.stringify(value) ?? "null";
  if (found) throw new RangeError(`it has ${found}`);
  return json;
}

/** `toJson` of something from the caller, with our errors. */
export function encode(what: string, value: unknown, code: ErrorCode): string {
  try {
    return toJson(value);
  } catch (cause) {
    const isOversized =
      cause instanceof RangeError && code !== "invalid_config" && code !== "invalid_snapshot";
    throw new AskanceError(
      isOversized ? "limit_exceeded" : code,
      `Cannot use ${what}: ${messageOf(cause)}.`,
      { cause },
    );
  }
}

/** Freezes JSON data throughout. What is frozen already was frozen here. */
export function freeze<T>(value: T): T {
  if (typeof value !== "object" || Object.isFrozen(value) || ArrayBuffer.isView(value))
    return value;
  Object.freeze(value);
  if (Array.isArray(value)) for (const item of value) freeze(item);
  else for (const key in value) freeze(value[key]);
  return value;
}

export const parseFrozen = <T>(json: string): T => freeze(JSON.parse(json));

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const isCount = (value: unknown): value is number => typeof value === "number" && value >= 1;

/** Half of a surrogate pair becomes U+FFFD in UTF-8, so two names that have one could become one. */
export const hasLoneSurrogate = (text: string): boolean => /\p{Surrogate}/u.test(text);

/** Whether it inherits from more than `Object.prototype`, of whichever realm. */
export const isInstance = (value: object): boolean =>
  Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value) !== null;

/** Leaves out the members that are `undefined`, as JSON does. */
export const omitUndefined = <T extends object>(members: T): T =>
  Object.fromEntries(Object.entries(members).filter(([, value]) => value !== undefined)) as T;

/** JSON with sorted keys, so that equal values have equal text. */
export const canonicalJson = (value: unknown): string =>
  JSON.stringify(value, (_key, each) =>
    isObject(each)
      ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => (a < b ? -1 : 1)))
      : each,
  ) ?? "undefined";
