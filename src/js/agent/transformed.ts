// A validator's output that cannot be saved as it is, for a Date or a secret in it. Its JSON form is
// saved, so that what the person approves is what runs, even if a transform would now give another.
import { isInstance } from "../options.js";
import { whatIsNotJson } from "./plain.js";

type Members = Record<string, unknown>;

/** An ISO date, or a time with its zone: the same instant on every machine. */
const INSTANT = /^\d{4}-\d\d-\d\d($|T.*(Z|[+-]\d\d:\d\d)$)/;

/** The output as JSON. Where the input says the same, its spelling is kept, so that it can be edited. */
export function savable(output: unknown, input?: unknown): unknown {
  if (!whatIsNotJson(output, true)) return output;
  if (hasMembers(output)) {
    return mapMembers(output, (member, key) => savable(member, (input as Members | null)?.[key]));
  }
  if (typeof output !== "object")
    return typeof input === "number" && `${input}` === String(output) ? input : String(output);
  const isSameDate =
    output instanceof Date && typeof input === "string" && +new Date(input) === +output;
  if (isSameDate && INSTANT.test(input)) return input;
  const { toJSON, [Symbol.iterator]: iterate } = output as Date & Partial<Iterable<unknown>>;
  if (toJSON) return savable(toJSON.call(output));
  return savable(iterate ? [...(output as Iterable<unknown>)] : { ...output });
}

/** What was saved, in the types that a new output has, and with that output's secrets. */
export function revived(saved: unknown, output: unknown, secrets: readonly string[] = []): unknown {
  if (secrets.length === 0 && !whatIsNotJson(output, true)) return saved;
  if (hasMembers(output) && hasMembers(saved)) {
    // Without the secrets the fields were judged one by one, which drops no unknown key.
    return mapMembers(secrets.length > 0 ? output : saved, (_, key) =>
      Object.hasOwn(saved, key) ? revived(saved[key], output[key]) : output[key],
    );
  }
  if (output instanceof Date && typeof saved === "string") return new Date(saved);
  if (typeof output === "bigint" && /^-?\d+$/.test(String(saved))) return BigInt(String(saved));
  if (isSame(saved, JSON.parse(JSON.stringify(savable(output))))) return output;
  throw new Error("A transform now gives another value, so the tool was not called now.");
}

const hasMembers = (value: unknown): value is Members =>
  Array.isArray(value) || (typeof value === "object" && value !== null && !isInstance(value));

function isSame(a: unknown, b: unknown): boolean {
  if (!hasMembers(a) || !hasMembers(b)) return a === b;
  return Object.keys({ ...a, ...b }).every((key) => isSame(a[key], b[key]));
}

function mapMembers(value: Members, change: (member: unknown, key: string | number) => unknown) {
  if (Array.isArray(value)) return value.map(change);
  return Object.fromEntries(Object.entries(value).map(([key, one]) => [key, change(one, key)]));
}
