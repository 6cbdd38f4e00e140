// What a model's function returned, as the JSON of a reply.
import { messageOf } from "../error.js";
import type { Reply, ReplyCall } from "../types/model.js";
import { isObject, toJson } from "../util/plain.js";

/** `null` for a part that is not there is as common as leaving it out. */
export function plainReply(reply: Reply | undefined): unknown {
  if (!isObject(reply)) return reply ?? null;
  const plainCall = (call: ReplyCall) => {
    const args = call?.arguments ?? "";
    return {
      id: call?.id ?? "",
      name: call?.name,
      arguments: typeof args === "string" ? args : argumentText(args),
    };
  };
  const plain: Record<string, unknown> = {};
  for (const key of Object.keys(reply)) {
    const value = reply[key];
    plain[key] =
      key.endsWith("Calls") && Array.isArray(value) ? value.map(plainCall) : (value ?? undefined);
  }
  return plain;
}

function argumentText(args: object): string {
  try {
    return toJson(args);
  } catch (cause) {
    throw new Error(`in a call's arguments, ${messageOf(cause)}`);
  }
}
