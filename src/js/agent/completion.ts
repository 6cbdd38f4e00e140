// How an effect ended, as the JSON of `Completion` in src/run/input.rs. Neither function throws.
import { AskanceError, messageOf } from "../error.js";
import { LONGEST_TEXT, toJson } from "./plain.js";

export function completion(ending: unknown): string {
  try {
    const text = toJson(ending);
    if (text.length <= LONGEST_TEXT) return text;
    return unusable("limit_exceeded", "it is larger than the limit");
  } catch (thrown) {
    return unusable("invalid_reply", messageOf(thrown));
  }
}

export function failure(thrown: unknown): string {
  const code = thrown instanceof AskanceError ? thrown.code : "model_failed";
  return completion({ failed: { code, message: messageOf(thrown) } });
}

const unusable = (code: string, message: string) => JSON.stringify({ unusable: { code, message } });
