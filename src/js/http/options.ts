// The check of an object of options. One that is ignored may be a gate, or the store.

import { AskanceError } from "../error.js";
import { isObject } from "../util/plain.js";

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
  const stranger = Object.keys(options).find((name) => !names.includes(name));
  if (stranger !== undefined) {
    throw invalidConfig(`${taker} has "${stranger}", but takes only ${names.join(", ")}${hint}`);
  }
  for (const [name, type] of Object.entries(types)) {
    if (type === "any" || options[name] === undefined || typeof options[name] === type) continue;
    throw invalidConfig(`in ${taker}, ${name} must be a ${type}`);
  }
}

export const invalidConfig = (reason: string): AskanceError =>
  new AskanceError("invalid_config", `Invalid configuration: ${reason}.`);
