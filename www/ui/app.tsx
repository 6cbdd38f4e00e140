import { X } from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { agentFor } from "../agent.js";
import { useCell } from "../state/cell.js";
import { notice } from "../state/notice.js";
import { INBOX, route, runIdIn } from "../state/route.js";
import { useRuns } from "../state/runs.js";
import { useKeyMissing, useSettings } from "../state/settings.js";
import { Conversation } from "./conversation.js";
import { Inbox } from "./inbox.js";
import { OfficePanel } from "./office.js";
import { IconButton } from "./parts.js";
import { SessionContext, useSession } from "./session.js";
import { SettingsDialog } from "./settings.js";
import { Sidebar } from "./sidebar.js";
import { Welcome } from "./welcome.js";

export function App() {
  const settings = useSettings();
  const [settingsOpen, setSettingsOpen] = useState(false);
  const session = useMemo(
    () => ({ agent: agentFor(settings), settings, openSettings: () => setSettingsOpen(true) }),
    [settings],
  );
  const runs = useRuns(session.agent);
  const hash = useCell(route);
  const runId = runIdIn(hash);

  const waiting = runs?.reduce((count, run) => count + run.pending.length, 0) ?? 0;
  useEffect(() => {
    document.title = waiting ? `(${waiting}) Askance` : "Askance";
  }, [waiting]);

  return (
    <SessionContext.Provider value={session}>
      <Sidebar runs={runs} waiting={waiting} />
      <main>
        {runId && <Conversation key={runId} id={runId} />}
        {!runId && (hash === INBOX ? <Inbox runs={runs} /> : <Welcome />)}
        <KeyWarning />
        <Notice />
      </main>
      <OfficePanel />
      {settingsOpen && <SettingsDialog onClose={() => setSettingsOpen(false)} />}
    </SessionContext.Provider>
  );
}

function KeyWarning() {
  const { settings, openSettings } = useSession();
  if (!useKeyMissing(settings)) return null;
  return (
    <div class="notice">
      <p role="alert">This tab has no key. A key is kept only in the tab where it was entered.</p>
      <button type="button" onClick={openSettings}>
        Enter the key
      </button>
    </div>
  );
}

function Notice() {
  const text = useCell(notice);
  if (!text) return null;
  return (
    <div class="notice">
      <p role="alert">{text}</p>
      <IconButton icon={X} label="Dismiss" onClick={() => notice.set(undefined)} />
    </div>
  );
}
