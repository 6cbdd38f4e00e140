import type { Choice, InputRequest } from "../types/request.js";
import { isObject } from "../util/plain.js";
import { humanize, pairs, panel, prose, showTime, showValue } from "./display.js";
import { type Child, h } from "./dom.js";
import { frame, subjectOf } from "./frame.js";
import { defaultLabels, type Labels, type Translator } from "./labels.js";
import { member } from "./shape.js";
import { showNotes, votesPanel } from "./votes.js";

/** As a picker gives it: to the minute, so that showing it as a local time loses nothing. */
const DATE_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:00(Z|[+-]\d\d:\d\d)$/;

function verdictOf(request: InputRequest): keyof Labels {
  // A requester is not told what the approvers answered.
  if (request.status === "answered" && request.input === undefined) return "decided";
  if (request.kind === "review" && request.status === "dismissed") return "withdrawn";
  // Only the question was closed, and "Cancelled" would be read as said of the call.
  if (request.kind === "unknown_outcome" && !request.input && !request.answeredBy)
    return "unresolved";
  if (request.status !== "answered") return request.status as keyof Labels;
  if (request.kind === "tool_input" && request.declinable && request.input === null) {
    return "declined";
  }
  if (request.kind === "review") return request.input?.approved ? "approved" : "rejected";
  if (request.kind !== "confirmation") return "answered";
  if (!request.input?.approved) return "rejected";
  return request.input.args ? "edited" : "approved";
}

const answerPanel = (content: Child): Child => h("div", { part: "panel answer" }, content);

function answerOf(request: InputRequest, translator: Translator): Child {
  const { t } = translator;
  function readable(value: unknown): Child {
    if (typeof value === "boolean") return t(value ? "yes" : "no");
    const time = typeof value === "string" && DATE_TIME.test(value) && Date.parse(value);
    return time ? showTime(time, translator) : showValue(value);
  }
  if (request.input === undefined || request.input === null) return undefined;

  switch (request.kind) {
    case "review":
      return undefined;
    case "confirmation":
      return [
        panel("answer", request.input.args),
        request.input.remember && [
          prose("hint", t("remembered")),
          prose("hint", request.scope && t("scope", { scope: request.scope })),
        ],
      ];
    case "question": {
      const { input, questions } = request;
      const rows = questions.map(({ key, question, options }) => {
        const { values = [], freeText } = (member(input, key) ?? {}) as Partial<Choice>;
        const labels = values.map(
          (value) => options.find((o) => o.value === value)?.label ?? value,
        );
        const all = freeText ? [...labels, freeText] : labels;
        const answer = all.length > 1 ? all : (all[0] ?? t("noAnswer"));
        return [question, showValue(answer)] as const;
      });
      return answerPanel(
        rows.length === 1 && rows[0]?.[0] === request.message ? rows[0][1] : pairs(rows),
      );
    }
    case "external_tool":
    case "unknown_outcome": {
      const { action, result, error } = request.input as Record<string, unknown>;
      const outcome = (action ?? (error === undefined ? "succeeded" : "failed")) as keyof Labels;
      const rows = [
        [t("outcome"), t(outcome)],
        [t("result"), result],
        [t("error"), error],
      ] as const;
      const given = rows.filter(([, value]) => value !== undefined);
      return answerPanel(pairs(given.map(([name, value]) => [name, readable(value)])));
    }
    default: {
      if (!isObject(request.input)) return answerPanel(readable(request.input));
      const fields = request.kind === "user_input" ? request.fields : [];
      const rows = Object.entries(request.input).map(([name, value]) => {
        const secret = fields.some((field) => field.name === name && field.secret);
        return [humanize(name), secret ? "••••••••" : readable(value)] as const;
      });
      return rows.length > 0 && answerPanel(pairs(rows));
    }
  }
}

/** A settled request: who answered what, and when. */
export function record(request: InputRequest, translator: Translator): HTMLElement {
  const { answeredAt, answeredBy } = request;
  const verdict = verdictOf(request);
  const label = request.kind === "confirmation" && request.input?.stop ? "stopped" : verdict;
  const status = label in defaultLabels ? translator.t(label) : humanize(verdict);
  const subject = subjectOf(request);
  const top = {
    parts: `card settled ${verdict}`,
    status: answeredBy ? translator.t("signed", { status, name: answeredBy }) : status,
    time: answeredAt !== undefined && h("span", { part: "time" }, showTime(answeredAt, translator)),
  };
  return frame(request, translator, top, [
    answerOf(request, translator),
    votesPanel(request, translator),
    // The deciding vote has shown them.
    !request.votes?.some((vote) => vote.by === answeredBy && vote.at === answeredAt) &&
      showNotes(request, translator),
    subject.some(Boolean) && h("details", {}, h("summary", {}, translator.t("details")), subject),
  ]);
}
