// The messages that a model is shown. See `Transcript` in src/run/effect.rs.
import type { Message } from "../types/model.js";
import { parseFrozen } from "../util/plain.js";
import type { Wasm } from "../wasm/index.js";
import { guarded } from "../wasm/trap.js";
import type { Log } from "./log.js";
import type { Transcript } from "./protocol.js";

/** So that a large message crosses into the wasm once, and not at every step. */
const lastClipped = new WeakMap<Message, { readonly bytes: number; readonly shown: Message }>();

export function messagesOf(transcript: Transcript, log: Log, wasm: Wasm): Message[] {
  const { thread, summary, from, to, clips, asides = [] } = transcript;
  let messages = log.messages(thread).slice(from, to);
  if (clips) {
    messages = messages.map((message, at) => {
      const clip = clips.find((each) => from + at < each.to);
      return clip ? clipped(message, clip.bytes, wasm) : message;
    });
  }
  for (const { before, text } of [...asides].reverse()) {
    if (from <= before && before < to) messages.splice(before - from, 0, said(text));
  }
  if (summary !== undefined) messages.unshift(said(summary));
  return messages;
}

const said = (content: string): Message => Object.freeze({ role: "user", content });

function clipped(message: Message, bytes: number, wasm: Wasm): Message {
  const last = lastClipped.get(message);
  if (last?.bytes === bytes) return last.shown;
  const json = guarded(() => wasm.clipMessage(JSON.stringify(message), bytes));
  const shown = json === undefined ? message : parseFrozen<Message>(json);
  lastClipped.set(message, { bytes, shown });
  return shown;
}
