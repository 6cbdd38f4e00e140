// What a model read and wrote, as the conventions' JSON. The transcript never holds a secret.
import type { Content, Message, ModelRequest, Reply, ReplyCall } from "../types/model.js";
import type { Attributes } from "./spans.js";

export function inputOf({ instructions, messages, tools }: ModelRequest): Attributes {
  const definitions = tools.map(({ name, description, inputSchema }) => ({
    type: "function",
    name,
    description,
    parameters: inputSchema,
  }));
  return {
    "gen_ai.system_instructions": instructions && JSON.stringify(partsOf(instructions)),
    "gen_ai.input.messages": JSON.stringify(messages.map(messageOf)),
    "gen_ai.tool.definitions": JSON.stringify(definitions),
  };
}

export function outputOf({ text, toolCalls }: Reply, finish: string): Attributes {
  const message = { role: "assistant", parts: replyParts(text, toolCalls), finish_reason: finish };
  return { "gen_ai.output.messages": JSON.stringify([message]) };
}

/** Of an image or a file, only its type: its bytes are large, and its address may be signed. */
export function partsOf(content: Content): object[] {
  if (typeof content === "string") return content ? [{ type: "text", content }] : [];
  return content.map((part) =>
    part.type === "text"
      ? { type: "text", content: part.text }
      : { type: part.type, mime_type: "mediaType" in part ? part.mediaType : undefined },
  );
}

function messageOf(message: Message): object {
  const { role, content } = message;
  if (role === "user") return { role, parts: partsOf(content) };
  if (role === "assistant") return { role, parts: replyParts(content, message.toolCalls) };
  const response = typeof content === "string" ? content : partsOf(content);
  return { role, parts: [{ type: "tool_call_response", id: message.toolCallId, response }] };
}

function replyParts(text: string | undefined, calls: readonly ReplyCall[] | undefined): object[] {
  const callParts = (calls ?? []).map(({ id, name, arguments: written }) => ({
    type: "tool_call",
    id,
    name,
    arguments: argumentsOf(written),
  }));
  return [...partsOf(text ?? ""), ...callParts];
}

/** A model's JSON may be broken. It is then shown as text. */
function argumentsOf(written: ReplyCall["arguments"]): unknown {
  try {
    return typeof written === "string" ? JSON.parse(written) : written;
  } catch {
    return written;
  }
}
