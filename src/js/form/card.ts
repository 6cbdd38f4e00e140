import type { Answer, InputRequest, Issue } from "../types/request.js";
import type { Scope } from "./controls.js";
import { capitalize, reveal, showTime } from "./display.js";
import { button, focusIn, h } from "./dom.js";
import type { Reading } from "./field.js";
import { frame, subjectOf } from "./frame.js";
import { guard } from "./guard.js";
import type { Action, Body } from "./kinds/body.js";
import { confirmation } from "./kinds/confirmation.js";
import { fromSchema, userInput } from "./kinds/input.js";
import { externalTool, unknownOutcome } from "./kinds/outcome.js";
import { question } from "./kinds/question.js";
import type { Translator } from "./labels.js";
import { MAX_CONTROLS } from "./limits.js";

type Problem = Omit<Issue, "request">;

function bodyOf(request: InputRequest, scope: Scope, args?: HTMLElement): Body {
  switch (request.kind) {
    case "confirmation":
      return confirmation(request, scope, args);
    case "user_input":
      return userInput(request, scope);
    case "question":
      return question(request, scope);
    case "external_tool":
      return externalTool(scope);
    case "unknown_outcome":
      return unknownOutcome(scope);
    default:
      return fromSchema(request, scope);
  }
}

/** A pending request, and whatever has been typed in answer to it. */
export class Card {
  readonly node: HTMLElement;
  /** Notes where the card is. Call it once the card has been laid out. */
  readonly placed: () => void;
  request: InputRequest;
  readonly #body: Body;
  readonly #translator: Translator;
  readonly #onAnswer: (answer: Answer) => void;
  readonly #deadline = h("span", { part: "time deadline" });
  /** For problems that belong to no one field. */
  readonly #alert = h("p", { part: "error", role: "alert" });

  constructor(request: InputRequest, translator: Translator, onAnswer: (answer: Answer) => void) {
    this.request = request;
    this.#translator = translator;
    this.#onAnswer = onAnswer;
    const [details, args] = subjectOf(request);
    this.#body = bodyOf(request, { translator, root: request.schema, room: MAX_CONTROLS }, args);
    const { content, actions } = this.#body;

    const buttons = actions.map((action, at) => {
      const part = at ? action.label : `${action.label} primary`;
      const node = button(part, translator.t(action.label), () => this.#act(action));
      // A held key could carry over to the card that takes this one's place.
      node.onkeydown = (event) => !(event.repeat && (event.key === "Enter" || event.key === " "));
      return node;
    });
    const row = h("div", { part: "actions" }, buttons);
    const status = translator.t(request.kind === "confirmation" ? "needsApproval" : "needsAnswer");
    this.node = frame(
      request,
      translator,
      { parts: "card pending", status, time: this.#deadline },
      [details, args, content, this.#alert, row],
    );
    this.placed = guard(this.node, row, translator.t("moved"));
    this.node.onkeydown = (event) => this.#onKey(event);
    this.update(request);
  }

  update(request: InputRequest): void {
    this.request = request;
    const { expiresAt, issues } = request;
    this.#deadline.textContent = expiresAt
      ? this.#translator.t("deadline", { time: showTime(expiresAt, this.#translator) })
      : "";
    if (issues) this.show(issues);
  }

  /** Shows each problem beside the nearest field that it concerns, in place of any shown before. */
  show(problems: readonly Problem[]): void {
    const { places } = this.#read(this.#body.actions[0]);
    this.#alert.replaceChildren();
    for (let { path, message } of problems) {
      // A regular expression tells a person nothing. The field's hint has any example.
      if (/must match (the )?pattern /.test(message)) message = this.#translator.t("mismatch");
      let at = path;
      while (at && !places.has(at)) at = at.slice(0, Math.max(0, at.lastIndexOf("/")));
      const rest = path.slice(at.length + 1).replace(/^(values|freeText)\b.*/, "");
      const text = rest ? `${rest}: ${message}` : capitalize(message);
      const place = places.get(at);
      if (place) place(text);
      else this.#alert.append(h("span", {}, reveal(text)));
    }
    // Moving the focus tells a screen reader, but must not take it from someone who is elsewhere.
    const invalid = this.node.querySelector<HTMLElement>("[aria-invalid]");
    if (!invalid || !this.node.matches(":focus-within")) return;
    if (invalid.matches("fieldset")) focusIn(invalid);
    else invalid.focus();
  }

  forgetSecrets(): void {
    for (const input of this.node.querySelectorAll<HTMLInputElement>("[type=password]")) {
      input.value = "";
    }
  }

  #read(action: Action): Reading & { input: unknown } {
    const reading: Reading = { places: new Map(), problems: [] };
    return { ...reading, input: action.read?.(reading) };
  }

  #act(action: Action): void {
    const { input, problems } = this.#read(action);
    this.show(problems);
    if (problems.length) return;
    const { id } = this.request;
    const note = this.#body.note?.();
    this.#onAnswer(action.read ? { id, input, ...(note && { note }) } : { id, dismiss: true });
  }

  #onKey(event: KeyboardEvent): void {
    const [main] = this.#body.actions;
    if (main.label !== "submit" || event.key !== "Enter" || event.isComposing || event.repeat)
      return;
    if (!(event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    this.#act(main);
  }
}
