// What a chat client's post does to its run. The client sends its whole history, and only the new
// message and the answers are taken from it.
import { idFromKey } from "../../agent/ids.js";
import { isObject } from "../../agent/plain.js";
import type { DriveOptions } from "../../types/agent.js";
import type { Content, Part } from "../../types/model.js";
import type { Answer } from "../../types/request.js";
import type { Run } from "../../types/run.js";
import type { Call } from "../call.js";
import { refuse } from "../problem.js";

export type Posted = Record<string, unknown>;

export interface Turn {
  /** The client's last message, if that is the user's. It may have been posted before. */
  readonly message: { readonly id: string; readonly content: Content } | undefined;
  readonly answers: readonly Answer[];
  /** How many of the run's messages the client says that it has. */
  readonly seen: number | undefined;
}

export async function apply(
  { agent, runId, actor }: Call,
  stored: Run<unknown> | undefined,
  turn: Turn,
  options: DriveOptions,
): Promise<Run<unknown>> {
  const { message } = turn;
  // With its content, since a client keeps the id of a message that the user edits.
  const keyed = async () => ({
    ...options,
    idempotencyKey: await idFromKey("message", JSON.stringify(message)),
  });

  if (!stored) {
    if (!message) refuse("This conversation is not known, and must begin with a user message.");
    const input = [{ role: "user", content: message.content }] as const;
    return agent.run(input, { ...(await keyed()), id: runId }).catch(async (error) => {
      if (error?.code !== "run_exists") throw error;
      return agent.send(runId, message.content, await keyed());
    });
  }

  // Recording nothing settles the requests that are overdue.
  const mayBeOverdue = turn.answers.length > 0 && stored.pending.some((each) => each.expiresAt);
  const run = mayBeOverdue ? await agent.answer(runId, []) : stored;
  const isOpen = ({ id }: Answer) => run.pending.some((request) => request.id === id);
  // Dismissing is a client's only way past a request that was settled without it.
  const answers = turn.answers.filter((answer) => "input" in answer || isOpen(answer));
  const signed = (all: readonly Answer[]) => all.map((one) => ({ ...one, answeredBy: actor }));

  if (!message) return agent.resume(runId, signed(answers), options);
  if (!answers.some((answer) => "input" in answer && isOpen(answer))) {
    return agent.send(runId, message.content, await keyed());
  }
  if (holds(run, message.content, turn.seen)) return agent.resume(runId, signed(answers), options);

  // The user has moved on, so what they left unanswered must not hold their message back.
  const passedOver = run.pending
    .filter((request) => !answers.some(({ id }) => id === request.id))
    .map(({ id }) => ({ id, dismiss: true as const }));
  return agent.resume(runId, signed([...answers, ...passedOver]), {
    ...(await keyed()),
    message: message.content,
  });
}

/** Whether the run has this user message already, past what the client has seen. */
function holds(run: Run<unknown>, content: Content, seen = 0): boolean {
  const isQueued = run.queued?.some((waiting) => isSame(waiting, content));
  return isQueued || placeOf(run, content) >= seen;
}

/** The index of the last user message with this content, or -1. */
export const placeOf = ({ messages }: Run<unknown>, content: Content): number =>
  messages.findLastIndex((each) => each.role === "user" && isSame(each.content, content));

const isSame = (a: Content, b: Content) => JSON.stringify(a) === JSON.stringify(b);

export function idIn(object: unknown, field: string, what = "The body"): string {
  const id = isObject(object) ? object[field] : undefined;
  return typeof id === "string" && id ? id : refuse(`${what} needs ${field}, a non-empty string.`);
}

export function objectsIn(object: unknown, field: string): Posted[] {
  const list = (isObject(object) ? object[field] : undefined) ?? [];
  const isList = Array.isArray(list) && list.every(isObject);
  return isList ? list : refuse(`${field} must be a list of objects.`);
}

/** Plain text stays a string. */
export function contentFrom(parts: readonly Part[]): Content {
  const [only, ...others] = parts;
  return only?.type === "text" && others.length === 0 ? only.text : parts;
}

export const textPart = (text: unknown): Part =>
  typeof text === "string" ? { type: "text", text } : refuse("A text part needs text, a string.");

export const unsupported = (type: unknown): never =>
  refuse(`A message may hold text and images, but not ${JSON.stringify(type)?.slice(0, 64)}.`);

export const noteFrom = (note: unknown) => (typeof note === "string" ? { note } : {});
