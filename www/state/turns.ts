import type { Content, InputRequest, Run, ToolCall, ToolMessage } from "askance";

/** A message of the person or the model, with all that came of its calls. */
export interface Turn {
  readonly role: "user" | "assistant";
  readonly content: Content;
  readonly calls: readonly ToolCall[];
  readonly requests: InputRequest[];
  readonly results: ToolMessage[];
}

export const textOf = (content: Content): string =>
  typeof content === "string"
    ? content
    : content.map((part) => (part.type === "text" ? part.text : `[${part.type}]`)).join("\n");

/** The call's id is not enough: some models use the same ids in every turn. */
function couldRaise({ calls, requests }: Turn, request: InputRequest): boolean {
  const { callId, kind, path, tool, issues } = request;
  const mayRecur = issues || kind === "tool_input" || kind === "unknown_outcome";
  return (
    calls.some(({ id, name }) => (path ? name === path[0] : id === callId && name === tool)) &&
    (Boolean(mayRecur) || !requests.some((r) => r.callId === callId && r.kind === kind))
  );
}

export function turnsOf({ messages, settled, pending }: Run): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    if (message.role === "tool") {
      turns.at(-1)?.results.push(message);
      continue;
    }
    const calls = (message.role === "assistant" && message.toolCalls) || [];
    turns.push({
      role: message.role,
      content: message.content,
      calls,
      requests: [],
      results: [],
    });
  }

  // Requests are settled turn by turn, so each belongs to the same turn as the last, or a later one.
  let rest = turns.filter(({ calls }) => calls.length);
  for (const request of settled) {
    rest = rest.slice(
      Math.max(
        0,
        rest.findIndex((turn) => couldRaise(turn, request)),
      ),
    );
    rest[0]?.requests.push(request);
  }
  rest.at(-1)?.requests.push(...pending);

  // A request keeps its place when it is settled.
  for (const { calls, requests } of turns) {
    const place = ({ callId }: InputRequest) => calls.findIndex(({ id }) => id === callId);
    requests.sort((a, b) => place(a) - place(b));
  }
  return turns;
}
