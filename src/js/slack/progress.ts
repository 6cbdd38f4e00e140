// Where a request stands, in words: the part of a card that changes.
import type { InputRequest, RequestStatus, Vote } from "../types/request.js";
import { oneLine, truncate } from "./text.js";

const SHOWN_VOTES = 5;

const WAITING: Partial<Record<InputRequest["kind"], string>> = {
  review: "Approval needed",
  unknown_outcome: "Outcome unknown",
  external_tool: "Result needed",
};

const CLOSED: Record<Exclude<RequestStatus, "pending" | "answered">, string> = {
  dismissed: "Withdrawn",
  expired: "Expired",
  superseded: "Superseded",
  cancelled: "Cancelled",
};

const OUTCOMES = { succeeded: "It succeeded", failed: "It failed", retry: "Retry approved" };

export function headline(request: InputRequest): string {
  if (request.status === "pending") return WAITING[request.kind] ?? "Answer needed";
  if (request.status === "dismissed" && request.kind !== "review") return "Skipped";
  if (request.status !== "answered") return CLOSED[request.status];
  if (request.kind === "review") return request.input?.approved ? "Approved" : "Rejected";
  if (request.kind === "unknown_outcome" && request.input) return OUTCOMES[request.input.action];
  return "Answered";
}

const short = (text: string, size = 200): string => truncate(oneLine(text), size);

const signed = (what: string, by: string, note: string | undefined): string =>
  `${what} by ${short(by, 80)}${note ? `: ${short(note)}` : ""}`;

/** Who is waited for, and for how long. */
export function stillNeeded(request: InputRequest): string {
  const { approvers = {}, quorum = 1, votes = [], expiresAt, kind } = request;
  const { people = [], roles = [] } = approvers;
  const who = short([...roles.map((role) => `role ${role}`), ...people].join(", "), 300);
  const count = quorum - votes.length;
  const approvals = `${count}${votes.length ? " more" : ""} approval${count === 1 ? "" : "s"}`;
  const until = expiresAt && new Date(expiresAt).toUTCString();
  return [
    `Needs ${kind === "review" ? approvals : "an answer"} from: ${who}.`,
    kind === "unknown_outcome" && quorum > 1 && `Running it again needs ${approvals}.`,
    until && `Expires ${until}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** At most 3,000 characters, whatever the request. A channel never sees a private note. */
export function progress(request: InputRequest): string {
  const { status, requestedBy = [], votes = [], answeredBy, note } = request;
  const earlier = (request.kind === "review" && request.earlier) || [];
  const approved = earlier.filter((review) => review.approved).length;
  const voteLine = (vote: Vote) => {
    const verb = request.kind === "review" ? "Approved" : "Retry approved";
    return signed(vote.approved ? verb : "Rejected", vote.by, vote.note);
  };
  const isDecidedByVote = request.kind === "review" || Object(request.input).action === "retry";
  const closer = !(status === "answered" && isDecidedByVote) && answeredBy;
  return [
    `Requested by ${short(requestedBy.join(", "))}`,
    earlier.length > 0 && `Earlier reviews in this run: ${earlier.length}, ${approved} approved`,
    votes.length > SHOWN_VOTES && `Earlier votes: ${votes.length - SHOWN_VOTES}`,
    ...votes.slice(-SHOWN_VOTES).map(voteLine),
    closer && signed(status === "answered" ? "Answered" : headline(request), closer, note),
    status === "pending" && stillNeeded(request),
  ]
    .filter(Boolean)
    .join("\n");
}
