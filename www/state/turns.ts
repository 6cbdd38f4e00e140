import type { Content, InputRequest, Run, ToolCall, ToolMessage } from "askance";

/** A message of the person or the model, with all that came of its calls. */
export interface Turn {
  readonly role: "user" | "assistant";
  readonly text: string;
  readonly calls: readonly ToolCall[];
  readonly requests: InputRequest[];
  readonly results: ToolMessage[];
}

export const textOf = (content: Content): string =>
  typeof content === "string"
    ? content
    : content.map((part) => (part.type === "text" ? part.text : "[image]")).join("\n");

export function turnsOf({ messages, settled, pending }: Run): Turn[] {
  const turns: Turn[] = [];
  const byCall = new Map<string, Turn>();
  for (const message of messages) {
    if (message.role === "tool") {
      turns.at(-1)?.results.push(message);
      continue;
    }
    const calls = (message.role === "assistant" && message.toolCalls) || [];
    const turn = {
      role: message.role,
      text: textOf(message.content),
      calls,
      requests: [],
      results: [],
    };
    turns.push(turn);
    for (const { id } of calls) byCall.set(id, turn);
  }

  const lastWithCalls = turns.findLast(({ calls }) => calls.length);
  for (const request of settled)
    (byCall.get(request.callId) ?? lastWithCalls)?.requests.push(request);
  lastWithCalls?.requests.push(...pending);

  // A request keeps its place when it is settled.
  for (const { calls, requests } of turns) {
    const place = ({ callId }: InputRequest) => calls.findIndex(({ id }) => id === callId);
    requests.sort((a, b) => place(a) - place(b));
  }
  return turns;
}
