// A run as AG-UI events. The client refuses a `null` field, and anything left open at the end.
//
// A page runs its own tools on `TOOL_CALL_*` events. So such a call is held back until its result is
// asked for, and one that ends without that reaches the client in a snapshot, beside its result.

import type { Json } from "../../../types/json.js";
import type { Part, ToolMessage } from "../../../types/model.js";
import type { InputRequest } from "../../../types/request.js";
import type { Run } from "../../../types/run.js";
import { newId } from "../../../util/ids.js";
import type { ClientCall, Pause, ProtocolEncoder, Send } from "../stream-projector.js";
import { type Posted, placeOf, type Turn } from "../turn.js";
import { responseSchemaOf } from "./answers.js";
import { ClientHistory } from "./history.js";

interface Input {
  readonly ids: { readonly threadId: string; readonly runId: string };
  readonly turn: Turn;
  /** The client's own messages. They are only ever sent back, in a snapshot. */
  readonly history: readonly Posted[];
  /** The client holds messages that the run does not. */
  readonly isStale: boolean;
  /** The client edits and regenerates, and may keep the dropped messages as branches. */
  readonly rewinds: boolean;
  readonly isPageTool: (name: string) => boolean;
  /** The handler lets a page answer with tool messages. */
  readonly hasClientTools: boolean;
  readonly takesToolMessage: (request: InputRequest) => boolean;
}

/** Our messages' ids hold their place in the run, so a client's history shows what it has seen. */
export function indexIn({ id }: Posted, runId: string): number | undefined {
  const [, prefix, index] =
    /^(\w+)-(\d{1,9})(?:-\w+)?$/.exec(typeof id === "string" ? id : "") ?? [];
  return prefix === runId ? Number(index) : undefined;
}

export class AgUiEvents implements ProtocolEncoder {
  readonly #send: Send;
  readonly #input: Input;
  readonly #history: ClientHistory;
  /** The history has calls that no event has told. */
  #needsSnapshot = false;
  #runId = "";
  /** The ids of messages, by their place in the run. */
  readonly #ids = new Map<number | undefined, string>();
  /** A client that answers has been told of this many messages, even if it did not post them. */
  #told = 0;
  #text: string | undefined;
  #reasoning: string | undefined;

  constructor(send: Send, input: Input) {
    this.#send = send;
    this.#input = input;
    this.#history = new ClientHistory(input.history);
  }

  open(run: Run<unknown>): number {
    const { ids, turn, history, isStale } = this.#input;
    this.#runId = run.id;
    for (const each of history) this.#ids.set(indexIn(each, run.id), each.id as string);
    if (turn.answers.length > 0) this.#told = run.messages.length;
    this.#send({ type: "RUN_STARTED", ...ids, metadata: { askance: { runId: run.id } } });
    if (isStale) this.#sendSnapshot();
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
    this.#startText(messageId);
    this.#send({ type: "TEXT_MESSAGE_CONTENT", messageId, delta });
  }

  retract(): void {
    const hasText = this.#text !== undefined;
    this.#endDraft();
    if (hasText || this.#needsSnapshot) this.#sendSnapshot();
  }

  reply(content: string, calls: readonly ClientCall[], index: number): void {
    const id = this.#text ?? this.#idAt(index);
    const sendable = calls.filter(({ name }) => !this.#input.isPageTool(name));
    // The client needs the message even so: its history is how we know what it has seen.
    // assistant-ui does not post an empty message, but ignores a response that repeats its id.
    if (calls.length > 0 && sendable.length === 0 && index >= this.#told) this.#startText(id);
    this.#endDraft();
    if (content || calls.length > 0) this.#history.add({ id, role: "assistant", content });
    for (const call of sendable) this.#sendCall(call, id);
  }

  progress({ id: toolCallId, name: tool }: ClientCall, progress: Json): void {
    this.#send({ type: "CUSTOM", name: "tool_progress", value: { toolCallId, tool, progress } });
  }

  result(call: ClientCall, { content: said, outcome, resultOf }: ToolMessage, index: number): void {
    if (this.#isHeld(call)) {
      this.#history.addCall(this.#idAt(call.replyIndex), call);
      this.#needsSnapshot = true;
    }
    // CopilotKit writes an approval down as the call's result, and would then show both.
    if (this.#history.dropResult(call.id)) this.#needsSnapshot = true;
    const id = this.#idAt(index);
    const content = typeof said === "string" ? said : said.map(partOf);
    const result = {
      role: "tool",
      toolCallId: call.id,
      content,
      metadata: { askance: { outcome, ...(resultOf && { resultOf }) } },
    };
    this.#send({ type: "TOOL_CALL_RESULT", messageId: id, ...result });
    this.#history.add({ id, ...result });
  }

  close(run: Run<unknown>, { asking, withApprovers, callOf }: Pause): void {
    this.#endDraft();
    if (this.#needsSnapshot) this.#sendSnapshot();
    const { takesToolMessage } = this.#input;
    const interrupting = asking.filter((request) => !takesToolMessage(request));
    // A client sends tool messages only while it has no interrupt, so those calls wait their turn.
    for (const request of interrupting.length > 0 ? interrupting : asking) {
      this.#handOver(request, callOf(request));
    }
    const interrupts = interrupting.map((request) => {
      const call = callOf(request);
      // CopilotKit would write the answer down as that call's result, and never run the tool.
      const isLater = call && this.#isHeld(call) && this.#input.hasClientTools;
      return interruptOf(request, isLater ? undefined : call);
    });
    const outcome =
      interrupts.length > 0
        ? { type: "interrupt", interrupts }
        : { type: run.status === "cancelled" ? "cancelled" : "success" };
    const result = run.output ?? undefined;
    const metadata = run.name === undefined ? undefined : { askance: { withApprovers } };
    this.#send({ type: "RUN_FINISHED", ...this.#input.ids, outcome, result, metadata });
  }

  fail({ code, message }: { code: string; message: string }): void {
    this.retract();
    this.#send({ type: "RUN_ERROR", code, message });
  }

  #handOver(request: InputRequest, call: ClientCall | undefined): void {
    if (request.kind !== "external_tool" || !call || !this.#isHeld(call)) return;
    // These arguments are the checked, completed and approved ones, unlike the model's.
    const approved = { ...call, arguments: JSON.stringify(request.args) };
    const replyId = this.#idAt(call.replyIndex);
    // CopilotKit looks for calls to run only in the messages that are new.
    const isOld =
      call.replyIndex < this.#told || this.#input.history.some(({ id }) => id === replyId);
    const needsOwn = isOld && this.#input.takesToolMessage(request);
    this.#sendCall(approved, needsOwn ? request.id : replyId);
  }

  #idAt(index: number): string {
    // assistant-ui ignores a message that has the id of one in another branch.
    const branch = this.#input.rewinds ? `-${newId()}` : "";
    const id = this.#ids.get(index) ?? `${this.#runId}-${index}${branch}`;
    this.#ids.set(index, id);
    return id;
  }

  #isHeld({ id, name }: ClientCall): boolean {
    return this.#input.isPageTool(name) && !this.#history.hasCall(id);
  }

  #sendCall(call: ClientCall, parentMessageId: string): void {
    const { id: toolCallId, name: toolCallName } = call;
    this.#send({ type: "TOOL_CALL_START", toolCallId, toolCallName, parentMessageId });
    this.#send({ type: "TOOL_CALL_ARGS", toolCallId, delta: call.arguments || "{}" });
    this.#send({ type: "TOOL_CALL_END", toolCallId });
    this.#history.addCall(parentMessageId, call);
  }

  #sendSnapshot(): void {
    this.#send({ type: "MESSAGES_SNAPSHOT", messages: this.#history.messages });
    this.#needsSnapshot = false;
  }

  #startText(messageId: string): void {
    if (!this.#text) this.#send({ type: "TEXT_MESSAGE_START", messageId, role: "assistant" });
    this.#text = messageId;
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

function interruptOf(request: InputRequest, call: ClientCall | undefined): object {
  const approval = call ? "tool_call" : "confirmation";
  // A deadline past the last date that there is gives no JSON, and so no field.
  const expiresAt = new Date(request.expiresAt ?? Number.NaN).toJSON() ?? undefined;
  return {
    id: request.id,
    reason: request.kind === "confirmation" ? approval : "input_required",
    message: request.message,
    toolCallId: call?.id,
    responseSchema: responseSchemaOf(request),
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
  if (part.type === "image") return { type: "image", source };
  const { mediaType: mimeType, name: filename } = part;
  const type = /^(image|audio|video)\//.exec(mimeType)?.[1] ?? "document";
  return { type, source: { ...source, mimeType }, ...(filename && { metadata: { filename } }) };
}
