import { AskanceError } from "./error.js";

/** A copy would lack a class's methods, and a gate or an owner must never go missing. */
export function copyOptions<T extends object>(taker: string, options: T): T {
  const isPlain = typeof options === "object" && options !== null && !isInstance(options);
  if (isPlain) return { ...options };
  throw new AskanceError("invalid_config", `${taker} takes a plain object of options.`);
}

/** Whether it inherits from more than `Object.prototype`, of whichever realm. */
export const isInstance = (value: object): boolean =>
  Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value) !== null;
