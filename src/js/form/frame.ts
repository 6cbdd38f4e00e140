import type { InputRequest } from "../types/request.js";
import { isWithOthers } from "./audience.js";
import { panel, prose, reveal } from "./display.js";
import { type Child, h, newId } from "./dom.js";
import type { Translator } from "./labels.js";
import { member } from "./shape.js";

/** A title, and perhaps a line under it. A message that only lists what follows is left out. */
function headingOf(request: InputRequest, { t }: Translator): [string, string?] {
  const { message } = request;
  // The form's own titles tell the reader what to do, which is not for a requester to do.
  if (request.status === "pending" && isWithOthers(request)) return [message];
  switch (request.kind) {
    case "question": {
      const asked = request.questions.map(({ question }) => question);
      return [asked.length > 1 && message === asked.join("\n") ? t("questionsTitle") : message];
    }
    case "user_input": {
      const names = request.fields.map(({ name }) => name).join(", ");
      return [message.endsWith(`: ${names}.`) ? t("fieldsTitle") : message];
    }
    case "external_tool":
      return [t("externalTitle"), message];
    case "unknown_outcome":
      return [t("unknownTitle"), message];
    default:
      return [message];
  }
}

/** What a pending request and a settled one have in common: a status, a source and a title. */
export function frame(
  request: InputRequest,
  translator: Translator,
  { parts, status, time }: { parts: string; status: string; time: Child },
  content: Child,
): HTMLElement {
  const id = newId();
  const [title, subtitle] = headingOf(request, translator);
  const source = [...(request.path ?? []), ...(onlyAsks(request) ? [] : [request.tool])];
  return h("div", { part: parts, role: "group", "aria-labelledby": id, tabindex: -1 }, [
    h("div", { class: "top" }, [
      h("span", { part: "status" }, reveal(status)),
      h("code", { part: "source" }, reveal(source.join(" › "))),
      time,
    ]),
    h("div", {}, prose("title", title, id), prose("hint", subtitle)),
    content,
  ]);
}

/** Is it from one of the tools that only ask? Their names and arguments tell a person nothing. */
const onlyAsks = (request: InputRequest): boolean =>
  request.kind === "question" ||
  request.kind === "provide_input" ||
  (request.kind === "user_input" && request.fields.some(({ type }) => type));

/** What the request is about: the host's details and the call's arguments. */
export const subjectOf = (request: InputRequest): Child[] => [
  panel("details", request.details),
  onlyAsks(request)
    ? undefined
    : panel(
        "args",
        request.args,
        request.kind === "confirmation" && member(request.schema?.properties, "args"),
        request.schema,
      ),
];
