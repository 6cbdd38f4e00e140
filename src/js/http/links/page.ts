// The page at a link. It loads nothing and runs nothing.
import type { EarlierReview, InputRequest, Issue, Vote } from "../../types/request.js";
import type { InboxItem, Person } from "../../types/team.js";
import { newId } from "../../util/ids.js";
import { isObject } from "../../util/plain.js";
import { formFor } from "./form.js";
import { Html, html, shown } from "./html.js";

export interface Problem {
  readonly status: number;
  readonly detail: string;
  readonly issues: readonly Issue[];
}

interface View {
  readonly item: InboxItem;
  readonly person: Person;
  /** Why the link takes no answer any more. */
  readonly spent: string | undefined;
  /** A post of the form, and why it was refused. */
  readonly form?: URLSearchParams;
  readonly problem?: Problem;
}

const STYLE = new Html(`
:root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif }
body { max-width: 40rem; margin: auto; padding: 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.4rem } h2 { font-size: 1rem; margin: 1.5rem 0 .25rem }
h1, dd, .text { white-space: pre-wrap }
dl, ul { margin: 0 } ul { padding-left: 1.25rem } dd { margin: 0 0 .5rem 1rem } dt { font-weight: 600 }
.notice { padding: .75rem; border: 2px solid; border-radius: .5rem }
label, small { display: block } label { margin-top: 1rem; font-weight: 600 }
textarea, select, button { font: inherit; box-sizing: border-box; min-height: 3rem; padding: .5rem }
textarea, select { width: 100% }
.choices { display: flex; flex-wrap: wrap; gap: 1rem } button { flex: 1 8rem }
`);

export const problemPage = (problem: Problem): Response =>
  page(problem.status, html`<h1>${problem.detail}</h1><p>Nothing was changed.</p>`);

export function requestPage({ item: { request }, person, spent, form, problem }: View): Response {
  const { message, tool, path = [], args, details, requestedBy = [], expiresAt } = request;
  const earlier = (request.kind === "review" && request.earlier) || [];
  const repeat = problem && " What you just sent changed nothing.";
  const hasDeadline = request.status === "pending" && expiresAt !== undefined;
  const notice = spent
    ? html`<p class="notice" role="status">${spent} ${outcomeOf(request)}${repeat}</p>`
    : refusalOf(problem, request);
  return page(
    problem?.status ?? 200,
    html`<h1>${shown(message)}</h1>
      ${notice}
      <p>Asked by ${shown(requestedBy.join(", "))} on ${dateOf(request.requestedAt)}.
        ${hasDeadline && `The request expires on ${dateOf(expiresAt)}.`}
        This link is for ${shown(person.actor)} alone.</p>
      <h2>Arguments of ${[...path, tool].join(" › ")}</h2>
      ${membersOf(args)}
      ${details !== undefined && html`<h2>Details</h2>${membersOf(details)}`}
      ${earlier.length > 0 && html`<h2>Earlier reviews</h2><ul>${earlier.map(earlierOf)}</ul>`}
      ${votesOf(request)}
      ${answerOf(request)}
      ${!spent && formFor(request, form)}`,
  );
}

function refusalOf(problem: Problem | undefined, request: InputRequest): Html | undefined {
  const issues = problem?.issues ?? request.issues ?? [];
  if (!problem && issues.length === 0) return undefined;
  const items = issues.map(({ path, message }) => html`<li>${path.slice(1)} ${message}</li>`);
  const heading = problem?.detail ?? "The tool refused the last answer.";
  return html`<div class="notice" role="alert">${heading}<ul>${items}</ul></div>`;
}

function outcomeOf(request: InputRequest): string {
  if (request.status === "pending") return "The request is not decided yet.";
  if (request.status === "dismissed") return "It was withdrawn.";
  if (request.status === "expired") return "It has expired.";
  if (request.kind !== "review" || !request.input) return `It was ${request.status}.`;
  return request.input.approved ? "It was approved." : "It was rejected.";
}

function membersOf(value: unknown): Html {
  const members = Object.entries(isObject(value) ? value : {});
  if (members.length === 0) return html`<p class="text">${shown(value)}</p>`;
  const rows = members.map(
    ([key, member]) => html`<dt>${shown(key)}</dt><dd>${shown(member)}</dd>`,
  );
  return html`<dl>${rows}</dl>`;
}

function earlierOf({ requestedAt, status, approved, outcome, args }: EarlierReview): Html {
  const decision = approved === undefined ? status : approved ? "approved" : "rejected";
  return html`<li>${dateOf(requestedAt)}: ${decision}${outcome && `, with the outcome ${outcome}`}
    ${args && membersOf(args)}</li>`;
}

function votesOf({ kind, votes = [], quorum }: InputRequest): Html | undefined {
  if (!quorum || (kind !== "review" && kind !== "unknown_outcome")) return undefined;
  const count = `${votes.filter(({ approved }) => approved).length} of ${quorum}`;
  const items = votes.map(
    (
      vote,
    ) => html`<li>${shown(vote.by)} ${vote.approved ? "approved" : "rejected"} on ${dateOf(vote.at)}.
      ${notesOf(vote)}</li>`,
  );
  return html`<h2>${kind === "review" ? "Approvals" : "Votes to run it again"}: ${count}</h2>
    <ul>${items}</ul>`;
}

/** A review's answer is among its votes. */
function answerOf(request: InputRequest): Html | undefined {
  const { kind, input, answeredBy } = request;
  if (kind === "review" || input === undefined) return undefined;
  return html`<h2>Answer of ${shown(answeredBy ?? "an approver")}</h2>
    ${membersOf(input)}${notesOf(request)}`;
}

const notesOf = ({ note, privateNote }: Pick<Vote, "note" | "privateNote">): Html => html`
  ${note && html`<div class="text">Note: ${shown(note)}</div>`}
  ${privateNote && html`<div class="text">Private note: ${shown(privateNote)}</div>`}`;

const dateOf = (time: number): string => new Date(time).toUTCString().replace(/:\d\d GMT/, " UTC");

function page(status: number, content: Html): Response {
  const nonce = newId();
  const { source } = html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>A request for you</title>
<style nonce="${nonce}">${STYLE}</style>
<main>${content}</main>
</html>`;
  const policy = `default-src 'none'; style-src 'nonce-${nonce}'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'`;
  const headers = {
    "content-type": "text/html; charset=utf-8",
    "content-security-policy": policy,
    "x-frame-options": "DENY",
    "referrer-policy": "no-referrer",
    "x-robots-tag": "noindex, nofollow",
  };
  return new Response(source, { status, headers });
}
