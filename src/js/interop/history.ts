// Builds a transcript that `run` takes: each call has one result, in order, right after its reply.
import { AskanceError, messageOf } from "../error.js";
import type { Message, Outcome, Part, ToolCall, UserMessage } from "../types/model.js";
import { isObject } from "../util/plain.js";
import { contentOf, type Foreign, isBlank, type ReadPart, textOf } from "./parts.js";

/** A conversation from another library, converted so that `agent.run` can continue it. */
export interface ConvertedHistory {
  /** The text of the system messages. Pass it to `createAgent`. */
  readonly instructions?: string;
  /** The conversation. Pass it to `agent.run`. */
  readonly messages: readonly Message[];
  /**
   * What could not be converted, with the index of its source message. Absent if nothing was lost.
   */
  readonly omitted?: readonly { readonly index: number; readonly what: string }[];
}

interface Call extends ToolCall {
  result?: { readonly outcome: Outcome; readonly parts: readonly Part[] };
}

interface AssistantTurn {
  readonly role: "assistant";
  readonly texts: string[];
  readonly calls: Map<string, Call>;
}

const NO_RESULT = "This call's result was not saved, so it may or may not have run.";

export class HistoryBuilder {
  /** Of the message that is being read. */
  #index = 0;
  readonly #instructions: string[] = [];
  readonly #turns: (UserMessage | AssistantTurn)[] = [];
  readonly #omitted: { index: number; what: string }[] = [];
  /** The calls that lack a result, by the id that the source gave them, which may repeat. */
  readonly #open = new Map<unknown, { readonly reply: AssistantTurn; readonly calls: Call[] }>();
  /** The reply that text and calls are added to. */
  #reply: AssistantTurn | undefined;

  /** Gives `read` each message of a list, or of `{ messages }`. */
  readAll(converter: string, given: unknown, read: (message: Foreign) => void): void {
    const list = isObject(given) ? given.messages : given;
    if (!Array.isArray(list)) {
      const reason = `${converter} takes a list of messages, or an object with one as messages.`;
      throw new AskanceError("invalid_input", reason);
    }
    for (const [index, message] of list.entries()) {
      this.#index = index;
      try {
        if (!isObject(message)) throw new Error("it is not an object");
        read(message);
      } catch (cause) {
        const reason = `${converter} cannot read messages[${index}]: ${messageOf(cause)}.`;
        throw new AskanceError("invalid_input", reason, { cause });
      }
    }
  }

  omit(what: string): void {
    this.#omitted.push({ index: this.#index, what });
  }

  /** Reads a string, a list of parts, or nothing. */
  parts(content: unknown, read: ReadPart): Part[] {
    return [content ?? []].flat().flatMap((given) => {
      if (typeof given === "string") return { type: "text" as const, text: given };
      if (!isObject(given)) throw new Error("its content must be a string or a list of parts");
      const part = read(given);
      if (part === undefined) this.omit(`a part of type ${JSON.stringify(given.type)}`);
      return part ?? [];
    });
  }

  system(parts: readonly Part[]): void {
    this.#instructions.push(...this.#textsIn(parts, "the system's"));
  }

  user(parts: readonly Part[]): void {
    const said = parts.filter((part) => !isBlank(part));
    if (said.length > 0) this.#turns.push({ role: "user", content: contentOf(said) });
    this.endReply();
  }

  assistant(parts: readonly Part[]): void {
    const texts = this.#textsIn(parts, "an assistant's");
    if (texts.length > 0) this.#openReply().texts.push(...texts);
  }

  call(id: unknown, name: unknown, args: unknown): void {
    if (typeof name !== "string" || !name) throw new Error("a tool call has no name");
    const reply = this.#openReply();
    let own = typeof id === "string" && id ? id : `call_${this.#index}`;
    while (reply.calls.has(own)) own += `_${reply.calls.size}`;
    const json = typeof args === "string" ? args : JSON.stringify(args ?? {});
    const call = { id: own, name, arguments: json };
    reply.calls.set(own, call);
    const open = this.#open.get(id);
    if (open?.reply === reply) open.calls.push(call);
    else this.#open.set(id, { reply, calls: [call] });
  }

  result(id: unknown, outcome: Outcome, parts: readonly Part[]): void {
    const call = this.#open.get(id)?.calls.shift();
    if (call) call.result = { outcome, parts };
    else this.omit(`a result for ${JSON.stringify(id)}, which answers no call`);
  }

  /** What the assistant says or calls next is another message. */
  endReply(): void {
    this.#reply = undefined;
  }

  finish(): ConvertedHistory {
    return {
      ...(this.#instructions.length > 0 && { instructions: this.#instructions.join("\n\n") }),
      messages: this.#turns.flatMap((turn) => (turn.role === "user" ? turn : messagesOf(turn))),
      ...(this.#omitted.length > 0 && { omitted: this.#omitted }),
    };
  }

  #openReply(): AssistantTurn {
    if (!this.#reply) {
      this.#reply = { role: "assistant", texts: [], calls: new Map() };
      this.#turns.push(this.#reply);
    }
    return this.#reply;
  }

  #textsIn(parts: readonly Part[], whose: string): string[] {
    for (const { type } of parts) if (type !== "text") this.omit(`${whose} ${type}`);
    return parts.flatMap((part) => (part.type === "text" && !isBlank(part) ? part.text : []));
  }
}

function messagesOf(reply: AssistantTurn): Message[] {
  const calls = [...reply.calls.values()];
  const toolCalls = calls.map(({ result: _, ...call }) => call);
  const content = reply.texts.join("\n\n");
  return [
    { role: "assistant", content, ...(calls.length > 0 && { toolCalls }) },
    ...calls.map(resultOf),
  ];
}

function resultOf({ id, name, result }: Call): Message {
  const { outcome, parts } = result ?? { outcome: "unknown", parts: [textOf(NO_RESULT)] };
  const said = parts.filter((part) => !isBlank(part));
  const content = said.length > 0 ? contentOf(said) : "(no output)";
  return { role: "tool", toolCallId: id, name, content, outcome };
}
