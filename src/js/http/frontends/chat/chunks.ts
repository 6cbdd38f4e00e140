// A run as the AI SDK's UI message stream.
//
// The SDK's `sendAutomaticallyWhen` helpers post once every tool part of the last step is
// complete. So a response ends on a step that holds its new requests and nothing else, and a call
// gets its part only when it starts, ends, asks or waits for approvers.

import type { Json } from "../../../types/json.js";
import type { Content, ToolCall, ToolMessage } from "../../../types/model.js";
import type { InputRequest } from "../../../types/request.js";
import type { Run } from "../../../types/run.js";
import { newId } from "../../../util/ids.js";
import type { Pause, ProtocolEncoder, Send } from "../stream-projector.js";
import { type Posted, placeOf, type Turn } from "../turn.js";
import {
  isTorn,
  lastStepOf,
  mayBeDeclined,
  requestIdOf,
  type ToolPart,
  toolPartsOf,
} from "./parts.js";

export interface ChatInput {
  readonly turn: Turn;
  /** The assistant message that these chunks extend, if they begin no new one. */
  readonly continued: Posted | undefined;
  /** The client's last message, if that is the assistant's. */
  readonly latest: Posted | undefined;
  /** The tool parts of all its messages. */
  readonly parts: readonly ToolPart[];
  readonly stored: Run<unknown> | undefined;
  /** The ids of the client's messages, if these chunks begin a new one. */
  readonly takenIds?: readonly unknown[] | undefined;
}

/** These are about a call, and their answer is not its result. Their parts go by the kind's name. */
const ASIDES = ["user_input", "tool_input", "unknown_outcome"];

/** In place of the words that the model is told, which are instructions to it. */
const INTERIM = { output: "Waiting for approval.", preliminary: true };

export class ChatChunks implements ProtocolEncoder {
  readonly #send: Send;
  readonly #input: ChatInput;
  /** The ids of the tool parts that the client's message has. */
  readonly #shown: Set<unknown>;
  #step: "client's" | "draft" | "reply" | "tools" = "client's";
  #block: { readonly kind: string; readonly id: string } | undefined;

  constructor(send: Send, input: ChatInput) {
    this.#send = send;
    this.#input = input;
    this.#shown = new Set(toolPartsOf(input.continued).map((part) => part.toolCallId));
  }

  open(run: Run<unknown>): number {
    const { turn, continued, stored, takenIds } = this.#input;
    const { length } = run.messages;
    const asked = turn.message && !run.queued?.length ? placeOf(run, turn.message.content) : -1;
    const known = (turn.message ? undefined : turn.seen) ?? stored?.messages.length ?? 0;
    // What came of an answer is told, though it comes before the message that was posted with it.
    const isAnswering = turn.answers.some((answer) => "input" in answer);
    // So is all that approvers have set off since the client last heard.
    const wasReviewed = [...run.pending, ...run.settled].some(({ kind }) => kind === "review");
    const missed = (wasReviewed ? turn.seen : undefined) ?? length;
    const seen = Math.min(asked < 0 ? known : asked, isAnswering ? known : length, missed, length);
    // `toUIMessages` gives the same id, so a stream that is resumed replaces what the page has of it.
    const id = `${run.id}-assistant-${run.messages.findLastIndex(({ role }) => role === "user") + 1}`;
    const messageId = takenIds && !takenIds.includes(id) ? id : undefined;
    this.#send({ type: "start", messageId, messageMetadata: { askance: { runId: run.id, seen } } });
    if (isTorn(continued)) this.#send({ type: "reset-step" });

    const settled = new Map<unknown, InputRequest>(run.settled.map((each) => [each.id, each]));
    for (const part of toolPartsOf(continued)) {
      const request = settled.get(requestIdOf(part));
      if (!request || part.providerExecuted || part.state === "output-denied") continue;
      // An answered call's own part gets its result instead.
      if (part.toolCallId === request.id || request.status !== "answered") {
        this.#settle(part.toolCallId, request);
      }
    }
    return seen;
  }

  write(kind: "text" | "reasoning", delta: string): void {
    if (this.#step !== "draft") this.#startStep("draft");
    if (this.#block?.kind !== kind) {
      this.#endBlock();
      this.#block = { kind, id: newId() };
      this.#send({ type: `${kind}-start`, id: this.#block.id });
    }
    this.#send({ type: `${kind}-delta`, id: this.#block.id, delta });
  }

  retract(): void {
    this.#endBlock();
    if (this.#step === "draft") this.#send({ type: "reset-step" });
  }

  reply(_text: string, _calls: readonly ToolCall[], index: number): void {
    this.#endBlock();
    if (this.#step === "draft") this.#step = "reply";
    this.#mark(index);
  }

  started(call: ToolCall, resultOf?: string): void {
    if (this.#shown.has(call.id)) return;
    if (this.#step === "client's") this.#startStep("tools");
    const input = parsed(call.arguments || "{}");
    this.#addPart("available", call.id, call.name, {
      input,
      providerExecuted: true,
      ...(resultOf && { toolMetadata: { resultOf } }),
    });
  }

  progress(call: ToolCall, output: Json): void {
    this.started(call);
    this.#end(call.id, "available", { output, preliminary: true });
  }

  result(call: ToolCall, { outcome, content, resultOf }: ToolMessage, index: number): void {
    const part = toolPartsOf(this.#input.continued).find((each) => each.toolCallId === call.id);
    this.started(call, resultOf);
    if (outcome === "ok") this.#end(call.id, "available", { output: parsed(content) });
    else if (outcome === "pending") this.#end(call.id, "available", INTERIM);
    else if (outcome === "rejected" && part && mayBeDeclined(part)) this.#end(call.id, "denied");
    else this.#end(call.id, "error", { errorText: textOf(content) });
    this.#mark(index);
  }

  close(run: Run<unknown>, { asking, withApprovers, callOf }: Pause): void {
    const { latest, continued } = this.#input;
    for (const call of withApprovers.map(callOf)) if (call) this.started(call);
    // A stream that broke can leave a confirmation's part unfinished, with no way to answer it.
    const whole = [latest, continued]
      .flatMap(toolPartsOf)
      .filter(({ state }) => state !== "input-streaming");
    const known = new Set(whole.map(requestIdOf));
    const fresh = asking.filter(({ id }) => !known.has(id));
    const isStillAsking =
      this.#step === "client's" &&
      lastStepOf(latest).some((part) => asking.some(({ id }) => id === requestIdOf(part)));
    // Left as the last step, parts that were answered would be posted again and again.
    const endsInText = this.#step === "reply";
    if (fresh.length > 0 || !(isStillAsking || endsInText)) this.#startStep("tools");
    for (const request of fresh) this.#ask(request, callOf(request));

    if (this.#step !== "client's") this.#send({ type: "finish-step" });
    const ending = run.status === "cancelled" ? "other" : run.truncated ? "length" : "stop";
    const finishReason = asking.length > 0 ? "tool-calls" : ending;
    const messageMetadata = run.name === undefined ? undefined : { askance: { withApprovers } };
    this.#send({ type: "finish", finishReason, messageMetadata });
  }

  fail({ message }: { message: string }): void {
    this.retract();
    this.#send({ type: "error", errorText: message });
  }

  #ask(request: InputRequest, call: ToolCall | undefined): void {
    const isAside = ASIDES.includes(request.kind);
    // The client puts an answer on the first part with its id, in whichever message.
    const isFree = (id: string) =>
      !this.#shown.has(id) && !this.#input.parts.some((part) => part.toolCallId === id);
    const toolCallId = call && !isAside && isFree(call.id) ? call.id : request.id;
    // These arguments are checked and defaulted, unlike the model's: they are what would run.
    const { kind, tool, args: input, id: approvalId, message: reason } = request;
    const toolMetadata = { request };
    if (kind !== "confirmation") {
      this.#addPart("available", toolCallId, isAside ? kind : tool, { input, toolMetadata });
      return;
    }
    // `tool-input-available` would call `onToolCall`, where the page runs its tools. Marking the
    // part `providerExecuted` would prevent that, but an edit would then not be posted by itself.
    this.#addPart("start", toolCallId, tool, { toolMetadata });
    this.#send({ type: "tool-input-delta", toolCallId, inputTextDelta: JSON.stringify(input) });
    this.#send({ type: "tool-approval-request", toolCallId, approvalId, reason });
  }

  /** The stored input replaces the client's, which may hold a secret. */
  #settle(toolCallId: unknown, request: InputRequest): void {
    const { status, input } = request;
    if (status !== "answered") {
      this.#end(toolCallId, "error", { errorText: `Not answered: ${status}.` });
    } else if (request.kind === "confirmation" && !request.input?.approved) {
      this.#end(toolCallId, "denied");
    } else this.#end(toolCallId, "available", { output: input });
  }

  #addPart(how: "start" | "available", toolCallId: string, toolName: string, more: object): void {
    this.#shown.add(toolCallId);
    if (this.#step === "reply") this.#step = "tools";
    this.#send({ type: `tool-input-${how}`, toolCallId, toolName, ...more });
  }

  /** `providerExecuted` tells the client that nothing more is wanted of it. */
  #end(toolCallId: unknown, how: "available" | "denied" | "error", more: object = {}): void {
    this.#send({ type: `tool-output-${how}`, toolCallId, providerExecuted: true, ...more });
  }

  #mark(index: number): void {
    this.#send({ type: "message-metadata", messageMetadata: { askance: { seen: index + 1 } } });
  }

  #startStep(step: "draft" | "tools"): void {
    if (this.#step !== "client's") this.#send({ type: "finish-step" });
    this.#send({ type: "start-step" });
    this.#step = step;
  }

  #endBlock(): void {
    if (this.#block) this.#send({ type: `${this.#block.kind}-end`, id: this.#block.id });
    this.#block = undefined;
  }
}

/** An object or a list that was saved as text is given as data, as the SDK's own tools give it. */
function parsed(content: Content): unknown {
  try {
    return typeof content === "string" && /^\s*[[{]/.test(content) ? JSON.parse(content) : content;
  } catch {
    return content;
  }
}

const textOf = (content: Content): string =>
  typeof content === "string"
    ? content
    : content.map((part) => ("text" in part ? part.text : "")).join("");
