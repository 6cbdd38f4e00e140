import type { Run } from "../types/run.js";
import type { RouteContext } from "./route-context.js";

/** Gives the run once the change is saved. The drive goes on, and a later failure is reported. */
export function untilSaved(
  { keepAlive, report }: Pick<RouteContext, "keepAlive" | "report">,
  drive: (onSaved: (run: Run<unknown>) => void) => Promise<Run<unknown>>,
): Promise<Run<unknown>> {
  return new Promise((resolve, reject) => {
    let fail = reject;
    const work = drive((run) => {
      fail = report;
      resolve(run);
    });
    keepAlive(work);
    work.then(resolve, (error) => fail(error));
  });
}
