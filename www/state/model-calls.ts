import type { Model } from "askance";
import { cell } from "./cell.js";

/** The model calls that this tab is making, by run. Each function starts its call afresh. */
export const modelCalls = cell<ReadonlyMap<string, () => void>>(new Map());

/** Lets a person drop a call that hangs and make it again, without stopping the run. */
export const restartable =
  (model: Model): Model =>
  async (request, call) => {
    for (;;) {
      const attempt = new AbortController();
      const restart = () => attempt.abort();
      modelCalls.set(new Map(modelCalls.get()).set(call.runId, restart));
      try {
        const signal = AbortSignal.any([call.signal, attempt.signal]);
        return await model(request, { ...call, signal });
      } catch (error) {
        if (!attempt.signal.aborted || call.signal.aborted) throw error;
        call.emit({ type: "draft_dropped" });
      } finally {
        modelCalls.set(new Map([...modelCalls.get()].filter(([, other]) => other !== restart)));
      }
    }
  };
