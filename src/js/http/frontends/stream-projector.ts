// Tells a client what it has not seen of a run: first from the store, then as it happens.
import { AskanceError } from "../../error.js";
import type { Json } from "../../types/json.js";
import type { AssistantMessage, Message, ToolCall, ToolMessage } from "../../types/model.js";
import type { InputRequest } from "../../types/request.js";
import type { Run, RunEvent, RunView, ToolProgress } from "../../types/run.js";
import { isForApprovers } from "../../util/audience.js";

export type Send = (event: object) => void;

/** A call, under the id that the client knows it by. */
export interface ClientCall extends ToolCall {
  /** The place in `run.messages` of the reply that made it. */
  readonly replyIndex: number;
}

/** A run's pending requests, by who is to answer them. */
export interface Pause {
  readonly asking: readonly InputRequest[];
  /** The client may show these, but is never asked to answer them. */
  readonly withApprovers: readonly InputRequest[];
  /** Nothing for a sub-agent's request, or for a call that the conversation has gone past. */
  callOf(request: InputRequest): ClientCall | undefined;
}

/** One protocol's words for a run. `index` is a message's place in `run.messages`. */
export interface ProtocolEncoder {
  /** Returns the index of the first message to tell. */
  open(run: Run<unknown>): number;
  write(kind: "text" | "reasoning", text: string, index: number): void;
  /** Takes back what was written since the last reply. */
  retract(): void;
  /** Its text has been written. */
  reply(text: string, calls: readonly ClientCall[], index: number): void;
  started?(call: ClientCall): void;
  progress(call: ClientCall, progress: Json): void;
  /** Any `resultOf` is the id that the client knows. */
  result(call: ClientCall, result: ToolMessage, index: number): void;
  close(run: Run<unknown>, pause: Pause): void;
  fail(error: { readonly code: string; readonly message: string }): void;
}

/** Some models begin each reply with the same id, which a client would take for the same call. */
const uniqueId = (id: string, isUsed: boolean, replyIndex: number) =>
  isUsed ? `${id}-${replyIndex}` : id;

/** The id that a client knows the latest call with this id by. */
export function clientIdOf({ messages }: Run<unknown>, callId: string): string {
  const makesIt = (each: Message) =>
    each.role === "assistant" && each.toolCalls?.some(({ id }) => id === callId);
  const replyIndex = messages.findLastIndex(makesIt);
  return uniqueId(callId, messages.findIndex(makesIt) < replyIndex, replyIndex);
}

export class StreamProjector {
  readonly #encoder: ProtocolEncoder;
  readonly #from: number;
  /** Each reply's calls by the model's ids, with the ids that the client knows. */
  readonly #replies: Map<string, ClientCall>[] = [];
  readonly #usedIds = new Set<string>();
  /** The calls that have had only a `pending` result so far, the oldest first. */
  readonly #outstanding: { readonly modelId: string; readonly call: ClientCall }[] = [];
  readonly #heard = new Set<Message>();
  #reports: readonly ToolProgress[] = [];
  #count = 0;
  #draft = "";

  constructor(encoder: ProtocolEncoder, run: Run<unknown>) {
    this.#encoder = encoder;
    this.#from = encoder.open(run);
    this.catchUp(run);
  }

  /** For a run that was read afresh. */
  catchUp(run: Run<unknown>): void {
    if (run.messages.length < this.#count) {
      throw new AskanceError("conflict", "The conversation was rewound. Load it again.");
    }
    this.#heard.clear();
    const known = this.#count;
    for (const [index, message] of run.messages.entries()) {
      if (index < known) this.#heard.add(message);
      else this.#tell(message);
    }
  }

  /** For the run that a drive ends with: what other processes saved meanwhile was no event here. */
  fillIn(run: Run<unknown>): void {
    let reply = -1;
    for (const message of run.messages) {
      if (message.role === "assistant") reply++;
      if (!this.#heard.has(message)) this.#tell(message, reply);
    }
  }

  /** For a run that another request drives. */
  follow({ run, draft, progress = [] }: RunView<unknown>): void {
    if (run) this.catchUp(run);
    const text = draft?.text ?? "";
    if (!text.startsWith(this.#draft)) this.#retract();
    this.#write(text.slice(this.#draft.length));
    for (const report of progress) if (!this.#reports.includes(report)) this.#report(report);
    this.#reports = progress;
  }

  hear(event: RunEvent): void {
    if (event.path?.length) return;
    if (event.type === "message") this.#tell(event.message);
    else if (event.type === "text_delta") this.#write(event.text);
    else if (event.type === "draft_dropped") this.#retract();
    else if (event.type === "tool_progress") this.#report(event);
    else if (event.type === "reasoning_delta") {
      this.#encoder.write("reasoning", event.text, this.#count);
    } else if (event.type === "tool_started") {
      const call = this.#replies.at(-1)?.get(event.callId);
      if (call && !this.#isOutstanding(event.callId)) this.#encoder.started?.(call);
    }
  }

  close(run: Run<unknown>): void {
    if (run.error) return void this.#encoder.fail(run.error);
    this.#encoder.close(run, {
      asking: run.pending.filter((request) => !isForApprovers(request)),
      withApprovers: run.pending.filter(isForApprovers),
      callOf: (request) =>
        request.path || (isForApprovers(request) && this.#isOutstanding(request.callId))
          ? undefined
          : this.#replies.at(-1)?.get(request.callId),
    });
  }

  #report({ callId, path, progress }: ToolProgress): void {
    const call = path?.length ? undefined : this.#replies.at(-1)?.get(callId);
    if (call && !this.#isOutstanding(callId)) this.#encoder.progress(call, progress);
  }

  #isOutstanding(id: string): boolean {
    return this.#outstanding.some(({ modelId }) => modelId === id);
  }

  #tell(message: Message, reply = -1): void {
    const index = this.#count++;
    this.#heard.add(message);
    if (message.role === "assistant") this.#replies.push(this.#nameCalls(message, index));
    const calls = this.#replies.at(reply);
    if (message.role === "tool") {
      const call = calls?.get(message.toolCallId);
      const result = call && this.#linked(message, call);
      if (result && index >= this.#from) this.#encoder.result(call, result, index);
    } else if (message.role === "assistant" && index >= this.#from) {
      if (!message.content.startsWith(this.#draft)) this.#retract();
      this.#write(message.content.slice(this.#draft.length), index);
      this.#draft = "";
      this.#encoder.reply(message.content, [...(calls?.values() ?? [])], index);
    }
  }

  /** Ties a real result to the call whose result was `pending`. */
  #linked(result: ToolMessage, call: ClientCall): ToolMessage {
    if (result.outcome === "pending") this.#outstanding.push({ modelId: result.toolCallId, call });
    const place = this.#outstanding.findIndex(({ modelId }) => modelId === result.resultOf);
    const [earlier] = place < 0 ? [] : this.#outstanding.splice(place, 1);
    return earlier ? { ...result, resultOf: earlier.call.id } : result;
  }

  #nameCalls({ toolCalls = [] }: AssistantMessage, index: number): Map<string, ClientCall> {
    const calls = new Map<string, ClientCall>();
    for (const call of toolCalls) {
      const id = uniqueId(call.id, this.#usedIds.has(call.id), index);
      this.#usedIds.add(id);
      calls.set(call.id, { ...call, id, replyIndex: index });
    }
    return calls;
  }

  #write(text: string, index = this.#count): void {
    this.#draft += text;
    if (text) this.#encoder.write("text", text, index);
  }

  #retract(): void {
    this.#draft = "";
    this.#encoder.retract();
  }
}
