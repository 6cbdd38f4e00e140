import type { InputRequest, RunSummary } from "askance";
import { useMemo, useRef } from "preact/hooks";
import { isAnswerable } from "./turns.js";

/** A place in the inbox. */
export interface Slot {
  readonly key: string;
  readonly run: RunSummary;
  /** As it was when last seen waiting. */
  readonly request: InputRequest;
  readonly waits: boolean;
}

function withArrivals(before: readonly Slot[], runs: readonly RunSummary[]): Slot[] {
  const latest = new Map(runs.map((run) => [run.id, run]));
  const slots = before.map(({ key, run, request }) => {
    const now = latest.get(run.id);
    const waiting = now?.pending.find(({ id }) => id === request.id);
    return { key, run: now ?? run, request: waiting ?? request, waits: Boolean(waiting) };
  });
  for (const run of runs) {
    for (const request of run.pending.filter(isAnswerable)) {
      const own = slots.filter((slot) => slot.run.id === run.id);
      if (own.some((slot) => slot.request.id === request.id)) continue;
      // A request that asks again stays in the form that holds the refused answer.
      const refused =
        request.issues && own.findLast((s) => !s.waits && s.request.callId === request.callId);
      if (refused) Object.assign(refused, { request, waits: true });
      else slots.push({ key: request.id, run, request, waits: true });
    }
  }
  return slots;
}

/** Every request that has waited since the inbox was opened. None leaves, and new ones come last. */
export function useSlots(runs: readonly RunSummary[] | undefined): readonly Slot[] {
  const slots = useRef<readonly Slot[]>([]);
  slots.current = useMemo(() => (runs ? withArrivals(slots.current, runs) : slots.current), [runs]);
  return slots.current;
}
