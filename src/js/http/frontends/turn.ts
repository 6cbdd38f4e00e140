// What a chat client's post does to its run. The client sends its whole history, and only the new
// message and the answers are taken from it.

import { AskanceError, type ErrorCode } from "../../error.js";
import type { DriveOptions, ResumeOptions } from "../../types/agent.js";
import type { Content, Part } from "../../types/model.js";
import type { Answer } from "../../types/request.js";
import type { Run } from "../../types/run.js";
import { isForApprovers } from "../../util/audience.js";
import { isObject } from "../../util/plain.js";
import { refuse } from "../problem.js";
import type { RouteContext } from "../route-context.js";
import { isSame, keyOf, rewindFor, type UserMessage } from "./rewind.js";

export type Posted = Record<string, unknown>;

export interface Turn {
  /** The client's last message, if that is the user's. It may have been posted before. */
  readonly message: UserMessage | undefined;
  readonly answers: readonly Answer[];
  /** How many of the run's messages the client says that it has. */
  readonly seen: number | undefined;
}

/** How the agent refuses an answer, leaving the run as it was. */
const REFUSALS: readonly ErrorCode[] = [
  "invalid_answer",
  "forbidden",
  "already_settled",
  "tool_changed",
  "limit_exceeded",
];

export async function apply(
  context: RouteContext,
  stored: Run<unknown> | undefined,
  turn: Turn,
  options: DriveOptions,
): Promise<Run<unknown>> {
  const { agent, runId, actor } = context;
  const { message } = turn;
  const keyed = async (posted: UserMessage) => ({
    ...options,
    idempotencyKey: await keyOf(posted.id, posted.content),
  });

  if (!stored) {
    if (!message) refuse("This conversation is not known, and must begin with a user message.");
    const input = [{ role: "user", content: message.content }] as const;
    return agent.run(input, { ...(await keyed(message)), id: runId }).catch(async (error) => {
      if (error?.code !== "run_exists") throw error;
      return agent.send(runId, message.content, await keyed(message));
    });
  }

  const rewind = message && (await rewindFor(context, stored, message, turn.seen));
  if (rewind === "resume") return agent.resume(runId, undefined, options);
  if (rewind) return agent.rewind(runId, { ...options, ...rewind });

  // Recording nothing settles the requests that are overdue.
  const mayBeOverdue = turn.answers.length > 0 && stored.pending.some((each) => each.expiresAt);
  const run = mayBeOverdue ? await agent.answer(runId, []) : stored;
  const requestOf = ({ id }: Answer) => run.pending.filter((request) => request.id === id);
  const isOpen = (answer: Answer) => requestOf(answer).some((request) => !isForApprovers(request));
  if (turn.answers.some((answer) => "input" in answer && requestOf(answer).some(isForApprovers))) {
    throw new AskanceError("forbidden", "A chat cannot answer for approvers. They use /v1/inbox.");
  }
  // Dismissing is a client's only way past a request that was settled without it.
  const answers = turn.answers
    .filter((answer) => "input" in answer || isOpen(answer))
    .map((answer) => ({ ...answer, answeredBy: actor }));

  if (!message) return agent.resume(runId, answers, options);
  const open = answers.filter(isOpen);
  if (!open.some((answer) => "input" in answer)) {
    return agent.send(runId, message.content, await keyed(message));
  }
  if (holds(run, message.content, turn.seen)) return agent.resume(runId, answers, options);
  return moveOn(context, run, open, message.content, await keyed(message));
}

/** Takes the answers that the agent accepts, then the message. Nothing may hold that back. */
async function moveOn(
  { agent, runId, actor }: RouteContext,
  { pending }: Run<unknown>,
  answers: readonly Answer[],
  message: Content,
  options: DriveOptions,
): Promise<Run<unknown>> {
  const attempt = (given: readonly Answer[], more?: ResumeOptions) =>
    agent.resume(runId, given, more).catch((error) => {
      if (!REFUSALS.includes(error?.code)) throw error;
    });
  const passOver = (taken: readonly Answer[]) =>
    pending
      .filter((request) => !isForApprovers(request) && !taken.some(({ id }) => id === request.id))
      .map(({ id }) => ({ id, dismiss: true as const, answeredBy: actor }));

  const whole = await attempt([...answers, ...passOver(answers)], { ...options, message });
  if (whole) return whole;

  // Answers are taken all or none, and `useChat` posts a refused one with every later message.
  const taken: Answer[] = [];
  for (const answer of answers) if (await attempt([answer])) taken.push(answer);
  // Superseding would also close a call that was just answered, and now asks for more.
  const rest = taken.length > 0 && (await attempt(passOver(taken), { ...options, message }));
  return rest || agent.send(runId, message, options);
}

/** Whether the run has this user message already, past what the client has seen. */
function holds(run: Run<unknown>, content: Content, seen = 0): boolean {
  const isQueued = run.queued?.some((waiting) => isSame(waiting, content));
  return isQueued || placeOf(run, content) >= seen;
}

/** The index of the last user message with this content, or -1. */
export const placeOf = ({ messages }: Run<unknown>, content: Content): number =>
  messages.findLastIndex((each) => each.role === "user" && isSame(each.content, content));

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

/** An image or a file. The agent checks its fields. */
export function mediaPart(
  source: { readonly url: unknown } | { readonly data: unknown },
  mediaType: unknown,
  name: unknown,
): Part {
  if (typeof mediaType === "string" && mediaType.startsWith("image/")) {
    return { type: "image", ...source, ...("data" in source && { mediaType }) } as Part;
  }
  const named = typeof name === "string" && name ? { name } : {};
  // A browser gives no type for a file whose ending it does not know.
  const type = mediaType || "application/octet-stream";
  return { type: "file", mediaType: type, ...source, ...named } as Part;
}

export const unsupported = (type: unknown): never =>
  refuse(
    `A message may hold text, images and files, but not ${JSON.stringify(type)?.slice(0, 64)}.`,
  );

export const noteFrom = (note: unknown) => (typeof note === "string" ? { note } : {});
