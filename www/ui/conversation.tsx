import type { Run } from "askance";
import { Download, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { exportRun } from "../state/files.js";
import { report } from "../state/notice.js";
import { go, HOME } from "../state/route.js";
import { refreshRuns, titleOf, useRun } from "../state/runs.js";
import { Composer } from "./composer.js";
import { Dialog, IconButton, TopBar } from "./parts.js";
import { useSession } from "./session.js";
import { Thread } from "./thread.js";

export function Conversation({ id }: { id: string }) {
  const { agent } = useSession();
  const { snapshot } = agent;
  const view = useRun(agent, id);
  const [deleting, setDeleting] = useState(false);

  if (!view) return <TopBar title="Loading…" />;
  const { run, draft, error } = view;
  if (!run) return <Missing reason={error?.message} />;

  const send = (text: string) =>
    new Promise<void>((saved, failed) => {
      agent
        .send(id, text, { onSaved: () => saved() })
        .finally(refreshRuns)
        .catch((error) => {
          // Once the message is saved, nobody is waiting to hear of a failure.
          report(error);
          failed(error);
        });
    });

  return (
    <>
      <TopBar title={titleOf(run)}>
        {snapshot && (
          <IconButton
            icon={Download}
            label="Export"
            onClick={() => exportRun(snapshot, run).catch(report)}
          />
        )}
        <IconButton icon={Trash2} label="Delete" onClick={() => setDeleting(true)} />
      </TopBar>
      <Thread run={run} draft={draft} unreadable={error} />
      {run.status !== "cancelled" && (
        <Composer
          runId={id}
          supersedes={run.pending.length > 0}
          placeholder={run.pending.length ? "Or ask for something else instead" : "Reply"}
          onSend={send}
          onStop={run.status === "running" ? () => agent.stop(id).catch(report) : undefined}
        />
      )}
      {deleting && <DeleteDialog run={run} onClose={() => setDeleting(false)} />}
    </>
  );
}

function Missing({ reason }: { reason: string | undefined }) {
  return (
    <>
      <TopBar title="Conversation" />
      <div class="blank">
        <h2>{reason ? "This conversation cannot be read" : "This conversation is not here"}</h2>
        <p>{reason ?? "It was deleted, or it is kept in another browser."}</p>
        <a href={HOME}>Start a new one</a>
      </div>
    </>
  );
}

function DeleteDialog({ run, onClose }: { run: Run; onClose(): void }) {
  const { agent } = useSession();
  async function remove() {
    onClose();
    await agent.delete(run.id).then(() => go(HOME), report);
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
