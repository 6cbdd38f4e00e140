// Checks an object of options. An option that is silently ignored could be a gate, or the store.
import { AskanceError } from "../error.js";
import { isInstance, isObject } from "./plain.js";

/** A copy would lack a class's methods, and a gate or an owner must never go missing. */
export function copyOptions<T extends object>(taker: string, options: T): T {
  const isPlain = typeof options === "object" && options !== null && !isInstance(options);
  if (isPlain) return { ...options };
  throw new AskanceError("invalid_config", `${taker} takes a plain object of options.`);
}

/** Each option's name, with its `typeof`, or `"any"` if its user checks it. */
export type OptionTypes<Options> = {
  readonly [name in keyof Options]-?: "string" | "number" | "boolean" | "function" | "any";
};

/** `hint` says where an unknown option may belong. */
export function checkOptions(
  taker: string,
  options: unknown,
  types: Readonly<Record<string, string>>,
  hint = "",
): void {
  if (!isObject(options)) throw invalidConfig(`${taker} must be an object of options`);
  const names = Object.keys(types);
  const unknownName = Object.keys(options).find((name) => !names.includes(name));
  if (unknownName !== undefined) {
    throw invalidConfig(`${taker} has "${unknownName}", but takes only ${names.join(", ")}${hint}`);
  }
  for (const [name, type] of Object.entries(types)) {
    if (type === "any" || options[name] === undefined || typeof options[name] === type) continue;
    throw invalidConfig(`in ${taker}, ${name} must be a ${type}`);
  }
}

export const invalidConfig = (reason: string): AskanceError =>
  new AskanceError("invalid_config", `Invalid configuration: ${reason}.`);
