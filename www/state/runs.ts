import type { RunSummary, RunView } from "askance";
import { useEffect, useState } from "preact/hooks";
import type { ChatAgent } from "../agent.js";
import { report } from "./notice.js";

const REFRESH_MS = 2000;

const changes = new EventTarget();

/** Has the list of runs read again, now. */
export const refreshRuns = (): void => void changes.dispatchEvent(new Event("change"));

export function titleOf({ metadata }: RunSummary): string {
  return typeof metadata?.title === "string" && metadata.title ? metadata.title : "Untitled";
}

/** One run as it changes, in this tab or another. Undefined until it has been read. */
export function useRun(agent: ChatAgent, id: string): RunView | undefined {
  const [view, setView] = useState<RunView>();
  useEffect(() => agent.watch(id, setView), [agent, id]);
  useEffect(refreshRuns, [view?.run?.status, view?.run?.pending.length]);
  return view;
}

async function listAll(agent: ChatAgent): Promise<RunSummary[]> {
  const runs: RunSummary[] = [];
  let cursor: string | undefined;
  do {
    const page = await agent.list({ cursor, limit: 100 });
    runs.push(...page.runs);
    cursor = page.cursor;
  } while (cursor);
  return runs;
}

/** Every run, newest first. Runs that were left in mid-step, or are overdue, are carried on. */
export function useRuns(agent: ChatAgent): readonly RunSummary[] | undefined {
  const [runs, setRuns] = useState<readonly RunSummary[]>();

  useEffect(() => {
    const busy = new Set<string>();
    const reported = new Set<string>();
    let started = 0;
    let shown = 0;

    // A failure that lasts would otherwise come back at every refresh.
    function reportOnce(error: unknown): void {
      if (!reported.has(`${error}`)) report(error);
      reported.add(`${error}`);
    }

    // A sweep leaves a run to the tab that drives it, and takes over if that tab is gone.
    function carryOn({ id, status, wakeAt = Infinity }: RunSummary): void {
      if (!agent.sweep || busy.has(id) || (status !== "running" && wakeAt > Date.now())) return;
      busy.add(id);
      agent
        .sweep({ run: id })
        .catch(reportOnce)
        .finally(() => busy.delete(id));
    }

    async function refresh(): Promise<void> {
      const turn = ++started;
      try {
        const all = await listAll(agent);
        if (turn < shown) return;
        shown = turn;
        setRuns(all);
        if (turn === started) all.forEach(carryOn);
      } catch (error) {
        reportOnce(error);
      }
    }

    const timer = setInterval(refresh, REFRESH_MS);
    changes.addEventListener("change", refresh);
    // Another agent may have other runs.
    setRuns(undefined);
    refresh();
    return () => {
      shown = Infinity;
      clearInterval(timer);
      changes.removeEventListener("change", refresh);
    };
  }, [agent]);

  return runs;
}
