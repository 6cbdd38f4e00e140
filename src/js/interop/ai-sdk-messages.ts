// The AI SDK's histories: model messages, and the UI messages of `useChat`.
import type { Part } from "../types/model.js";
import { denial, readOutput, readPart } from "./ai-sdk-parts.js";
import { type ConvertedHistory, HistoryBuilder } from "./history.js";
import { type Foreign, textOf } from "./parts.js";

/**
 * Converts a conversation in the Vercel AI SDK's model messages or UI messages, for `agent.run`.
 *
 * @example
 * const { instructions, messages } = fromAiSdkMessages(saved);
 * await createAgent({ model, instructions }).run(messages);
 * @throws {AskanceError} `invalid_input` if there is no list of messages, or a message cannot be
 * read.
 */
export function fromAiSdkMessages(
  messages: readonly unknown[] | { readonly messages: readonly unknown[] },
): ConvertedHistory {
  const approvals = new Approvals();
  const history = new HistoryBuilder();
  history.readAll("fromAiSdkMessages", messages, (each) => readMessage(each, history, approvals));
  approvals.closeDenied(history);
  return history.finish();
}

function readMessage(message: Foreign, history: HistoryBuilder, approvals: Approvals): void {
  const { role, content, experimental_attachments: attachments } = message;
  // A table that was migrated from version 4 has an empty list beside the old `content`.
  const parts = message.parts?.length === 0 ? undefined : message.parts;
  if (typeof role !== "string") throw new Error("it has no role");
  if (!["system", "user", "assistant", "tool"].includes(role)) {
    history.omit(`a message with the role ${JSON.stringify(role)}`);
    return;
  }
  const read = (part: Foreign) => readToolPart(part, history, approvals) ?? readPart(part);
  const given = [parts ?? content ?? []].flat();
  history.endReply();
  if (role === "system") history.system(history.parts(given, read));
  else if (role === "user") {
    const files = (attachments ?? []).map(({ url, contentType, name }: Foreign) => {
      return { type: "file", url, mediaType: contentType, filename: name };
    });
    history.user(history.parts([...given, ...files], read));
  } else {
    // One UI message holds all the steps of a turn, so its parts go in one by one.
    for (const part of given) history.assistant(history.parts(part, read));
    for (const call of parts ? [] : (message.toolInvocations ?? [])) readInvocation(call, history);
  }
}

/** Gives `[]` if it has dealt with the part. */
function readToolPart(part: Foreign, history: HistoryBuilder, approvals: Approvals) {
  const { type, toolCallId: id } = part;
  if (type === "step-start") history.endReply();
  else if (typeof id === "string" && typeof part.state === "string") readUiCall(part, history);
  else if (type === "tool-invocation") readInvocation(part.toolInvocation, history);
  else if (type === "tool-call") history.call(id, part.toolName, part.input ?? part.args);
  else if (type === "tool-approval-request") approvals.asked(part);
  else if (type === "tool-approval-response") approvals.answered(part);
  else if (type === "tool-result") {
    // Version 4 has `result` in place of `output`.
    const output = part.output ?? {
      type: part.isError ? "error-json" : "json",
      value: part.result,
    };
    history.result(id, ...readOutput(output, (content) => history.parts(content, readPart)));
    approvals.ended(id);
  } else return undefined;
  return [] as Part[];
}

function readUiCall(part: Foreign, history: HistoryBuilder): void {
  const { toolCallId: id, state, approval } = part;
  const name = part.type === "dynamic-tool" ? part.toolName : part.type.replace(/^tool-/, "");
  history.call(id, name, part.input ?? part.rawInput);
  if (state === "output-error") history.result(id, "error", [textOf(part.errorText)]);
  else if (state === "output-available") {
    if (!part.preliminary) history.result(id, "ok", [textOf(part.output)]);
  } else if (state === "output-denied" || approval?.approved === false) {
    history.result(id, "rejected", denial(approval?.reason));
  }
}

/** A call in a UI message of version 4. */
function readInvocation(call: Foreign, history: HistoryBuilder): void {
  history.call(call.toolCallId, call.toolName, call.args);
  if ("result" in call) history.result(call.toolCallId, "ok", [textOf(call.result)]);
}

/** The SDK writes a denial's result only on its next request, which may never have come. */
class Approvals {
  readonly #callIds = new Map<unknown, unknown>();
  readonly #reasons = new Map<unknown, unknown>();

  asked({ approvalId, toolCallId }: Foreign): void {
    this.#callIds.set(approvalId, toolCallId);
  }

  answered({ approvalId, approved, reason }: Foreign): void {
    if (approved === false) this.#reasons.set(this.#callIds.get(approvalId), reason);
  }

  ended(callId: unknown): void {
    this.#reasons.delete(callId);
  }

  closeDenied(history: HistoryBuilder): void {
    for (const [callId, reason] of this.#reasons)
      history.result(callId, "rejected", denial(reason));
  }
}
