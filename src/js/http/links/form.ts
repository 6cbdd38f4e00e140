// The form for each kind of approvers' request, and the answer that a post of it stands for.
import type { InputRequest } from "../../types/request.js";
import type { InboxAnswer } from "../host-methods.js";
import { refuse } from "../problem.js";
import { controlsFor, valueIn } from "./controls.js";
import { type Html, html } from "./html.js";

interface Choice {
  readonly label: string;
  input(form: URLSearchParams): unknown;
}

const textIn = (form: URLSearchParams, name: string): string | undefined =>
  form.get(name)?.replaceAll("\r\n", "\n").trim() || undefined;

/** By the value of each button. */
function choicesFor(request: InputRequest): Record<string, Choice> {
  const result = (form: URLSearchParams) => textIn(form, "result");
  switch (request.kind) {
    case "review":
      return {
        approve: { label: "Approve", input: () => ({ approved: true }) },
        reject: { label: "Reject", input: () => ({ approved: false }) },
      };
    case "unknown_outcome":
      return {
        succeeded: {
          label: "It succeeded",
          input: (form) => ({ action: "succeeded", result: result(form) }),
        },
        failed: {
          label: "It failed",
          input: (form) => ({ action: "failed", result: result(form) }),
        },
        retry: { label: "Run it again", input: () => ({ action: "retry" }) },
      };
    case "external_tool":
      return {
        result: { label: "It is done", input: (form) => ({ result: result(form) ?? "" }) },
        error: { label: "It failed", input: (form) => ({ error: result(form) ?? "It failed." }) },
      };
    default:
      return {
        submit: { label: "Submit", input: (form) => valueIn(form, request.schema) },
        ...("declinable" in request &&
          request.declinable && { decline: { label: "Decline", input: () => null } }),
      };
  }
}

/** `form` is a post that was refused, whose text is shown again. */
export function formFor(request: InputRequest, form = new URLSearchParams()): Html {
  const area = (name: string, label: string, hint: string) => html`
    <label for="${name}">${label}</label>
    <small id="${name}-hint">${hint}</small>
    <textarea id="${name}" name="${name}" aria-describedby="${name}-hint">\n${form.get(name) ?? ""}</textarea>`;
  const choices = choicesFor(request);
  const hasResult = request.kind === "unknown_outcome" || request.kind === "external_tool";
  const buttons = Object.entries(choices).map(
    ([value, { label }]) => html`<button name="choice" value="${value}">${label}</button>`,
  );
  return html`<form method="post" novalidate>
    ${"submit" in choices && controlsFor(request.schema, form)}
    ${hasResult && area("result", "What happened", "The requester and the assistant will read this.")}
    ${area("note", "Note", "If your answer decides, the requester and the assistant will read this.")}
    ${area("privateNote", "Private note", "Only approvers and the service's own record get this.")}
    ${"retry" in choices && html`<p>If it did happen, running it again may do it twice.</p>`}
    <p class="choices">${buttons}</p>
  </form>`;
}

export function answerIn(form: URLSearchParams, request: InputRequest): InboxAnswer {
  const [, choice] =
    Object.entries(choicesFor(request)).find(([value]) => value === form.get("choice")) ??
    refuse("Press one of the buttons to answer.");
  const [note, privateNote] = [textIn(form, "note"), textIn(form, "privateNote")];
  return { input: choice.input(form), note, privateNote };
}
