import type { Json, JsonObject } from "../types/json.js";
import type { Answer, InputRequest, Issue } from "../types/request.js";
import { isObject } from "../util/plain.js";
import { asSeenBy, isWithOthers } from "./audience.js";
import { Card } from "./card.js";
import { capitalize, reveal } from "./display.js";
import { arrange, h, scrollToError } from "./dom.js";
import { type Labels, type Translator, translatorOf } from "./labels.js";
import { same } from "./options.js";
import { record } from "./record.js";
import { styleSheet } from "./styles.js";

/** What the form's `error` property takes: an `AskanceError`, or any object with a `message`. */
export interface FormError {
  readonly message: string;
  readonly code?: string | undefined;
  readonly issues?: readonly Issue[] | undefined;
}

/** The form's `answer` event. Pass its `detail` to `agent.resume`. */
export type AnswerEvent = CustomEvent<Answer[]>;

// On a server there is nothing to extend, and the class is never used.
const Base = globalThis.HTMLElement ?? (Object as unknown as typeof HTMLElement);

/** Is `next` the tool's own schema refusing the answer to `last`, and asking for it again? */
const asksAgain = (last: InputRequest, next: InputRequest): boolean =>
  Boolean(next.issues) &&
  (["kind", "message", "callId", "path", "args", "details", "schema"] as const).every((key) =>
    same(last[key], next[key]),
  );

/**
 * The `<askance-form>` element, which shows a run's requests and fires an `answer` event when a
 * person answers one. Importing "askance/form" registers the element.
 *
 * @example
 * const form = document.querySelector("askance-form")!;
 * form.requests = run.pending;
 * form.addEventListener("answer", async (event) => {
 *   form.requests = (await agent.resume(run.id, event.detail)).pending;
 * });
 */
export class AskanceForm extends Base {
  static readonly observedAttributes = ["disabled"];

  #requests: readonly InputRequest[] = [];
  #error: FormError | undefined;
  #labels: Partial<Labels> = {};
  #actor: string | undefined;
  /** By request id. One may be given before its request is. */
  #drafts = new Map<string, Json | undefined>();
  readonly #translator: Translator = translatorOf(this);
  /** By status, id and audience, which together fix the controls that a request gets. */
  #shown = new Map<string, Card | { readonly node: HTMLElement }>();
  #lastAnswered: Card | undefined;
  /** The place in the list that the request last answered has, or had. */
  #answeredAt = Infinity;
  readonly #root = this.attachShadow({ mode: "open" });
  readonly #list = h("fieldset", { part: "list", role: "none" });
  readonly #alert = h("p", { part: "error alert", role: "alert" });
  readonly #status = h("p", { class: "quiet", role: "status" });

  constructor() {
    super();
    // Unlike a <style> element, a constructed sheet needs no `unsafe-inline`.
    this.#root.adoptedStyleSheets = [styleSheet()];
    this.#root.append(this.#list, this.#status);
    // A property set before the element was defined hides its accessor.
    for (const name of ["labels", "actor", "drafts", "requests", "error", "disabled"] as const) {
      if (!Object.hasOwn(this, name)) continue;
      const value = this[name];
      delete this[name];
      this[name] = value as never;
    }
  }

  /**
   * The requests to show. A pending request gets a form, and a closed request shows its answer.
   * Setting this again keeps what the person has typed.
   */
  get requests(): readonly InputRequest[] {
    return this.#requests;
  }

  set requests(requests: readonly InputRequest[] | null | undefined) {
    if (requests && !Array.isArray(requests)) {
      throw new TypeError("requests must be an array, such as run.pending");
    }
    this.#requests = requests ?? [];
    this.#render();
  }

  /** Set this to the error that refused an answer, to show it. The next answer clears it. */
  get error(): FormError | undefined {
    return this.#error;
  }

  set error(error: FormError | null | undefined) {
    if ((error ?? undefined) === this.#error) return;
    this.#error = error ?? undefined;
    this.#showError();
  }

  /**
   * Your own texts for any of `defaultLabels`. Changing them redraws the form, which empties secret
   * fields.
   */
  get labels(): Partial<Labels> {
    return this.#labels;
  }

  set labels(labels: Partial<Labels> | null | undefined) {
    if (same(labels ?? {}, this.#labels)) return;
    this.#labels = { ...labels };
    this.#shown.clear();
    this.#lastAnswered = undefined;
    this.#render();
  }

  /**
   * The person who is viewing the form, as their `answeredBy`. A requester can then only withdraw a
   * review, and an approver sees whether they have voted.
   */
  get actor(): string | undefined {
    return this.#actor;
  }

  set actor(actor: string | null | undefined) {
    this.#actor = actor ?? undefined;
    this.#render();
  }

  /**
   * What the person has typed into the pending requests, by request id, without secrets. The values
   * are opaque JSON. Save this on the `draft` event, and set it again after a reload.
   */
  get drafts(): JsonObject {
    const isPending = (id: string) =>
      this.#requests.some((request) => request.id === id && request.status === "pending");
    return Object.fromEntries([...this.#drafts].filter(([id]) => isPending(id)));
  }

  set drafts(drafts: JsonObject | null | undefined) {
    if (drafts && !isObject(drafts)) {
      throw new TypeError("drafts must be an object, as form.drafts gave it");
    }
    const before = this.#drafts;
    this.#drafts = new Map(Object.entries(drafts ?? {}));
    for (const card of this.#cards()) {
      const draft = this.#drafts.get(card.request.id);
      if (!same(draft, before.get(card.request.id))) card.draft = draft;
    }
  }

  /** Disables every control, for example while an answer is being sent. */
  get disabled(): boolean {
    return this.hasAttribute("disabled");
  }

  set disabled(disabled: boolean) {
    this.toggleAttribute("disabled", Boolean(disabled));
  }

  /** Moves the focus to the first field of the first pending request, and never to a button. */
  override focus(options?: FocusOptions): void {
    const card = this.#cards().find(({ request }) => !isWithOthers(request));
    if (card) card.focus(options);
    else super.focus(options);
  }

  attributeChangedCallback(): void {
    // A control that is disabled drops the focus, so its card holds it meanwhile.
    if (this.disabled) this.#focusedCard()?.focus({ preventScroll: true });
    this.#list.disabled = this.disabled;
    // An invalid field could not take the focus while it was disabled.
    if (!this.disabled && this.#error) this.#showError();
  }

  connectedCallback(): void {
    const first = !this.#shown.size;
    this.#render();
    if (first && this.#error) this.#showError();
  }

  #focusedCard(): HTMLElement | null | undefined {
    return this.#root.activeElement?.closest<HTMLElement>("[part~=card]");
  }

  #render(): void {
    // The language is not known until there is a page around the element.
    if (!this.isConnected) return;
    const before = this.#shown;
    const focused = [...before.values()].findIndex(({ node }) => node === this.#focusedCard());

    this.#shown = new Map();
    const updated: Card[] = [];
    for (const whole of this.#requests) {
      const request = asSeenBy(whole, this.#actor);
      // One approver's notes must not be left in the boxes for the next.
      const audience = request.approvers ? `for ${this.#actor}` : "";
      const key = `${request.status} ${request.id} ${audience}`;
      const view = before.get(key) ?? this.#view(request);
      if (view instanceof Card && view.update(request)) updated.push(view);
      this.#shown.set(key, view);
    }
    for (const [key, view] of before) {
      if (view instanceof Card && !this.#shown.has(key)) view.forgetSecrets();
    }

    const nodes = this.#arrange();
    // The focus goes to a card and never to its buttons, where the next key would answer it.
    if (focused >= 0 && !this.#root.activeElement) {
      (nodes[focused] ?? nodes.at(-1))?.focus({ preventScroll: true });
    }
    const count = this.#cards().filter(({ request }) => !isWithOthers(request)).length;
    const status = count ? this.#translator.t("waiting", { count }) : "";
    if (this.#status.textContent !== status) this.#status.textContent = status;
    // A vote empties its notes, and a request that asks again has a new id.
    for (const card of updated) this.#keepDraft(card);
  }

  #view(request: InputRequest): Card | { node: HTMLElement } {
    if (request.status !== "pending") return { node: record(request, this.#translator) };
    const last = this.#lastAnswered;
    const stillOpen = this.#requests.some(
      (r) => r.id === last?.request.id && r.status === "pending",
    );
    if (last && !stillOpen && asksAgain(last.request, request)) return last;
    const card: Card = new Card(request, {
      translator: this.#translator,
      actor: this.#actor,
      onAnswer: (answer) => {
        this.#lastAnswered = card;
        this.error = undefined;
        this.#arrange();
        this.#fire("answer", [answer]);
      },
      onInput: () => this.#keepDraft(card),
    });
    card.draft = this.#drafts.get(request.id);
    return card;
  }

  #keepDraft({ request: { id }, draft }: Card): void {
    if (same(draft, this.#drafts.get(id))) return;
    if (draft === undefined) this.#drafts.delete(id);
    else this.#drafts.set(id, draft);
    this.#fire("draft");
  }

  #fire(type: "answer" | "draft", detail?: Answer[]): void {
    this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
  }

  #cards(): Card[] {
    return [...this.#shown.values()].filter((view) => view instanceof Card);
  }

  /** Lays out the cards, with the alert under the request that was last answered, or where it was. */
  #arrange(): HTMLElement[] {
    const nodes = [...this.#shown.values()].map(({ node }) => node);
    const at = this.#requests.findIndex(({ id }) => id === this.#lastAnswered?.request.id);
    if (at >= 0) this.#answeredAt = at;
    const after = this.#answeredAt + (at < 0 ? 0 : 1);
    arrange(this.#list, [...nodes.slice(0, after), this.#alert, ...nodes.slice(after)]);
    for (const card of this.#cards()) card.placed();
    return nodes;
  }

  #showError(): void {
    const error = this.#error;
    const issues = error?.issues ?? [];
    let placed = 0;
    for (const card of this.#cards()) {
      const own = issues.filter(({ request }) => request === card.request.id);
      placed += own.length;
      card.show(own.length || card === this.#lastAnswered ? own : (card.request.issues ?? []));
      if (own.length && card === this.#lastAnswered) scrollToError(card.node);
    }
    this.#arrange();
    this.#alert.replaceChildren();
    if (!error || (placed && placed === issues.length)) return;
    // The engine's words for these name the request by its id.
    const { code, message = error } = error;
    const label = code === "already_settled" ? "tooLate" : code === "forbidden" && code;
    const text = label ? this.#translator.t(label) : message;
    this.#alert.append(h("span", {}, reveal(capitalize(String(text)))));
    if (this.#lastAnswered) this.#alert.scrollIntoView({ block: "nearest" });
  }
}

declare global {
  interface HTMLElementEventMap {
    answer: AnswerEvent;
    draft: Event;
  }
}
