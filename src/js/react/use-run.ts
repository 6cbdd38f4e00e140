import { useMemo, useSyncExternalStore } from "react";
import type { Agent } from "../types/agent.js";
import type { Json } from "../types/json.js";
import type { RunView } from "../types/run.js";

/**
 * A run as it changes, from an agent or the HTTP client. Gives `undefined` until the run has been
 * read, without an `id`, and on the server.
 *
 * @example
 * const view = useRun(agent, id);
 * return <p>{view?.draft?.text ?? view?.run?.text}</p>;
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
