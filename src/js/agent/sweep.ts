// Sweeps one run, or those that are due.
import { AskanceError } from "../error.js";
import { nowOf, type PreparedAgent } from "../runtime/agent.js";
import { parse } from "../runtime/json-text.js";
import { Log } from "../runtime/log.js";
import { passOverUnreadable } from "../stores/failure.js";
import type { Sweeper } from "../sweeper.js";
import type { SweepOptions } from "../types/agent.js";
import { isCount } from "../util/plain.js";
import { idOf, serve } from "./command.js";
import { pageOf } from "./list.js";

export async function sweep(
  agent: PreparedAgent,
  sweeper: Sweeper,
  { run, limit = 100, context }: SweepOptions,
): Promise<string[]> {
  if (run !== undefined) return (await sweepOne(agent, idOf(run), context)) ? [idOf(run)] : [];
  if (!isCount(limit)) throw new AskanceError("invalid_input", "limit must be at least 1.");
  const dueBefore = nowOf(agent.root.config);
  return sweeper.sweep({
    limit,
    list: (cursor) => pageOf(agent, { dueBefore, cursor }),
    sweepOne: ({ id }) => sweepOne(agent, id, context, true),
  });
}

async function sweepOne(
  agent: PreparedAgent,
  id: string,
  context: unknown,
  isDue = false,
): Promise<boolean> {
  try {
    const log = new Log(agent.store, id);
    const { run, hasSaved } = await serve(agent, log, { verb: "sweep", isDue }, { context });
    // Noting why a run cannot move is no progress.
    const { status, error } = parse(run ?? "{}");
    return hasSaved && !(status === "running" && error);
  } catch (error) {
    if ((error as AskanceError)?.code !== "unknown_run") passOverUnreadable(error);
    return false;
  }
}
