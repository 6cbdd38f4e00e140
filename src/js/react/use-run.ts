import { useMemo, useSyncExternalStore } from "react";
import type { Agent } from "../types/agent.js";
import type { Json } from "../types/json.js";
import type { RunView } from "../types/run.js";

/**
 * A React hook that returns a run's current state, and renders again on each change. `source` is an
 * agent or an HTTP client. Returns `undefined` until the run has been read, if `id` is `undefined`,
 * and during server rendering.
 *
 * @example
 * function Reply({ id }: { id: string }) {
 *   const view = useRun(client, id);
 *   return <p>{view?.draft?.text ?? view?.run?.text}</p>;
 * }
 */
export function useRun<Output = Json>(
  source: Pick<Agent<Output>, "watch">,
  id: string | undefined,
): RunView<Output> | undefined {
  const { subscribe, read } = useMemo(() => {
    let latest: RunView<Output> | undefined;
    return {
      read: () => latest,
      subscribe(onChange: () => void) {
        if (id === undefined) return () => {};
        return source.watch(id, (view) => {
          latest = view;
          onChange();
        });
      },
    };
  }, [source, id]);
  return useSyncExternalStore(subscribe, read, () => undefined);
}
