// A validator's output that cannot be saved as it is, for a Date or a secret in it. Its JSON form is
// saved, so that what the person approves is what runs, even if a transform would now give another.
import { isInstance, whatIsNotJson } from "../util/plain.js";
import type { Wasm } from "../wasm/index.js";
import { guarded } from "../wasm/trap.js";
import { type JsonText, parse } from "./json-text.js";
import type { Instance, Reparse, Revival } from "./protocol.js";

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

/** What was saved, with the instances and the secrets that src/run/revive.rs allows of `output`. */
export function revived(wasm: Wasm, saved: unknown, output: unknown, hasSecrets: boolean): unknown {
  const reparse: Reparse = { saved, instances: [...instancesIn(output, [])] };
  if (hasSecrets && hasMembers(output)) reparse.keys = Object.keys(output);
  const revival: JsonText<Revival> = guarded(() => wasm.reviveArguments(JSON.stringify(reparse)));
  const { args, replacements } = parse(revival);

  const whole = { args };
  for (const { path, kind } of replacements) {
    const [key = "args", parent] = [path.at(-1), memberAt(whole, ["args", ...path].slice(0, -1))];
    const text = String((parent as Members)[key]);
    const value =
      kind === "date" ? new Date(text) : kind === "bigint" ? BigInt(text) : memberAt(output, path);
    Object.defineProperty(parent, key, {
      value,
      enumerable: true,
      writable: true,
      configurable: true,
    });
  }
  return whole.args;
}

function* instancesIn(value: unknown, path: string[]): Generator<Instance> {
  if (!whatIsNotJson(value, true)) return;
  if (hasMembers(value)) {
    for (const [key, member] of Object.entries(value)) yield* instancesIn(member, [...path, key]);
    return;
  }
  const kind = value instanceof Date ? "date" : typeof value === "bigint" ? "bigint" : "other";
  yield { path, kind, json: savable(value) ?? null };
}

const memberAt = (value: unknown, path: readonly string[]): unknown =>
  path.reduce((parent, key) => (parent as Members)[key], value);

const hasMembers = (value: unknown): value is Members =>
  Array.isArray(value) || (typeof value === "object" && value !== null && !isInstance(value));

function mapMembers(value: Members, change: (member: unknown, key: string | number) => unknown) {
  if (Array.isArray(value)) return value.map(change);
  return Object.fromEntries(Object.entries(value).map(([key, one]) => [key, change(one, key)]));
}
