// Deletes old runs. The list only finds them: each run's own head says whether it may go.
import { AskanceError } from "../error.js";
import type { PreparedAgent } from "../runtime/agent.js";
import { Log } from "../runtime/log.js";
import { passOverUnreadable } from "../stores/failure.js";
import type { RunStatus } from "../types/run.js";
import type { PruneOptions } from "../types/team.js";
import { isCount } from "../util/plain.js";
import { serve } from "./command.js";
import { allRuns, refuseOthers, STATUSES } from "./list.js";

/** A store with no index goes through all its runs for each page, so the pages are large. */
const PAGE_SIZE = 250;

export async function prune(
  agent: PreparedAgent,
  options: PruneOptions,
  pruneOne?: (id: string) => Promise<boolean>,
): Promise<string[]> {
  const { updatedBefore: time, statuses, limit = Infinity, ...more } = options;
  refuseOthers("prune", "updatedBefore, statuses and limit", more);
  if (typeof time !== "number" || Number.isNaN(time)) {
    throw new AskanceError("invalid_input", "updatedBefore must be a time in milliseconds.");
  }
  if (!isCount(limit)) throw new AskanceError("invalid_input", "limit must be at least 1.");
  if (statuses !== undefined && !statuses?.every?.((status) => STATUSES.includes(status))) {
    throw new AskanceError("invalid_input", `statuses must be a list of: ${STATUSES.join(", ")}.`);
  }
  const updatedBefore = Math.min(Math.max(Math.ceil(time), 0), Number.MAX_SAFE_INTEGER);
  const order = { verb: "prune", updatedBefore, statuses } as const;
  pruneOne ??= async (id) => {
    const { hasSaved, run } = await serve(agent, new Log(agent.store, id), order);
    return hasSaved && !run;
  };

  const deleted: string[] = [];
  for await (const id of candidates(agent, updatedBefore, statuses)) {
    const isGone = await pruneOne(id).catch(passOverUnreadable);
    if (isGone && deleted.push(id) + 1 > limit) break;
  }
  return deleted;
}

async function* candidates(agent: PreparedAgent, before: number, statuses?: readonly RunStatus[]) {
  for (const status of statuses ? new Set(statuses) : [undefined]) {
    for await (const run of allRuns(agent, { status, createdBefore: before, limit: PAGE_SIZE })) {
      if (run.updatedAt < before) yield run.id;
    }
  }
}
