import { X } from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { agentFor } from "../agent.js";
import { useCell } from "../state/cell.js";
import { clearNotice, notice } from "../state/notice.js";
import { INBOX, route, runIdIn } from "../state/route.js";
import { useRuns } from "../state/runs.js";
import { homeOf, useKeyMissing, useSettings } from "../state/settings.js";
import { isAnswerable } from "../state/turns.js";
import { Conversation } from "./conversation.js";
import { Inbox } from "./inbox.js";
import { OfficePanel } from "./office.js";
import { IconButton } from "./parts.js";
import { SessionContext, useSession, WaitingContext } from "./session.js";
import { SettingsDialog } from "./settings.js";
import { Sidebar } from "./sidebar.js";
import { Welcome } from "./welcome.js";

export function App() {
  const settings = useSettings();
  const lacksKey = useKeyMissing(settings);
  const [settingsOpen, setSettingsOpen] = useState(false);
  const session = useMemo(
    () => ({
      agent: agentFor(settings, lacksKey),
      settings,
      lacksKey,
      openSettings: () => setSettingsOpen(true),
    }),
    [settings, lacksKey],
  );
  const list = useRuns(session.agent, homeOf(settings));
  const hash = useCell(route);
  const runId = runIdIn(hash);

  const waiting = list.runs?.flatMap(({ pending }) => pending).filter(isAnswerable).length ?? 0;
  useEffect(() => {
    document.title = waiting ? `(${waiting}) Askance` : "Askance";
  }, [waiting]);

  return (
    <SessionContext.Provider value={session}>
      <WaitingContext.Provider value={waiting}>
        <Sidebar {...list} />
        <main>
          {runId && <Conversation key={runId} id={runId} />}
          {!runId && (hash === INBOX ? <Inbox {...list} /> : <Welcome />)}
          <KeyWarning />
          <Notice failure={list.failure} />
        </main>
      </WaitingContext.Provider>
      {settings.provider !== "server" && <OfficePanel />}
      {settingsOpen && <SettingsDialog onClose={() => setSettingsOpen(false)} />}
    </SessionContext.Provider>
  );
}

function KeyWarning() {
  const { lacksKey, openSettings } = useSession();
  if (!lacksKey) return null;
  return (
    <div class="notice">
      <p role="alert">This tab has no key. A key is kept only in the tab where it was entered.</p>
      <button type="button" onClick={openSettings}>
        Enter the key
      </button>
    </div>
  );
}

/** `failure` is shown for as long as it lasts, unless it is dismissed. */
function Notice({ failure }: { failure: string | undefined }) {
  const hash = useCell(route);
  const [dismissed, setDismissed] = useState(false);
  useEffect(() => setDismissed(false), [failure, hash]);
  const lasting = failure && !dismissed ? { text: failure, isFailure: true } : undefined;
  const shown = useCell(notice) ?? lasting;
  if (!shown) return null;
  function dismiss() {
    clearNotice();
    setDismissed(true);
  }
  return (
    <div class={shown.isFailure ? "notice" : "notice calm"}>
      <p role="alert">{shown.text}</p>
      <IconButton icon={X} label="Dismiss" onClick={dismiss} />
    </div>
  );
}
