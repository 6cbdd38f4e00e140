// What a run is waiting for, or why it has failed.
import type { Draft, Run, RunSummary } from "askance";
import { useEffect, useState } from "preact/hooks";
import { useCell } from "../state/cell.js";
import { explain } from "../state/explain.js";
import { modelCalls } from "../state/model-calls.js";
import { report } from "../state/notice.js";
import { refreshRuns } from "../state/runs.js";
import { runningTools } from "../state/turns.js";
import { useSession } from "./session.js";

/** After this long with nothing new, the page says so. */
const SILENCE_MS = 10_000;

function useSilence(...signs: unknown[]): boolean {
  const [isSilent, setSilent] = useState(false);
  useEffect(() => {
    setSilent(false);
    const timer = setTimeout(() => setSilent(true), SILENCE_MS);
    return () => clearTimeout(timer);
  }, signs);
  return isSilent;
}

export function Working({ run, draft }: { run: Run; draft?: Draft | undefined }) {
  const { lacksKey } = useSession();
  const restart = useCell(modelCalls).get(run.id);
  const isSilent = useSilence(run.messages.length, draft?.text, draft?.reasoning, restart);
  const tools = runningTools(run);

  function awaited(): string {
    if (run.error) return explain(run.error);
    if (lacksKey && !draft) return "Waiting for a tab that has the key.";
    if (tools.length) return `Running ${tools.join(", ")}${isSilent ? ", which is slow" : ""}.`;
    if (isSilent) return "The model has sent nothing for a while.";
    return draft ? "The model is writing." : "Waiting for the model.";
  }

  return (
    <div class="working">
      <i />
      <i />
      <i />
      <p role="status">{awaited()}</p>
      {isSilent && restart && (
        <button type="button" onClick={restart}>
          Ask again
        </button>
      )}
    </div>
  );
}

export function Failure({ run }: { run: RunSummary }) {
  const { agent, openSettings } = useSession();
  const retry = () =>
    agent.resume(run.id, undefined, { onSaved: refreshRuns }).finally(refreshRuns).catch(report);
  return (
    <div class="failure">
      <p role="alert">{explain(run.error)}</p>
      <button type="button" onClick={retry}>
        Try again
      </button>
      <button type="button" onClick={openSettings}>
        Check settings
      </button>
    </div>
  );
}
