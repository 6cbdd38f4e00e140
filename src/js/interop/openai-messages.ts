// OpenAI's histories: Chat Completions messages, and the items of Responses and of its Agents SDK.
import { isObject } from "../util/plain.js";
import { type ConvertedHistory, HistoryBuilder } from "./history.js";
import { type Foreign, mediaOf, type ReadPart, textOf } from "./parts.js";

/**
 * Converts a conversation in one of OpenAI's formats, for `agent.run`. Pass Chat Completions
 * messages, Responses items, or the `history` of the OpenAI Agents SDK.
 *
 * @example
 * const { instructions, messages } = fromOpenAiMessages(saved);
 * await createAgent({ model, instructions }).run(messages);
 * @throws {AskanceError} `invalid_input` if there is no list of messages, or a message cannot be
 * read.
 */
export function fromOpenAiMessages(
  messages: readonly unknown[] | { readonly messages: readonly unknown[] },
): ConvertedHistory {
  const history = new HistoryBuilder();
  history.readAll("fromOpenAiMessages", messages, (message) =>
    message.role === undefined ? readItem(message, history) : readMessage(message, history),
  );
  return history.finish();
}

function readMessage(message: Foreign, history: HistoryBuilder): void {
  const { role, content } = message;
  history.endReply();
  if (role === "system" || role === "developer") history.system(history.parts(content, readPart));
  else if (role === "user") history.user(history.parts(content, readPart));
  else if (role === "assistant") readReply(message, history);
  else if (role === "tool") readResult(message.tool_call_id, content, history);
  // Before calls had ids, a result named its function.
  else if (role === "function") readResult(message.name, content, history);
  else history.omit(`a message with the role ${JSON.stringify(role)}`);
}

function readReply(message: Foreign, history: HistoryBuilder): void {
  const { content, refusal, audio, tool_calls: calls, function_call: legacy } = message;
  history.assistant(history.parts(content || refusal || audio?.transcript, readPart));
  if (message.reasoning_content || message.reasoning) history.omit("reasoning");
  if (audio) history.omit("audio");
  for (const { id, function: called, custom } of calls ?? []) {
    if (custom) history.call(id, custom.name, { input: custom.input });
    else history.call(id, called?.name, called?.arguments);
  }
  if (legacy) history.call(legacy.name, legacy.name, legacy.arguments);
}

function readItem(item: Foreign, history: HistoryBuilder): void {
  const { type, call_id: id = item.callId } = item;
  if (typeof type !== "string") throw new Error("it has neither a role nor a type");
  if (type === "function_call") history.call(id, item.name, item.arguments);
  else if (type === "function_call_output" || type === "function_call_result") {
    readResult(id, item.output, history);
  } else history.omit(`an item of type ${JSON.stringify(type)}`);
}

/** The API takes only text and parts, but people also save a tool's own value. */
function readResult(id: unknown, output: unknown, history: HistoryBuilder): void {
  const items = [output ?? []].flat();
  const areParts = items.some((item) => isObject(item) && readPart(item));
  const parts = areParts ? history.parts(items, readPart) : [textOf(output ?? "")];
  history.result(id, "ok", parts);
  history.endReply();
}

const readPart: ReadPart = (part) => {
  switch (part.type) {
    case "text":
    case "input_text":
    case "output_text":
      return textOf(part.text);
    case "refusal":
      return textOf(part.refusal);
    case "image":
    case "image_url":
    case "input_image":
      return mediaOf(part.image_url?.url ?? part.image_url ?? part.image, "image");
    case "input_audio":
      return mediaOf(part.input_audio?.data, `audio/${part.input_audio?.format}`);
    case "file":
    case "input_file": {
      const file = isObject(part.file) ? part.file : part;
      const source = file.file_data ?? file.file_url ?? file.url ?? file.file;
      return mediaOf(source, "application/pdf", file.filename ?? part.filename);
    }
    default:
      return undefined;
  }
};
