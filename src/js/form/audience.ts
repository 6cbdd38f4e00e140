// Who is looking at an approvers' request. This only picks what to show: the agent judges each answer.
import type { InputRequest, Vote } from "../types/request.js";

const FOR_APPROVERS = ["review", "unknown_outcome", "tool_input", "external_tool"];

/** Do others decide it? Their requester gets it without a schema. */
export const isWithOthers = ({ kind, schema }: InputRequest): boolean =>
  !schema && FOR_APPROVERS.includes(kind);

export const isRequester = ({ requestedBy }: InputRequest, actor?: string): boolean =>
  requestedBy?.some((name) => name === actor) ?? false;

export const voteOf = ({ votes }: InputRequest, actor?: string): Vote | undefined =>
  votes?.find(({ by }) => by === actor);

/** A local agent gives the whole request. A requester is shown no more than a server would send. */
export function asSeenBy(request: InputRequest, actor?: string): InputRequest {
  if (request.allowSelf || !isRequester(request, actor)) return request;
  const { schema, details, approvers, votes, issues, answeredBy, privateNote, ...shown } = request;
  // An approver's verdict is no secret, but what they typed for a tool may be.
  return shown.kind === "review" ? shown : { ...shown, input: undefined };
}
