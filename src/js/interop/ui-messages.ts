// A run as the messages of `useChat`. They are put together from the chunks that `/v1/chat` sends,
// so a restored page holds what a page that had stayed open would.
import { AskanceError } from "../error.js";
import { ChatChunks } from "../http/frontends/chat/chunks.js";
import { StreamProjector } from "../http/frontends/stream-projector.js";
import type { Content, Part } from "../types/model.js";
import type { Run } from "../types/run.js";
import type { Foreign } from "./parts.js";

/** A message that `toUIMessages` returns. It is assignable to the AI SDK's `UIMessage`. */
export interface UIMessage {
  id: string;
  role: "user" | "assistant";
  // biome-ignore lint/suspicious/noExplicitAny: the SDK types them from the page's own tools
  parts: any[];
  metadata?: unknown;
}

/**
 * Converts a run into the `messages` of the AI SDK's `useChat`, to restore a chat after a reload.
 * The run's open requests can still be answered.
 *
 * @example
 * const chat = { id, messages: toUIMessages(run) }; // Pass this to useChat.
 * @throws {AskanceError} `invalid_input` if `run` is not a whole `Run`, as `agent.get` returns it.
 */
export function toUIMessages(run: Run<unknown>): UIMessage[] {
  if (!Array.isArray(run?.messages)) {
    throw new AskanceError("invalid_input", "toUIMessages takes a Run, as agent.get gives it.");
  }
  const page = new Page(run);
  const turn = { message: undefined, answers: [], seen: 0 };
  const input = { turn, continued: undefined, latest: undefined, parts: [], stored: undefined };
  new StreamProjector(new ChatChunks((chunk) => page.read(chunk), input), run).close(run);
  return page.finish();
}

class Page {
  readonly #run: Run<unknown>;
  readonly #messages: UIMessage[] = [];
  readonly #toolParts = new Map<string, Foreign>();
  /** How many of the run's messages it shows. */
  #seen = 0;
  /** The index that follows the last user message. */
  #turnStart = 0;
  #startsStep = false;

  constructor(run: Run<unknown>) {
    this.#run = run;
  }

  read({ type, ...chunk }: Foreign): void {
    const { toolCallId, toolName, messageMetadata, ...fields } = chunk;
    const update = (more: object) => Object.assign(this.#toolParts.get(toolCallId) ?? {}, more);
    switch (type) {
      case "start":
      case "message-metadata":
      case "finish":
        this.#mark(messageMetadata?.askance);
        break;
      case "start-step":
        this.#startsStep = true;
        break;
      case "text-delta":
        this.#add({ type: "text", text: chunk.delta, state: "done" });
        break;
      case "tool-input-start":
      case "tool-input-available": {
        const part = { type: `tool-${toolName}`, toolCallId, state: "input-available", ...fields };
        this.#toolParts.set(toolCallId, part);
        this.#add(part);
        break;
      }
      case "tool-input-delta":
        update({ input: JSON.parse(chunk.inputTextDelta) });
        break;
      case "tool-approval-request":
        update({
          state: "approval-requested",
          approval: { id: chunk.approvalId, requestReason: chunk.reason },
        });
        break;
      case "tool-output-available":
      case "tool-output-error":
        update({ state: type.slice("tool-".length), ...fields });
        break;
    }
  }

  finish(): UIMessage[] {
    for (const content of this.#run.queued ?? []) this.#addUser(content);
    return this.#messages;
  }

  /** Notes how far the page has got, and adds the user's messages that come next. */
  #mark(mark: { seen?: number } | undefined): void {
    const { id: runId, messages } = this.#run;
    const last = this.#messages.at(-1);
    if (mark && last?.role === "assistant") {
      last.metadata = { askance: { runId, ...Object(last.metadata).askance, ...mark } };
    }
    this.#seen = Math.max(this.#seen, mark?.seen ?? 0);
    for (let next = messages[this.#seen]; next?.role === "user"; next = messages[this.#seen]) {
      this.#addUser(next.content);
    }
  }

  #addUser(content: Content): void {
    const parts =
      typeof content === "string" ? [{ type: "text", text: content } as const] : content;
    this.#messages.push({
      id: this.#idOf("user", this.#seen),
      role: "user",
      parts: parts.map(uiPartOf),
    });
    this.#turnStart = ++this.#seen;
  }

  #add(part: object): void {
    let reply = this.#messages.at(-1);
    if (reply?.role !== "assistant") {
      // A reply that only calls tools is marked as seen before it has any part.
      const metadata = { askance: { runId: this.#run.id, seen: this.#seen } };
      reply = {
        id: this.#idOf("assistant", this.#turnStart),
        role: "assistant",
        parts: [],
        metadata,
      };
      this.#messages.push(reply);
    }
    if (this.#startsStep || reply.parts.length === 0) reply.parts.push({ type: "step-start" });
    this.#startsStep = false;
    reply.parts.push(part);
  }

  #idOf(role: string, index: number): string {
    return `${this.#run.id}-${role}-${index}`;
  }
}

function uiPartOf(part: Part): object {
  if (part.type === "text") return { type: "text", text: part.text };
  const mediaType = "mediaType" in part ? part.mediaType : "image/*";
  const url = "url" in part ? part.url : `data:${mediaType};base64,${part.data}`;
  return { type: "file", mediaType, url, ...("name" in part && { filename: part.name }) };
}
