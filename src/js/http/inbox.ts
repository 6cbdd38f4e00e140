// The routes of an approver's inbox. They go by the caller's actor and roles, across all owners.
import type { Person } from "../types/team.js";
import type { HostMethods, InboxAnswer, Lifetime } from "./host-methods.js";
import { unknownItem } from "./problem.js";
import { pageIn } from "./query.js";

export interface InboxContext {
  readonly request: Request;
  /** Any JSON, unchecked. */
  readonly body: unknown;
  readonly person: Person;
  /** What stood for `{ref}` in the path. */
  readonly ref: string;
  readonly host: HostMethods<unknown>;
  readonly env: unknown;
  readonly ctx: Lifetime | undefined;
}

export async function list({ host, request, person, env }: InboxContext): Promise<Response> {
  return Response.json(await host.inbox({ ...person, ...pageIn(request) }, env));
}

export async function get({ host, ref, person, env }: InboxContext): Promise<Response> {
  const item = await host.inboxItem(ref, person, env);
  if (!item) throw unknownItem();
  return Response.json(item);
}

export async function answer(context: InboxContext): Promise<Response> {
  const { host, ref, person, body, env, ctx } = context;
  return Response.json(await host.answerInbox(ref, person, body as InboxAnswer, env, ctx));
}
