// What the models of one drive are writing. Listeners learn what became of each draft.
import { extendDraft } from "../draft-deltas.js";
import type { Delta } from "../types/model.js";
import type { Draft, RunEvent } from "../types/run.js";
import type { LogEntry } from "./entry.js";

interface Writing {
  readonly path: readonly string[];
  draft: Draft | undefined;
  /** Its model call is over, and the next save will show whether it was kept. */
  isOver: boolean;
}

type Publish = (delta: RunEvent, draft: Draft | undefined) => void;

export class Drafts {
  readonly #runId: string;
  readonly #publish: Publish;
  readonly #writings = new Map<string, Writing>();

  constructor(runId: string, publish: Publish) {
    this.#runId = runId;
    this.#publish = publish;
  }

  /** Returns the `emit` of the model call with this ticket. */
  begin(ticket: string, path: readonly string[] = []): (delta: Delta | string) => void {
    const writing: Writing = { path, draft: undefined, isOver: false };
    this.#writings.set(ticket, writing);
    return (delta) => {
      if (!writing.isOver)
        this.#add(writing, typeof delta === "string" ? { type: "text_delta", text: delta } : delta);
    };
  }

  text(ticket: string): string {
    return this.#writings.get(ticket)?.draft?.text ?? "";
  }

  end(ticket: string): void {
    const writing = this.#writings.get(ticket);
    if (writing) writing.isOver = true;
  }

  /** Drops every draft, since no save will keep one now. */
  endAll(): void {
    for (const ticket of this.#writings.keys()) this.end(ticket);
    this.settle();
  }

  /** Drops the ended drafts that this entry did not keep. Returns whether it kept the root's. */
  settle(entry?: LogEntry): boolean {
    const isKept = entry?.records.some(
      ({ message, child }) => (message ?? child?.message)?.role === "assistant",
    );
    let keepsRoot = false;
    for (const [ticket, writing] of this.#writings) {
      if (!writing.isOver) continue;
      this.#writings.delete(ticket);
      if (isKept) keepsRoot ||= writing.path.length === 0;
      else this.#add(writing, { type: "draft_dropped" });
    }
    return keepsRoot;
  }

  #add(writing: Writing, delta: Delta): void {
    if (delta?.type === "draft_dropped" && writing.draft) writing.draft = undefined;
    else if (!delta || !("text" in delta) || typeof delta.text !== "string" || !delta.text) return;
    else if (delta.type === "text_delta")
      writing.draft = extendDraft(writing.draft, { text: delta.text, reasoning: "" });
    else if (delta.type === "reasoning_delta")
      writing.draft = extendDraft(writing.draft, { text: "", reasoning: delta.text });
    else return;
    const where = writing.path.length > 0 ? { path: writing.path } : {};
    this.#publish(Object.freeze({ ...delta, ...where, runId: this.#runId }), writing.draft);
  }
}
