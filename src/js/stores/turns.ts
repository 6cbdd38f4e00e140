import { sleep } from "../util/waiting.js";

const POLL_MS = 2;
/** workerd drops a request without running its `finally`, so a turn cannot last for ever. */
const LONGEST_TURN_MS = 60_000;

export type InTurn = <T>(id: string, work: () => Promise<T>) => Promise<T>;

/**
 * Runs one piece of work at a time for each id. It waits by timer, because workerd cancels a
 * request that waits on another request's promise.
 */
export function turns(): InTurn {
  const taken = new Map<string, { readonly until: number }>();
  return async (id, work) => {
    while ((taken.get(id)?.until ?? 0) > Date.now()) await sleep(POLL_MS);
    const turn = { until: Date.now() + LONGEST_TURN_MS };
    taken.set(id, turn);
    try {
      return await work();
    } finally {
      if (taken.get(id) === turn) taken.delete(id);
    }
  };
}
