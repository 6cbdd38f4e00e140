// Delivers one notice to one of the host's notifiers: see src/run/outbox.rs.
import { AskanceError, messageOf } from "../error.js";
import type { Json } from "../types/json.js";
import type { InputRequest } from "../types/request.js";
import type { Run } from "../types/run.js";
import { encode, freeze } from "../util/plain.js";
import { guarded } from "../wasm/trap.js";
import { notifiersOf, type PreparedAgent } from "./agent.js";
import { completed, failed } from "./endings.js";
import type { Ending, Notice } from "./protocol.js";

export async function notify(
  { root, wasm }: PreparedAgent,
  request: InputRequest,
  run: Run<unknown>,
  { id, reason, notifier, state }: Notice,
): Promise<Ending> {
  let kept: { state: unknown } | undefined;
  function keep(value: unknown): void {
    const json = encode("a notice's state", value ?? null, "invalid_input");
    try {
      guarded(() => wasm.checkNoticeState(json));
    } catch (cause) {
      throw new AskanceError("limit_exceeded", `${messageOf(cause)}.`, { cause });
    }
    kept = { state: JSON.parse(json) };
  }
  const notice = Object.freeze({ id, reason, state: freeze(state as Json | undefined), keep });
  try {
    await notifiersOf(root.config)[notifier]?.call(root.config, request, run, notice);
    return completed(kept ? { kept: { ...kept, delivered: true } } : "notified");
  } catch (thrown) {
    return kept ? completed({ kept: { ...kept, delivered: false } }) : failed(thrown);
  }
}
