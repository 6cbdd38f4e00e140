import type { Content } from "askance";
import { Download, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { messageOptions } from "../agent.js";
import { editMessage, setEdit } from "../state/drafts.js";
import { exportRun } from "../state/files.js";
import { report } from "../state/notice.js";
import { forgetRemarks } from "../state/remarks.js";
import { go, HOME } from "../state/route.js";
import { refreshRuns, titleOf, untilSaved, useRun } from "../state/runs.js";
import { isForApprovers } from "../state/turns.js";
import { Composer } from "./composer.js";
import { Dialog, IconButton, TopBar } from "./parts.js";
import { useSession } from "./session.js";
import { Thread } from "./thread.js";

export function Conversation({ id }: { id: string }) {
  const { agent, settings } = useSession();
  const { snapshot } = agent;
  const view = useRun(agent, id);

  const { run, draft, error } = view ?? {};
  if (view && !run) return <Missing id={id} reason={error?.message} />;

  const asked = run?.pending.find((request) => !isForApprovers(request));
  async function send(content: Content, key: string) {
    const options = messageOptions(settings, key);
    await untilSaved((onSaved) => agent.send(id, content, { ...options, onSaved }));
    return id;
  }

  // The message box is there while the run loads, since the person may still be typing.
  return (
    <>
      <TopBar title={run ? titleOf(run) : "Loading…"}>
        {run && snapshot && (
          <IconButton
            icon={Download}
            label="Export"
            onClick={() => exportRun(snapshot, run).catch(report)}
          />
        )}
        {run && <Delete id={id} />}
      </TopBar>
      {run ? <Thread run={run} draft={draft} unreadable={error} /> : <div class="scroller" />}
      {run?.status !== "cancelled" && (
        <Composer
          runId={id}
          asked={asked}
          placeholder={asked ? "Or ask for something else instead" : "Reply"}
          onSend={send}
          onStop={run?.status === "running" ? () => agent.stop(id).catch(report) : undefined}
        />
      )}
    </>
  );
}

function Missing({ id, reason }: { id: string; reason: string | undefined }) {
  return (
    <>
      <TopBar title="Conversation">{reason && <Delete id={id} />}</TopBar>
      <div class="blank">
        <h2>{reason ? "This conversation cannot be read" : "This conversation is not here"}</h2>
        <p>{reason ?? "It was deleted, or it is kept in another browser."}</p>
        <a href={HOME}>Start a new one</a>
      </div>
    </>
  );
}

function Delete({ id }: { id: string }) {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <IconButton icon={Trash2} label="Delete" onClick={() => setAsking(true)} />
      {isAsking && <DeleteDialog id={id} onClose={() => setAsking(false)} />}
    </>
  );
}

function DeleteDialog({ id, onClose }: { id: string; onClose(): void }) {
  const { agent } = useSession();
  async function remove() {
    onClose();
    try {
      await agent.delete(id);
      forgetRemarks(id);
      editMessage(id, { text: "", tried: undefined });
      setEdit(id, undefined);
      go(HOME);
    } catch (error) {
      report(error);
    }
    refreshRuns();
  }
  return (
    <Dialog title="Delete this conversation?" onClose={onClose}>
      <p>Its messages and its record of approvals go for good. What its tools did is not undone.</p>
      <footer>
        <button type="button" onClick={onClose}>
          Cancel
        </button>
        <button type="button" class="primary danger" onClick={remove}>
          Delete
        </button>
      </footer>
    </Dialog>
  );
}
