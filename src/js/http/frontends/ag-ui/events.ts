// A run as AG-UI events. The client refuses a `null` field, and anything left open at the end.
import { newId } from "../../../agent/ids.js";
import type { Part, ToolCall, ToolMessage } from "../../../types/model.js";
import type { InputRequest } from "../../../types/request.js";
import type { Run } from "../../../types/run.js";
import type { Dialect, Send } from "../teller.js";
import { type Posted, placeOf, type Turn } from "../turn.js";

interface Input {
  readonly ids: { readonly threadId: string; readonly runId: string };
  readonly turn: Turn;
  /** The client's own messages. They are only ever sent back, to take a draft away. */
  readonly history: readonly Posted[];
  /** The client holds a draft from an earlier stream. */
  readonly isTorn: boolean;
}

/** Our messages' ids hold their place in the run, so a client's history shows what it has seen. */
export function indexIn({ id }: Posted, runId: string): number | undefined {
  const [, prefix, index] = /^(\w+)-(\d{1,9})$/.exec(typeof id === "string" ? id : "") ?? [];
  return prefix === runId ? Number(index) : undefined;
}

export class AgUiEvents implements Dialect {
  readonly #send: Send;
  readonly #input: Input;
  readonly #shown: Posted[];
  #runId = "";
  #text: string | undefined;
  #reasoning: string | undefined;

  constructor(send: Send, input: Input) {
    this.#send = send;
    this.#input = input;
    this.#shown = [...input.history];
  }

  open(run: Run<unknown>): number {
    const { ids, turn, isTorn } = this.#input;
    this.#runId = run.id;
    this.#send({ type: "RUN_STARTED", ...ids, metadata: { askance: { runId: run.id } } });
    if (isTorn) this.#send({ type: "MESSAGES_SNAPSHOT", messages: this.#shown });
    const asked = turn.message ? placeOf(run, turn.message.content) : 0;
    return Math.min(turn.seen ?? asked, run.messages.length);
  }

  write(kind: "text" | "reasoning", delta: string, index: number): void {
    if (kind === "reasoning") {
      const messageId = this.#reasoning ?? newId();
      if (!this.#reasoning) {
        this.#send({ type: "REASONING_START", messageId });
        this.#send({ type: "REASONING_MESSAGE_START", messageId, role: "reasoning" });
      }
      this.#reasoning = messageId;
      this.#send({ type: "REASONING_MESSAGE_CONTENT", messageId, delta });
      return;
    }
    this.#endReasoning();
    const messageId = this.#text ?? this.#idAt(index);
    if (!this.#text) this.#send({ type: "TEXT_MESSAGE_START", messageId, role: "assistant" });
    this.#text = messageId;
    this.#send({ type: "TEXT_MESSAGE_CONTENT", messageId, delta });
  }

  retract(): void {
    const hasText = this.#text !== undefined;
    this.#endDraft();
    if (hasText) this.#send({ type: "MESSAGES_SNAPSHOT", messages: this.#shown });
  }

  reply(content: string, calls: readonly ToolCall[], index: number): void {
    const id = this.#text ?? this.#idAt(index);
    this.#endDraft();
    for (const { id: toolCallId, name, arguments: delta } of calls) {
      this.#send({ type: "TOOL_CALL_START", toolCallId, toolCallName: name, parentMessageId: id });
      this.#send({ type: "TOOL_CALL_ARGS", toolCallId, delta: delta || "{}" });
      this.#send({ type: "TOOL_CALL_END", toolCallId });
    }
    const toolCalls = calls.map(({ id, ...called }) => ({
      id,
      type: "function",
      function: called,
    }));
    if (calls.length > 0) this.#shown.push({ id, role: "assistant", content, toolCalls });
    else if (content) this.#shown.push({ id, role: "assistant", content });
  }

  result({ id: toolCallId }: ToolCall, { content: said, outcome }: ToolMessage, index: number) {
    const id = this.#idAt(index);
    const content = typeof said === "string" ? said : said.map(partOf);
    const result = { role: "tool", toolCallId, content, metadata: { askance: { outcome } } };
    this.#send({ type: "TOOL_CALL_RESULT", messageId: id, ...result });
    this.#shown.push({ id, ...result });
  }

  close(run: Run<unknown>, callOf: (request: InputRequest) => ToolCall | undefined): void {
    this.#endDraft();
    const interrupts = run.pending.map((request) => interruptOf(request, callOf(request)));
    const outcome =
      interrupts.length > 0
        ? { type: "interrupt", interrupts }
        : { type: run.status === "cancelled" ? "cancelled" : "success" };
    const result = run.output ?? undefined;
    this.#send({ type: "RUN_FINISHED", ...this.#input.ids, outcome, result });
  }

  fail({ code, message }: { code: string; message: string }): void {
    this.retract();
    this.#send({ type: "RUN_ERROR", code, message });
  }

  #idAt(index: number): string {
    return `${this.#runId}-${index}`;
  }

  #endDraft(): void {
    this.#endReasoning();
    if (this.#text) this.#send({ type: "TEXT_MESSAGE_END", messageId: this.#text });
    this.#text = undefined;
  }

  #endReasoning(): void {
    const messageId = this.#reasoning;
    this.#reasoning = undefined;
    if (!messageId) return;
    this.#send({ type: "REASONING_MESSAGE_END", messageId });
    this.#send({ type: "REASONING_END", messageId });
  }
}

function interruptOf(request: InputRequest, call: ToolCall | undefined): object {
  const approval = call ? "tool_call" : "confirmation";
  // A deadline past the last date that there is gives no JSON, and so no field.
  const expiresAt = new Date(request.expiresAt ?? Number.NaN).toJSON() ?? undefined;
  return {
    id: request.id,
    reason: request.kind === "confirmation" ? approval : "input_required",
    message: request.message,
    toolCallId: call?.id,
    responseSchema: typeof request.schema === "object" ? request.schema : undefined,
    expiresAt,
    metadata: { askance: { request } },
  };
}

function partOf(part: Part): object {
  if (part.type === "text") return part;
  const source =
    "url" in part
      ? { type: "url", value: part.url }
      : { type: "data", value: part.data, mimeType: part.mediaType };
  return { type: "image", source };
}
