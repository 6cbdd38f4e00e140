import type { Json } from "../types/json.js";
import type { Answer, InputRequest, Issue } from "../types/request.js";
import { isWithOthers, voteOf } from "./audience.js";
import type { Scope } from "./controls.js";
import { capitalize, reveal, showTime } from "./display.js";
import { button, focusIn, h, scrollToError } from "./dom.js";
import { restore, save } from "./draft.js";
import type { Reading } from "./field.js";
import { frame, subjectOf } from "./frame.js";
import { guard } from "./guard.js";
import { type Action, type Body, SKIP } from "./kinds/body.js";
import { confirmation } from "./kinds/confirmation.js";
import { fromSchema, userInput } from "./kinds/input.js";
import { externalTool, unknownOutcome } from "./kinds/outcome.js";
import { question } from "./kinds/question.js";
import { review, withOthers } from "./kinds/review.js";
import type { Labels, Translator } from "./labels.js";
import { MAX_CONTROLS } from "./limits.js";
import { type Notes, notes } from "./notes.js";
import { same } from "./options.js";
import { member } from "./shape.js";
import { stillNeeded, votesPanel } from "./votes.js";

/** How Zod words a pattern that the JSON Schema does not show, and that so has no code. */
const ZOD_PATTERN = "Invalid string: must match pattern";

type Problem = Omit<Issue, "request">;

/** All that can differ between two requests that share a card. */
const changeable = (request: InputRequest): unknown[] => [
  request.id,
  request.expiresAt,
  request.issues,
  request.approvers,
  request.votes,
  request.kind === "review" && request.earlier,
];

function statusOf(request: InputRequest): keyof Labels {
  if (isWithOthers(request)) return "deciding";
  return ["confirmation", "review"].includes(request.kind) ? "needsApproval" : "needsAnswer";
}

function bodyOf(request: InputRequest, scope: Scope, actor?: string): Body {
  if (isWithOthers(request)) return withOthers(request);
  switch (request.kind) {
    case "review":
      return review(request, actor);
    case "confirmation":
      return confirmation(request, scope);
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

/** What a card needs from the form around it. */
export interface Host {
  readonly translator: Translator;
  readonly actor: string | undefined;
  onAnswer(answer: Answer): void;
  /** Something in the card may have been changed. */
  onInput(): void;
}

/** A pending request, and whatever has been typed in answer to it. */
export class Card {
  readonly node: HTMLElement;
  /** Notes where the card is. Call it once the card has been laid out. */
  readonly placed: () => void;
  request: InputRequest;
  readonly #body: Body;
  readonly #notes: Notes;
  readonly #host: Host;
  /** Its controls before anyone touched them. */
  readonly #pristine: Json[];
  readonly #deadline = h("span", { part: "time deadline" });
  readonly #votes = h("div");
  /** Says what the request waits for, and tells a screen reader when that changes. */
  readonly #progress = h("p", { part: "progress", "aria-live": "polite" });
  /** For problems that belong to no one field. */
  readonly #alert = h("p", { part: "error", role: "alert" });

  constructor(request: InputRequest, host: Host) {
    this.request = request;
    this.#host = host;
    const { translator, actor } = host;
    this.#notes = notes(request, translator);
    const scope = { translator, root: request.schema, room: MAX_CONTROLS };
    this.#body = bodyOf(request, scope, actor);
    const { content, footer } = this.#body;
    // An inbox and a link take an `input`, and no dismissal.
    const actions = this.#body.actions.filter((action) => action !== SKIP || !request.approvers);

    const buttons = actions.map((action, at) => {
      const part = at || !action.read ? action.label : `${action.label} primary`;
      const node = button(part, translator.t(action.label), () => this.#act(action));
      // A held key could carry over to the card that takes this one's place.
      node.onkeydown = (event) => !(event.repeat && (event.key === "Enter" || event.key === " "));
      return node;
    });
    const row = h("div", { part: "actions", hidden: !buttons.length }, buttons);
    const status = translator.t(statusOf(request));
    const review = [
      request.approvers && this.#votes,
      (request.approvers || isWithOthers(request)) && this.#progress,
    ];
    this.node = frame(
      request,
      translator,
      { parts: "card pending", status, time: this.#deadline },
      [subjectOf(request), review, content, this.#notes.nodes, footer, this.#alert, row],
    );
    this.placed = guard(this.node, row, translator.t("moved"));
    this.node.onkeydown = (event) => this.#onKey(event);
    for (const type of ["input", "change", "click"]) this.node.addEventListener(type, host.onInput);
    this.#pristine = save(this.node);
    this.#refresh();
    if (request.issues) this.show(request.issues);
  }

  /**
   * Takes the request as it now stands, or the one that asks it again. What was typed stays.
   * Says whether anything changed.
   */
  update(request: InputRequest): boolean {
    const before = this.request;
    this.request = request;
    if (same(changeable(before), changeable(request))) return false;
    this.#refresh();
    if (request.issues) this.show(request.issues);
    return true;
  }

  #refresh(): void {
    const { request } = this;
    const { translator, actor } = this.#host;
    const { t } = translator;
    const { expiresAt } = request;
    this.#deadline.textContent = expiresAt
      ? t("deadline", { time: showTime(expiresAt, translator) })
      : "";
    if (isWithOthers(request)) this.#progress.textContent = t("othersDecide");
    if (!request.approvers) return;

    this.#votes.replaceChildren(votesPanel(request, translator) ?? "");
    const vote = voteOf(request, actor);
    const own = vote ? `${t(request.kind === "review" ? "youApproved" : "youRetried")} ` : "";
    this.#progress.textContent = own + stillNeeded(request, translator);
    if (!vote) return;
    this.#notes.clear(vote);
    // It keeps its place, so that Reject does not slide under the pointer.
    const approve = this.node.querySelector<HTMLButtonElement>("[part~=approve]");
    if (approve?.matches(":focus")) this.node.focus({ preventScroll: true });
    if (approve) approve.disabled = true;
  }

  /** Shows each problem beside the nearest field that it concerns, in place of any shown before. */
  show(problems: readonly Problem[]): void {
    const { places } = this.#read(this.#body.actions[0]);
    this.#alert.replaceChildren();
    for (let { path, message, code } of problems) {
      // A regular expression tells a person nothing. The field's hint has any example.
      const isPattern = code === "pattern" || message.startsWith(ZOD_PATTERN);
      if (isPattern) message = this.#host.translator.t("mismatch");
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

  /** All that was typed and chosen, except secrets. Nothing if the card is as it began. */
  get draft(): Json | undefined {
    const values = save(this.node);
    return same(values, this.#pristine) ? undefined : { by: this.#author, values };
  }

  set draft(draft: unknown) {
    const values = member(draft, "by") === this.#author && member(draft, "values");
    if (!Array.isArray(values) || !restore(this.node, values)) restore(this.node, this.#pristine);
  }

  /** One approver's notes must not turn up in another's boxes. */
  get #author(): string {
    return (this.request.approvers && this.#host.actor) || "";
  }

  /** Never a button, where the next key would answer. */
  focus(options?: FocusOptions): void {
    const fields = this.node.querySelectorAll<HTMLElement>("input, textarea, select");
    ([...fields].find((field) => !field.closest("[hidden]")) ?? this.node).focus(options);
  }

  forgetSecrets(): void {
    for (const input of this.node.querySelectorAll<HTMLInputElement>("[type=password]")) {
      input.value = "";
    }
  }

  #read(action?: Action): Reading & { input: unknown } {
    const reading: Reading = { places: new Map(), problems: [] };
    return { ...reading, input: action?.read?.(reading) };
  }

  #act(action: Action): void {
    const { input, problems } = this.#read(action);
    this.show(problems);
    scrollToError(this.node);
    if (problems.length) return;
    const { id } = this.request;
    this.#host.onAnswer(action.read ? { id, input, ...this.#notes.read() } : { id, dismiss: true });
  }

  #onKey(event: KeyboardEvent): void {
    const [main] = this.#body.actions;
    if (main?.label !== "submit" || event.key !== "Enter" || event.isComposing || event.repeat)
      return;
    if (!(event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    // Someone who presses Enter on an option means to pick it, not to answer without it.
    const picks = "[type=checkbox], [type=radio]:not(:checked)";
    const target = event.target as HTMLElement;
    if (target.matches(picks) && !event.ctrlKey && !event.metaKey) target.click();
    else this.#act(main);
  }
}
