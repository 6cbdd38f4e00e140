// Going back in a conversation: editing a message, and regenerating the last reply.
import { AskanceError, type Content, type RewindOptions, type Run } from "askance";
import { Pencil, RefreshCw } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOptions } from "../agent.js";
import { useCell } from "../state/cell.js";
import { type Edit, editMessage, edits, messages, setEdit } from "../state/drafts.js";
import { explain } from "../state/explain.js";
import { inform } from "../state/notice.js";
import { untilSaved } from "../state/runs.js";
import { isForApprovers, partsOf, type Turn, toolsRunAfter, typedIn } from "../state/turns.js";
import { Parts } from "./content.js";
import { Dialog, IconButton } from "./parts.js";
import { useSession } from "./session.js";

const listOf = (tools: readonly string[]): string => [...new Set(tools)].join(", ");

const stillDone = (tools: readonly string[]): string =>
  `What has already run is not undone: ${listOf(tools)}.`;

/** `rewind` resolves to whether it was saved. If it was not, `failure` says why. */
function useRewind(run: Run) {
  const { agent, settings } = useSession();
  const [failure, setFailure] = useState<string>();
  const isSending = useRef(false);

  async function rewind(options: RewindOptions, key: string): Promise<boolean> {
    if (isSending.current) return false;
    isSending.current = true;
    setFailure(undefined);
    try {
      const all = { ...options, ...messageOptions(settings, key) };
      await untilSaved((onSaved) => agent.rewind(run.id, { ...all, onSaved }));
      return true;
    } catch (error) {
      const isForbidden = error instanceof AskanceError && error.code === "forbidden";
      setFailure(explain(error) + (isForbidden ? " Send a new message instead." : ""));
      return false;
    } finally {
      isSending.current = false;
    }
  }
  return { rewind, failure };
}

interface MessageProps {
  readonly run: Run;
  readonly turn: Turn;
  /** The tools that had run when the conversation was taken back to this message. */
  readonly ran: readonly string[];
}

export function UserMessage({ run, turn, ran }: MessageProps) {
  const edit = useCell(edits)[run.id];
  const row = useRef<HTMLDivElement>(null);
  const isOpen = edit?.index === turn.index;
  const wasOpen = useRef(false);
  useLayoutEffect(() => {
    if (wasOpen.current && !isOpen) row.current?.querySelector("button")?.focus();
    wasOpen.current = isOpen;
  }, [isOpen]);

  return (
    <>
      {isOpen ? (
        <Editor run={run} content={turn.content} edit={edit} />
      ) : (
        <div class="said" ref={row}>
          {run.status !== "cancelled" && (
            <IconButton
              icon={Pencil}
              label="Edit message"
              disabled={Boolean(edit)}
              onClick={() => setEdit(run.id, { index: turn.index, text: typedIn(turn.content) })}
            />
          )}
          <p class="bubble" dir="auto">
            <Parts content={turn.content} />
          </p>
        </div>
      )}
      {ran.length > 0 && (
        <p class="ending">The conversation was taken back to here. {stillDone(ran)}</p>
      )}
    </>
  );
}

function Editor({ run, content, edit }: { run: Run; content: Content; edit: Edit }) {
  const { rewind, failure } = useRewind(run);
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    box.current?.focus();
    box.current?.setSelectionRange(edit.text.length, edit.text.length);
  }, []);

  const text = edit.text.trim();
  const files = partsOf(content).filter(({ type }) => type !== "text");
  const ran = toolsRunAfter(edit.index, run);
  const isWorking = run.status === "running";
  const canSave = !isWorking && Boolean(text || files.length);
  const close = () => setEdit(run.id, undefined);

  async function save(event: Event) {
    event.preventDefault();
    if (!canSave) return;
    const message = files.length ? [...(text ? partsOf(text) : []), ...files] : text;
    if (await rewind({ before: edit.index, message }, edit.key)) close();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.isComposing) return;
    if (event.key === "Escape") close();
    if (event.key === "Enter" && !event.shiftKey && event.target === box.current) save(event);
  }

  return (
    <form class="editor" aria-label="Edit message" onSubmit={save} onKeyDown={onKeyDown}>
      <textarea
        ref={box}
        aria-label="New text"
        aria-describedby="edit-effects"
        dir="auto"
        rows={3}
        value={edit.text}
        onInput={(event) => setEdit(run.id, { ...edit, text: event.currentTarget.value })}
      />
      <Parts content={files} />
      <p id="edit-effects" class="ending">
        Saving replaces this message and removes everything after it.
        {!run.pending.every(isForApprovers) && " The request that is waiting will be closed."}
        {ran.length > 0 && ` ${stillDone(ran)}`}
        {isWorking && " Wait for the assistant to finish, or stop it."}
      </p>
      <Refusal failure={failure} />
      <footer>
        <button type="button" onClick={close}>
          Cancel
        </button>
        <button type="submit" class="primary" disabled={!canSave}>
          Save and send
        </button>
      </footer>
    </form>
  );
}

/** If another tab drops the message that is being edited, the text goes to the message box. */
export function useEditRescue({ id, messages: said }: Run): void {
  const edit = useCell(edits)[id];
  const orphan = edit && said[edit.index]?.role !== "user" ? edit : undefined;
  useEffect(() => {
    if (!orphan) return;
    editMessage(id, { text: [messages.get()[id]?.text, orphan.text].filter(Boolean).join("\n") });
    setEdit(id, undefined);
    inform("The message that you were editing is gone. Your text is in the message box.");
  }, [orphan]);
}

/** Has the last message answered again. It asks first if that drops a call that has run. */
export function Regenerate({ run }: { run: Run }) {
  const { rewind, failure } = useRewind(run);
  const [isAsking, setAsking] = useState(false);
  const before = run.messages.findLastIndex(({ role }) => role === "user");
  if (before < 0) return null;
  const ran = toolsRunAfter(before, run);

  function regenerate() {
    setAsking(false);
    rewind({ before }, `regenerate ${run.revision}`);
  }

  return (
    <>
      <button
        type="button"
        class="regenerate"
        onClick={ran.length ? () => setAsking(true) : regenerate}
      >
        <RefreshCw class="small" /> Regenerate
      </button>
      <Refusal failure={failure} />
      {isAsking && (
        <Dialog title="Regenerate this reply?" onClose={() => setAsking(false)}>
          <p>{stillDone(ran)} The model is told so, but may still call a tool again.</p>
          <footer>
            <button type="button" onClick={() => setAsking(false)}>
              Cancel
            </button>
            <button type="button" class="primary" onClick={regenerate}>
              Regenerate
            </button>
          </footer>
        </Dialog>
      )}
    </>
  );
}

function Refusal({ failure }: { failure: string | undefined }) {
  const box = useRef<HTMLParagraphElement>(null);
  useLayoutEffect(() => void box.current?.scrollIntoView({ block: "nearest" }), [failure]);
  return failure ? (
    <p class="failure" role="alert" ref={box}>
      {failure}
    </p>
  ) : null;
}
