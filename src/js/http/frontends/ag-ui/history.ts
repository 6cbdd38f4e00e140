// The client's messages as our events leave them, for when only a snapshot can change them.

import type { ToolCall } from "../../../types/model.js";
import { isObject } from "../../../util/plain.js";
import type { Posted } from "../turn.js";

const callsOf = (message: Posted | undefined): Posted[] =>
  Array.isArray(message?.toolCalls) ? message.toolCalls.filter(isObject) : [];

export class ClientHistory {
  readonly #messages: Map<unknown, Posted>;

  constructor(posted: readonly Posted[]) {
    this.#messages = new Map(posted.map((message) => [message.id, message]));
  }

  get messages(): Posted[] {
    return [...this.#messages.values()];
  }

  add(message: Posted): void {
    this.#messages.set(message.id, message);
  }

  /** A call without arguments does not count: a stream broke in the middle of it. */
  hasCall(callId: string): boolean {
    const call = this.messages.flatMap(callsOf).findLast(({ id }) => id === callId);
    return isObject(call?.function) && Boolean(call.function.arguments);
  }

  /** Removes a result that the client wrote for itself, and says whether there was one. */
  dropResult(callId: string): boolean {
    const own = this.messages.find(
      ({ role, toolCallId }) => role === "tool" && toolCallId === callId,
    );
    return own !== undefined && this.#messages.delete(own.id);
  }

  addCall(messageId: string, { id, name, arguments: args }: ToolCall): void {
    const message = this.#messages.get(messageId) ?? { id: messageId, role: "assistant" };
    const others = callsOf(message).filter((call) => call.id !== id);
    const call = { id, type: "function", function: { name, arguments: args || "{}" } };
    this.add({ ...message, toolCalls: [...others, call] });
  }
}
