import type { Agent, RunView } from "askance";
import { useMemo, useSyncExternalStore } from "react";

/** A run as it changes, in this tab or another. Undefined until it has been read. */
export function useRun(agent: Agent, id: string): RunView | undefined {
  const { subscribe, get } = useMemo(() => {
    let latest: RunView | undefined;
    return {
      get: () => latest,
      subscribe: (changed: () => void) =>
        agent.watch(id, (view) => {
          latest = view;
          changed();
        }),
    };
  }, [agent, id]);
  return useSyncExternalStore(subscribe, get, () => undefined);
}
