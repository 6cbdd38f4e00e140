// A long history is checked by the machine without being copied into it: what it gets is an outline.
import { isObject } from "./plain.js";

const BULK = new Set(["content", "text", "data", "url", "arguments", "value"]);
const KEPT_CHARS = 64;

/** Text from a user or an assistant, with nothing else: the bulk of most histories. */
export function isPlainMessage(
  message: unknown,
): message is { role: "user" | "assistant"; content: string } {
  if (!isObject(message) || typeof message.content !== "string") return false;
  for (const key in message) if (key !== "role" && key !== "content") return false;
  return message.role === "user" || message.role === "assistant";
}

/** The same shape, with long texts cut. */
export function clipped(value: unknown, key = "", depth = 0): unknown {
  if (typeof value === "string")
    return BULK.has(key) ? value.trimStart().slice(0, KEPT_CHARS) : value;
  if (typeof value !== "object" || value === null || depth > 8) return value;
  if (Array.isArray(value)) return value.map((item) => clipped(item, key, depth + 1));
  const copy: Record<string, unknown> = { ...value };
  for (const name in copy) copy[name] = clipped(copy[name], name, depth + 1);
  return copy;
}

/** Clips each item, and leaves out a plain message that follows another: it can break no rule. */
export function outline<T>(items: readonly T[], messageOf: (item: T) => unknown): unknown[] {
  const kept = [];
  let followsPlain = false;
  for (const item of items) {
    const isPlain = isPlainMessage(messageOf(item));
    if (!(isPlain && followsPlain)) kept.push(clipped(item));
    followsPlain = isPlain;
  }
  return kept;
}
