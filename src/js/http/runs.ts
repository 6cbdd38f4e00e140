// The routes that read or change a run. Each checks only what a stranger must not bring; the
// agent judges the rest.

import type { Answers, DriveOptions, RewindOptions, SendOptions } from "../types/agent.js";
import type { JsonObject } from "../types/json.js";
import type { Content, Message } from "../types/model.js";
import type { Run, RunStatus } from "../types/run.js";
import { idFromKey } from "../util/ids.js";
import { isObject } from "../util/plain.js";
import { refOf } from "../util/ref.js";
import { ownersAgent } from "./agents.js";
import { inboxItem } from "./approvers.js";
import { fieldsOf } from "./body.js";
import { refuse, unknownRun } from "./problem.js";
import { pageIn, queryOf } from "./query.js";
import type { Caller, RouteContext } from "./route-context.js";
import { untilSaved } from "./until-saved.js";

export async function list({ agent, request }: RouteContext): Promise<Response> {
  const { status, pending } = queryOf(request);
  if (pending !== undefined && pending !== "true") refuse("pending must be true, or be left out.");
  const filters = { status: status as RunStatus, ...(pending && { pending: true as const }) };
  return Response.json(await agent.list({ ...filters, ...pageIn(request) }));
}

export async function found({ agent, runId }: RouteContext): Promise<Run<unknown>> {
  return (await agent.get(runId)) ?? Promise.reject(unknownRun(runId));
}

export const get = async (context: RouteContext) => Response.json(await found(context));

export async function remove(context: RouteContext): Promise<Response> {
  await kept(context, context.agent.delete(await found(context)));
  return new Response(null, { status: 204 });
}

export async function start(context: RouteContext): Promise<Response> {
  const { input, metadata } = fieldsOf(context.body, ["input", "metadata"]);
  if (Array.isArray(input)) input.forEach(checkSpoken);
  return drive(context, "start", (options) =>
    context.agent.run(input as Message[], {
      ...options,
      id: context.runId,
      metadata: (metadata ?? undefined) as JsonObject,
    }),
  );
}

/** A history from a client holds words alone: no call, result or provider data. */
function checkSpoken(message: unknown, index: number): void {
  const role = isObject(message) ? message.role : undefined;
  if (role !== "user" && role !== "assistant") {
    refuse(`input[${index}] must have the role "user" or "assistant".`);
  }
  fieldsOf(message, ["role", "content"], `input[${index}]`);
}

export async function resume(context: RouteContext): Promise<Response> {
  const { message, ...given } = fieldsOf(context.body, ["answers", "input", "note", "message"]);
  const answers = signed(given, context);
  const { owner, runId } = context;
  // An approver may share the owner, and their credentials still reach no tool.
  const isVote = await isApproving(context, answers);
  if (isVote && message !== undefined) refuse("An approver's answer takes no message.");
  const agent = isVote ? ownersAgent(context, { owner }) : context.agent;
  return drive(context, "resume", (options) =>
    agent.resume(runId, answers, { ...options, message: message as Content }),
  );
}

/** Whether the caller answers a request as one of its approvers. */
async function isApproving(context: RouteContext, answers: Answers | undefined): Promise<boolean> {
  const { config, agent, owner, runId, actor, roles } = context;
  if (config.name === undefined || !Array.isArray(answers)) return false;
  const run = await agent.get(runId);
  const requests = [...(run?.pending ?? []), ...(run?.settled ?? [])];
  // The owner sees neither member of an approvers' request.
  const masked = requests.filter(
    ({ schema, input }) => schema === undefined && input === undefined,
  );
  for (const { id: requestId } of masked) {
    const isAnswered = answers.some((one) => one?.id === requestId && "input" in one);
    const ref = refOf({ owner, runId, requestId });
    if (isAnswered && (await inboxItem(context, ref, { actor, roles }))) return true;
  }
  return false;
}

export async function answer(context: RouteContext): Promise<Response> {
  const { answers } = fieldsOf(context.body, ["answers"]);
  const given = signed({ answers }, context) ?? refuse("The body needs answers.");
  return Response.json(await kept(context, context.agent.answer(context.runId, given)));
}

/** The answers in a body, as given by the caller, whoever the body says gave them. */
function signed(
  { answers, ...bare }: { answers?: unknown; input?: unknown; note?: unknown },
  { actor: answeredBy, roles }: Caller,
): Answers | undefined {
  if (Object.keys(bare).length > 0) {
    if (answers !== undefined) refuse("Give answers, or a bare input with its note, not both.");
    return { ...bare, answeredBy } as Answers;
  }
  if (answers === undefined) return undefined;
  const all = Array.isArray(answers) ? answers : [answers];
  return all.map((one) => (isObject(one) ? { ...one, answeredBy, roles } : one));
}

export async function send(context: RouteContext): Promise<Response> {
  const { message, whenPaused } = fieldsOf(context.body, ["message", "whenPaused"]);
  if (message === undefined) refuse("The body needs a message.");
  return drive(context, "send", (options) =>
    context.agent.send(
      context.runId,
      message as Content,
      { ...options, whenPaused } as SendOptions,
    ),
  );
}

export async function rewind(context: RouteContext): Promise<Response> {
  const { before, message } = fieldsOf(context.body, ["before", "message"]);
  if (before === undefined) refuse("The body needs before, the index of a user message.");
  return drive(context, "rewind", (options) =>
    context.agent.rewind(context.runId, { ...options, before, message } as RewindOptions),
  );
}

export async function stop(context: RouteContext): Promise<Response> {
  fieldsOf(context.body, []);
  return Response.json(await kept(context, context.agent.stop(context.runId)));
}

export async function cancel(context: RouteContext): Promise<Response> {
  const { reason } = fieldsOf(context.body, ["reason"]);
  const cancelling = context.agent.cancel(context.runId, { reason: reason as string });
  return Response.json(await kept(context, cancelling));
}

export function idempotencyKeyOf(request: Request): string | undefined {
  // The header's draft standard quotes its value, and most clients do not.
  return request.headers.get("idempotency-key")?.replace(/^"(.*)"$/, "$1") || undefined;
}

/** Answers when the run pauses or ends, or if the client prefers, once the change is saved. */
async function drive(
  context: RouteContext,
  verb: string,
  work: (options: DriveOptions) => Promise<Run<unknown>>,
): Promise<Response> {
  const key = idempotencyKeyOf(context.request);
  // By verb, so that the key that started a run does not swallow its answer.
  const idempotencyKey = key && (await idFromKey(verb, key));
  if (!/(^|,)\s*respond-async\s*($|[,;])/i.test(context.request.headers.get("prefer") ?? "")) {
    return Response.json(await kept(context, work({ idempotencyKey })));
  }
  const saved = await untilSaved(context, (onSaved) => work({ idempotencyKey, onSaved }));
  return Response.json(saved, { status: 202, headers: { "preference-applied": "respond-async" } });
}

/** A change goes on if its client goes away. */
function kept<T>(context: RouteContext, work: Promise<T>): Promise<T> {
  context.keepAlive(work);
  return work;
}
