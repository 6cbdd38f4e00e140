import { AskanceForm } from "./element.js";

export { type AnswerEvent, AskanceForm, type FormError } from "./element.js";
export { defaultLabels, type Labels } from "./labels.js";

declare global {
  interface HTMLElementTagNameMap {
    "askance-form": AskanceForm;
  }
}

// A server has no registry, and a page may load this module twice.
if (globalThis.customElements && !customElements.get("askance-form")) {
  customElements.define("askance-form", AskanceForm);
}
