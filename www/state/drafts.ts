// What has been typed and not yet sent. It outlasts a change of view, and a reload.
import type { Json, RunSummary } from "askance";
import type { AskanceForm } from "askance/form";
import { storedCell } from "./cell.js";

interface FormDraft {
  readonly draft: Json | undefined;
  /** Where its run is kept: see `homeOf`. */
  readonly home: string;
  readonly savedAt: number;
}

/** By request id, and shared by all tabs, so that no view offers Approve on the unedited call. */
const forms = storedCell<Record<string, FormDraft>>("localStorage", "askance.drafts.1", {});

/** Keeps a form and the stored drafts in step, until the returned function is called. */
export function shareDrafts(form: AskanceForm, home: string): () => void {
  function load(): void {
    const entries = Object.entries(forms.get());
    form.drafts = Object.fromEntries(entries.map(([id, { draft }]) => [id, draft]));
  }
  function store(): void {
    const all = { ...forms.get() };
    for (const { id } of form.requests) delete all[id];
    for (const [id, draft] of Object.entries(form.drafts)) {
      all[id] = { draft, home, savedAt: Date.now() };
    }
    forms.set(all);
  }
  load();
  form.addEventListener("draft", store);
  const unsubscribe = forms.subscribe(load);
  return () => {
    form.removeEventListener("draft", store);
    unsubscribe();
  };
}

/** Forgets the drafts of requests that no longer wait. One newer than the list may not be in it. */
export function pruneDrafts(runs: readonly RunSummary[], home: string, listedAt: number): void {
  const waiting = new Set(runs.flatMap(({ pending }) => pending.map(({ id }) => id)));
  const all = Object.entries(forms.get());
  const kept = all.filter(
    ([id, it]) => waiting.has(id) || it.home !== home || it.savedAt >= listedAt,
  );
  if (kept.length < all.length) forms.set(Object.fromEntries(kept));
}

export interface MessageDraft {
  readonly text: string;
  /** The last try at sending, which may have arrived though its reply did not. */
  readonly tried?: { readonly what: string; readonly key: string } | undefined;
}

/** By conversation. It outlasts its tab, as the conversation does. */
export const messages = storedCell<Record<string, MessageDraft | undefined>>(
  "localStorage",
  "askance.messages.1",
  {},
);

export function editMessage(runId: string, changes: Partial<MessageDraft>): void {
  const draft = { text: "", ...messages.get()[runId], ...changes };
  messages.set({ ...messages.get(), [runId]: draft.text || draft.tried ? draft : undefined });
}

const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** The same key for as long as the same message is being tried, so that it is added only once. */
export function keyFor(runId: string, what: string): string {
  const { tried } = messages.get()[runId] ?? {};
  const key = tried?.what === what ? tried.key : newKey();
  editMessage(runId, { tried: { what, key } });
  return key;
}

/** New text for the message at `index` of `run.messages`. */
export interface Edit {
  readonly index: number;
  readonly text: string;
  /** It changes with the text, so that an edit which is saved twice rewinds once. */
  readonly key: string;
}

/** One for each conversation, in this tab only. */
export const edits = storedCell<Record<string, Edit | undefined>>(
  "sessionStorage",
  "askance.edits.1",
  {},
);

export function setEdit(runId: string, edit: Omit<Edit, "key"> | undefined): void {
  edits.set({ ...edits.get(), [runId]: edit && { ...edit, key: newKey() } });
}
