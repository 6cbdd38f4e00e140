// The histories of Anthropic's Messages API.
import { type ConvertedHistory, HistoryBuilder } from "./history.js";
import { type Foreign, mediaOf, type ReadPart, textOf } from "./parts.js";

/**
 * Converts a conversation in Anthropic's format, for `agent.run`. Pass the list of messages, or a
 * whole request with its `system`.
 *
 * @example
 * const { instructions, messages } = fromAnthropicMessages(saved);
 * await createAgent({ model, instructions }).run(messages);
 * @throws {AskanceError} `invalid_input` if there is no list of messages, or a message cannot be
 * read.
 */
export function fromAnthropicMessages(
  messages:
    | readonly unknown[]
    | { readonly system?: unknown; readonly messages: readonly unknown[] },
): ConvertedHistory {
  const history = new HistoryBuilder();
  history.system(history.parts(Object(messages).system, blockReader(history)));
  history.readAll("fromAnthropicMessages", messages, (each) => readMessage(each, history));
  return history.finish();
}

function readMessage({ role, content, tool_calls }: Foreign, history: HistoryBuilder): void {
  if (typeof role !== "string") throw new Error("it has no role");
  if (tool_calls?.length) history.omit("tool_calls, which fromOpenAiMessages reads");
  history.endReply();
  const parts = () => history.parts(joinCitations(content), blockReader(history));
  if (role === "system") history.system(parts());
  else if (role === "user") history.user(parts());
  else if (role === "assistant") history.assistant(parts());
  else history.omit(`a message with the role ${JSON.stringify(role)}`);
}

/** A cited phrase is a block of its own, in the middle of its sentence. */
function joinCitations(content: unknown): unknown {
  if (!Array.isArray(content)) return content;
  const joined: Foreign[] = [];
  for (const block of content) {
    const last = joined.at(-1);
    const areTexts = [last, block].every((each) => each?.type === "text");
    if (last && areTexts && (last.citations?.length || block.citations?.length)) {
      joined.splice(-1, 1, { ...block, text: last.text + block.text });
    } else joined.push(block);
  }
  return joined;
}

function blockReader(history: HistoryBuilder): ReadPart {
  return function read(block): ReturnType<ReadPart> {
    const { type, source } = block;
    switch (type) {
      case "text":
        return textOf(block.text);
      case "image":
        return mediaOf(source?.data ?? source?.url, source?.media_type ?? "image");
      case "document":
        if (source?.type === "text") return textOf(source.data);
        if (source?.type === "content") return history.parts(source.content, read);
        return mediaOf(source?.data ?? source?.url, "application/pdf", block.title);
      case "tool_use":
        history.call(block.id, block.name, block.input);
        return [];
      case "tool_result": {
        const outcome = block.is_error ? "error" : "ok";
        history.result(block.tool_use_id, outcome, history.parts(block.content, read));
        return [];
      }
      default:
        return undefined;
    }
  };
}
