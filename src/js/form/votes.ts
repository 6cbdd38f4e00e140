// What approvers see beside the call: who asked, who has voted, and what came before.
import type { EarlierReview, InputRequest, Signature, Vote } from "../types/request.js";
import { pairs, panel, prose, reveal, showTime, showValue } from "./display.js";
import { type Child, h } from "./dom.js";
import type { Labels, Translator } from "./labels.js";

const ENDINGS: Readonly<Record<string, keyof Labels>> = {
  ok: "succeeded",
  error: "failed",
  unknown: "unresolved",
};

/** A list of one needs no bullet. */
const listOf = (names: readonly string[]): Child => showValue(names.length > 1 ? names : names[0]);

const timeOf = (at: number, translator: Translator): Child =>
  h("small", { part: "time" }, showTime(at, translator));

export const showNotes = ({ note, privateNote }: Signature, { t }: Translator): Child => [
  prose("note", note),
  prose("note private", privateNote && t("privately", { note: privateNote })),
];

function showVote(vote: Vote, request: InputRequest, translator: Translator): Child {
  const { t } = translator;
  const verdict =
    request.kind !== "review" ? "retryChosen" : vote.approved ? "approved" : "rejected";
  return h("div", { part: "vote" }, [
    h("p", {}, reveal(t("signed", { status: t(verdict), name: vote.by })), " ", [
      timeOf(vote.at, translator),
    ]),
    showNotes(vote, translator),
  ]);
}

function showEarlier(review: EarlierReview, translator: Translator): Child {
  const { t } = translator;
  const { status, approved, outcome, args, requestedAt } = review;
  const closed = status === "dismissed" ? "withdrawn" : status === "pending" ? "deciding" : status;
  const verdict = approved === undefined ? closed : approved ? "approved" : "rejected";
  const ending = approved && outcome && ` · ${t(ENDINGS[outcome] ?? "notRun")}`;
  return h("div", { part: "earlier" }, [
    h("p", {}, t(verdict), ending, " ", timeOf(requestedAt, translator)),
    panel("args", args),
  ]);
}

/** What it will take to settle a request that waits. */
export function stillNeeded({ kind, quorum = 1, votes = [] }: InputRequest, { t }: Translator) {
  const blanks = { count: quorum - votes.length, quorum };
  if (kind === "review") return t("approvalsNeeded", blanks);
  return quorum > 1 ? t("retriesNeeded", blanks) : t("oneAnswers");
}

export function votesPanel(request: InputRequest, translator: Translator): HTMLElement | undefined {
  const { t } = translator;
  const { approvers, requestedBy = [], votes = [] } = request;
  if (!approvers) return undefined;
  const { people = [], roles = [] } = approvers;
  const eligible = [...people, ...roles.map((role) => t("role", { role }))];
  const earlier = (request.kind === "review" && request.earlier) || [];
  const rows = [
    ["requestedBy", requestedBy.length > 0 && listOf(requestedBy)],
    ["approvers", request.status === "pending" && listOf(eligible)],
    ["votes", votes.length > 0 && votes.map((vote) => showVote(vote, request, translator))],
    ["earlier", earlier.length > 0 && earlier.map((one) => showEarlier(one, translator))],
  ] as const;
  const filled = rows.filter(([, value]) => value);
  return h("div", { part: "review" }, pairs(filled.map(([label, value]) => [t(label), value])));
}
