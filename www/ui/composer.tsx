import { ArrowUp, Square } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type Cell, cell, useCell } from "../state/cell.js";
import { report } from "../state/notice.js";
import { useSession } from "./session.js";

interface Props {
  /** Absent for a conversation that has not begun. */
  readonly runId?: string;
  /** Does a request wait, which a message would close? */
  readonly supersedes?: boolean;
  readonly placeholder?: string | undefined;
  /** Resolves once the message is saved. Until then, it stays in the box. */
  onSend(text: string): Promise<void>;
  /** Given while the agent works. */
  readonly onStop?: (() => void) | undefined;
}

/** What is typed and not yet sent, by conversation. It outlasts the view. */
const drafts = new Map<string, Cell<string>>();

export function Composer({
  runId = "",
  supersedes,
  placeholder = "Ask for something",
  onSend,
  onStop,
}: Props) {
  const { settings, openSettings } = useSession();
  const draft = drafts.get(runId) ?? cell("");
  drafts.set(runId, draft);
  const text = useCell(draft);
  const sending = useRef(false);
  const box = useRef<HTMLTextAreaElement>(null);

  // On a touch screen, the keyboard would cover what there is to read.
  useLayoutEffect(() => {
    if (matchMedia("(pointer: fine)").matches) box.current?.focus();
  }, []);

  async function send(event: Event) {
    event.preventDefault();
    if (onStop || sending.current || !text.trim()) return;
    sending.current = true;
    const keepTheRest = (now: string) => (now.startsWith(text) ? now.slice(text.length) : now);
    await onSend(text.trim()).then(() => draft.set(keepTheRest(draft.get())), report);
    sending.current = false;
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) send(event);
  }

  return (
    <div class="column composer">
      <div aria-live="polite">
        {supersedes && text.trim() && (
          <p class="warning">
            Sending this closes the request above without answering it. To answer, use its form.
          </p>
        )}
      </div>
      <form onSubmit={send}>
        <textarea
          ref={box}
          aria-label="Message"
          dir="auto"
          rows={1}
          placeholder={placeholder}
          value={text}
          onInput={(event) => draft.set(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        {onStop ? (
          <button key="stop" type="button" class="primary icon" aria-label="Stop" onClick={onStop}>
            <Square fill="currentColor" class="small" />
          </button>
        ) : (
          <button type="submit" class="primary icon" aria-label="Send" disabled={!text.trim()}>
            <ArrowUp />
          </button>
        )}
      </form>
      <p>
        {settings.provider === "scripted"
          ? "Scripted model: no AI, no network."
          : settings.model || settings.baseUrl}{" "}
        <button type="button" class="link" onClick={openSettings}>
          Change model
        </button>
      </p>
    </div>
  );
}
