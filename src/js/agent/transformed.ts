// A validator's output that cannot be saved whole, for a Date or a secret in it. The rest is saved,
// so that what the person approves is what runs, even if a transform would now give something else.
import { isInstance } from "../options.js";
import { whatIsNotJson } from "./plain.js";

type Members = Record<string, unknown>;

/** The output as JSON. What cannot be saved is shown as the input that it was made from. */
export function savable(output: unknown, input: unknown): unknown {
  if (!whatIsNotJson(output, true)) return output;
  if (!hasMembers(output)) return input ?? (output instanceof Date ? output : String(output));
  return mapMembers(output, (member, key) => savable(member, (input as Members | null)?.[key]));
}

/** What was saved, with its secrets, and what else could not be saved, taken from a new output. */
export function revived(saved: unknown, output: unknown, secrets: readonly string[] = []): unknown {
  if (secrets.length === 0 && !whatIsNotJson(output, true)) return saved;
  if (!hasMembers(output) || !hasMembers(saved)) return output;
  // Without the secrets the fields were judged one by one, which drops no unknown key.
  return mapMembers(secrets.length > 0 ? output : saved, (_, key) =>
    Object.hasOwn(saved, key) ? revived(saved[key], output[key]) : output[key],
  );
}

const hasMembers = (value: unknown): value is Members =>
  Array.isArray(value) || (typeof value === "object" && value !== null && !isInstance(value));

function mapMembers(value: Members, change: (member: unknown, key: string | number) => unknown) {
  if (Array.isArray(value)) return value.map(change);
  return Object.fromEntries(Object.entries(value).map(([key, one]) => [key, change(one, key)]));
}
