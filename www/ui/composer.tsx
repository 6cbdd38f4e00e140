import type { Content, InputRequest } from "askance";
import { ArrowUp, Paperclip, Square, X } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { checkSize, contentOf } from "../state/attachments.js";
import { cell, useCell } from "../state/cell.js";
import { editMessage, keyFor, messages } from "../state/drafts.js";
import { clearNotice, report } from "../state/notice.js";
import { IconButton } from "./parts.js";
import { focusRequest } from "./requests.js";
import { useSession } from "./session.js";

interface Props {
  /** Absent for a conversation that has not begun. */
  readonly runId?: string;
  /** The first request that waits for this person. A message would close it. */
  readonly asked?: InputRequest | undefined;
  readonly placeholder?: string | undefined;
  /** Resolves to the conversation's id once the message is saved. Until then, it stays in the box. */
  onSend(content: Content, key: string): Promise<string>;
  /** Given while the agent works. */
  readonly onStop?: (() => void) | undefined;
}

/** The cursor is never taken out of these. */
const IN_USE = "askance-form, dialog, input, .editor";

/** The files picked for each conversation's next message. A reload would lose them, so it asks first. */
const attached = cell<Readonly<Record<string, readonly File[]>>>({});
addEventListener("beforeunload", (event) => {
  if (Object.values(attached.get()).some((files) => files.length > 0)) event.preventDefault();
});

export function Composer({
  runId = "",
  asked,
  placeholder = "Ask for something",
  onSend,
  onStop,
}: Props) {
  const { settings, openSettings } = useSession();
  const text = useCell(messages)[runId]?.text ?? "";
  const files = useCell(attached)[runId] ?? [];
  const setFiles = (next: readonly File[]) => attached.set({ ...attached.get(), [runId]: next });
  const isEmpty = !text.trim() && !files.length;
  const sending = useRef(false);
  const box = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);

  // On a touch screen, the keyboard would cover what there is to read.
  const hasKeyboard = matchMedia("(pointer: fine)").matches;
  useLayoutEffect(() => {
    if (hasKeyboard) box.current?.focus();
  }, []);

  // What is meant for a form, such as a token, must not be typed into a message.
  useLayoutEffect(() => {
    const focused = document.activeElement;
    const isIdle = focused === box.current || (hasKeyboard && !focused?.closest(IN_USE));
    if (asked && isEmpty && isIdle) focusRequest(asked);
  }, [asked?.id]);

  async function send(event: Event) {
    event.preventDefault();
    if (onStop || sending.current || isEmpty) return;
    sending.current = true;
    try {
      const what = [text.trim(), ...files.map(({ name, size }) => `${name} ${size}`)].join("\n");
      const savedIn = await onSend(await contentOf(text.trim(), files), keyFor(runId, what));
      const now = messages.get()[runId]?.text ?? "";
      const rest = now.startsWith(text) ? now.slice(text.length) : now;
      // What was typed meanwhile follows a first message into its conversation.
      editMessage(runId, { text: "", tried: undefined });
      editMessage(savedIn, { text: rest });
      setFiles(attached.get()[runId]?.filter((file) => !files.includes(file)) ?? []);
      clearNotice();
    } catch (error) {
      report(error);
    }
    sending.current = false;
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) send(event);
  }

  function attach(input: HTMLInputElement) {
    const all = [...files, ...(input.files ?? [])];
    input.value = "";
    try {
      checkSize(all);
      setFiles(all);
      clearNotice();
    } catch (error) {
      report(error);
    }
  }

  return (
    <div class="column composer">
      <div aria-live="polite">
        {asked && !isEmpty && (
          <p class="warning">
            Sending this closes the request above without answering it. To answer, use its form.
          </p>
        )}
      </div>
      {files.length > 0 && (
        <ul aria-label="Attached files">
          {files.map((file, at) => (
            <li key={at}>
              <bdi>{file.name}</bdi>
              <IconButton
                icon={X}
                label={`Remove ${file.name}`}
                onClick={() => setFiles(files.filter((other) => other !== file))}
              />
            </li>
          ))}
        </ul>
      )}
      <form onSubmit={send}>
        <IconButton icon={Paperclip} label="Attach files" onClick={() => picker.current?.click()} />
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={(event) => attach(event.currentTarget)}
        />
        <textarea
          ref={box}
          aria-label="Message"
          dir="auto"
          rows={1}
          placeholder={placeholder}
          value={text}
          onInput={(event) => editMessage(runId, { text: event.currentTarget.value })}
          onKeyDown={onKeyDown}
        />
        {onStop ? (
          <button key="stop" type="button" class="primary icon" aria-label="Stop" onClick={onStop}>
            <Square fill="currentColor" class="small" />
          </button>
        ) : (
          <button type="submit" class="primary icon" aria-label="Send" disabled={isEmpty}>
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
