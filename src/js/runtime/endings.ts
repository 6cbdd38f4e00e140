// How an effect ended, in the form that the session takes. None of these throws.
import { AskanceError, messageOf } from "../error.js";
import type { Reply } from "../types/model.js";
import { toJson } from "../util/plain.js";
import type { Completion, Ending } from "./protocol.js";
import { plainReply } from "./reply.js";

export const completed = (completion: Completion): Ending =>
  unlessUnusable(() => ({ completion: toJson(completion) }));

/** A tool's plain result. It stays text, and is never parsed. */
export function returned(result: unknown = ""): Ending {
  if (typeof result === "string") return { text: result };
  return unlessUnusable(() => {
    const json = toJson(result);
    // Such as a date, which the model should read without quotes.
    return json.startsWith('"') ? { text: JSON.parse(json) } : { json };
  });
}

/** What a model returned. `hidden` names the tools that it was not shown. */
export function replied(reply: Reply | undefined, hidden: string[] = []): Ending {
  const ending = unlessUnusable(() => {
    const turn = plainReply(reply);
    return completed(hidden.length > 0 ? { restricted: { turn, hidden } } : { turn });
  });
  try {
    return { paid: { ending, cost: toJson({ model: reply?.model, usage: reply?.usage ?? {} }) } };
  } catch {
    return ending;
  }
}

export function failed(thrown: unknown): Ending {
  const code = thrown instanceof AskanceError ? thrown.code : "model_failed";
  return completed({ failed: { code, message: messageOf(thrown) } });
}

function unlessUnusable(make: () => Ending): Ending {
  try {
    return make();
  } catch (thrown) {
    return { unusable: { code: "invalid_reply", message: messageOf(thrown) } };
  }
}
