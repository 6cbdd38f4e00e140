import type { RunSummary, RunView } from "askance";
import { useEffect, useState } from "preact/hooks";
import type { ChatAgent } from "../agent.js";
import { pruneDrafts } from "./drafts.js";
import { explain } from "./explain.js";
import { clearNotice, report } from "./notice.js";
import { remarkTaker } from "./remarks.js";

const REFRESH_MS = 2000;

export interface RunList {
  /** As they were last read. Undefined until then. */
  readonly runs?: readonly RunSummary[] | undefined;
  /** Why they cannot be read now. */
  readonly failure?: string | undefined;
}

const changes = new EventTarget();

/** Has the list of runs read again, now. */
export const refreshRuns = (): void => void changes.dispatchEvent(new Event("change"));

/** Resolves once the call's message is saved. A failure after that is reported as a notice. */
export function untilSaved(call: (onSaved: () => void) => Promise<unknown>): Promise<void> {
  return new Promise((resolve, reject) => {
    let fail = reject;
    const onSaved = () => {
      fail = report;
      resolve();
    };
    call(onSaved)
      .finally(refreshRuns)
      .then(onSaved, (error) => fail(error));
  });
}

export function titleOf({ metadata }: RunSummary): string {
  return typeof metadata?.title === "string" && metadata.title ? metadata.title : "Untitled";
}

/** One run as it changes, in this tab or another. Undefined until it has been read. */
export function useRun(agent: ChatAgent, id: string): RunView | undefined {
  const [view, setView] = useState<RunView>();
  useEffect(() => {
    const takeRemarks = remarkTaker();
    return agent.watch(id, (next) => {
      takeRemarks(next);
      setView(next);
    });
  }, [agent, id]);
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
export function useRuns(agent: ChatAgent, home: string): RunList {
  const [list, setList] = useState<RunList>({});

  useEffect(() => {
    const busy = new Set<string>();
    const reported = new Set<string>();
    let started = 0;
    let shown = 0;
    let isFailing = false;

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
      const listedAt = Date.now();
      try {
        const all = await listAll(agent);
        if (turn < shown) return;
        shown = turn;
        // Whatever else failed during the outage is over too.
        if (isFailing) clearNotice();
        isFailing = false;
        setList({ runs: all });
        pruneDrafts(all, home, listedAt);
        if (turn === started) all.forEach(carryOn);
      } catch (error) {
        if (turn < shown) return;
        isFailing = true;
        setList(({ runs }) => ({ runs, failure: explain(error) }));
      }
    }

    const timer = setInterval(refresh, REFRESH_MS);
    changes.addEventListener("change", refresh);
    // Another agent may have other runs.
    setList({});
    clearNotice();
    refresh();
    return () => {
      shown = Infinity;
      clearInterval(timer);
      changes.removeEventListener("change", refresh);
    };
  }, [agent, home]);

  return list;
}
