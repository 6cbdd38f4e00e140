import type { Content, InputRequest, Run, ToolCall, ToolMessage } from "askance";
import type { Rewind } from "./rewinds.js";

/** A message of the person or the model, with all that came of its calls. */
export interface Turn {
  /** Its place in `run.messages`. */
  readonly index: number;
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

export const partsOf = (content: Content) =>
  typeof content === "string" ? [{ type: "text", text: content } as const] : content;

/** The words alone, without a mark for each attachment. */
export const typedIn = (content: Content): string =>
  partsOf(content)
    .flatMap((part) => (part.type === "text" ? part.text : []))
    .join("\n");

/** A server gives the requester such a request without its schema. */
export const isForApprovers = ({ kind, approvers, status, schema }: InputRequest): boolean =>
  kind === "review" || Boolean(approvers) || (status === "pending" && !schema);

/** With the page's own agent, the person can act as an approver. With a server, they cannot. */
export const isAnswerable = ({ schema }: InputRequest): boolean => Boolean(schema);

/** Their records already say all that their results would, and they change nothing. */
export const ASKING_TOOLS = new Set(["ask_user", "ask_user_question", "get_user_input"]);

/** May this call have changed something? One that failed may have got halfway. */
export const hasRun = ({ name, outcome }: ToolMessage): boolean =>
  ["ok", "error", "unknown"].includes(outcome) && !ASKING_TOOLS.has(name);

/** The tools whose work would remain if the run went back to the message at `index`. */
export const toolsRunAfter = (index: number, { messages, pending }: Run): string[] => [
  ...messages.slice(index).flatMap((it) => (it.role === "tool" && hasRun(it) ? it.name : [])),
  ...pending.flatMap(({ kind, tool }) => (kind === "unknown_outcome" ? tool : [])),
];

const isCallOf = ({ callId, path, tool }: InputRequest, id: string, name: string): boolean =>
  path ? name === path[0] : id === callId && name === tool;

/** The call's id is not enough: some models use the same ids in every turn. */
function couldRaise({ calls, requests }: Turn, request: InputRequest): boolean {
  const { callId, kind, issues } = request;
  const mayRecur = issues || kind === "tool_input" || kind === "unknown_outcome";
  return (
    calls.some(({ id, name }) => isCallOf(request, id, name)) &&
    (Boolean(mayRecur) || !requests.some((r) => r.callId === callId && r.kind === kind))
  );
}

/** The turn of a reviewed call that the conversation went on without. */
function turnLeftBehind(turns: readonly Turn[], request: InputRequest): Turn | undefined {
  if (!isForApprovers(request)) return undefined;
  return turns.find(
    (turn) =>
      couldRaise(turn, request) &&
      turn.results.some((r) => r.outcome === "pending" && isCallOf(request, r.toolCallId, r.name)),
  );
}

export function turnsOf(
  { messages, settled, pending }: Run,
  rewinds: readonly Rewind[] = [],
): Turn[] {
  const turns: Turn[] = [];
  for (const [index, message] of messages.entries()) {
    if (message.role === "tool") {
      turns.at(-1)?.results.push(message);
      continue;
    }
    const calls = (message.role === "assistant" && message.toolCalls) || [];
    turns.push({
      index,
      role: message.role,
      content: message.content,
      calls,
      requests: [],
      results: [],
    });
  }

  // Until the rewinds have been read, a dropped request is known by having no call.
  const dropped = new Set(rewinds.flatMap(({ requests }) => requests));
  const allCalls = turns.flatMap(({ calls }) => calls);
  const kept = settled.filter(
    (request) =>
      !dropped.has(request.id) && allCalls.some(({ id, name }) => isCallOf(request, id, name)),
  );

  // Requests are settled turn by turn, so each belongs to the same turn as the last, or a later one.
  let rest = turns.filter(({ calls, results }) => calls.length && !results[0]?.resultOf);
  for (const request of [...kept, ...pending]) {
    const earlier = turnLeftBehind(turns, request);
    if (earlier || request.status === "pending") {
      (earlier ?? rest.at(-1))?.requests.push(request);
      continue;
    }
    rest = rest.slice(
      Math.max(
        0,
        rest.findIndex((turn) => couldRaise(turn, request)),
      ),
    );
    rest[0]?.requests.push(request);
  }

  // A request keeps its place when it is settled.
  for (const { calls, requests } of turns) {
    const place = ({ callId }: InputRequest) => calls.findIndex(({ id }) => id === callId);
    requests.sort((a, b) => place(a) - place(b));
  }
  return turns;
}

/** The latest result of the call that raised this request, if it has one. */
export function resultFor(request: InputRequest, turns: readonly Turn[]): ToolMessage | undefined {
  const at = turns.findIndex(({ requests }) => requests.some(({ id }) => id === request.id));
  const first = turns[at]?.results.find((r) => isCallOf(request, r.toolCallId, r.name));
  if (first?.outcome !== "pending") return first;
  const later = turns.slice(at + 1).flatMap(({ results }) => results);
  return later.find(({ resultOf }) => resultOf === first.toolCallId);
}

/** The tools of the last turn that have neither ended nor stopped to ask. */
export function runningTools(run: Run): string[] {
  const { calls = [], results = [] } = turnsOf(run).at(-1) ?? {};
  const open = calls.filter(
    ({ id, name }) =>
      !results.some(({ toolCallId }) => toolCallId === id) &&
      !run.pending.some((request) => isCallOf(request, id, name)),
  );
  return [...new Set(open.map(({ name }) => name))];
}
