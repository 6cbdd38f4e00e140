// Across runs: listing them, and sweeping those that are due.
import { AskanceError } from "../error.js";
import { type PreparedAgent, timeOf } from "../runtime/agent.js";
import { parse } from "../runtime/json-text.js";
import { Log } from "../runtime/log.js";
import { passOverUnreadable, storeFailure } from "../stores/failure.js";
import type { Sweeper } from "../sweeper.js";
import type { ListQuery, SweepOptions } from "../types/agent.js";
import type { Page, StoreQuery } from "../types/store.js";
import { freeze, isCount } from "../util/plain.js";
import { idOf, serve } from "./command.js";

const STATUSES = ["running", "awaiting_input", "completed", "failed", "cancelled"];

export function list(
  agent: PreparedAgent,
  { status, limit, cursor, ...more }: ListQuery,
): Promise<Page> {
  // A filter that is ignored, such as `owner`, would show more than was asked for.
  for (const name in more) {
    throw new AskanceError("invalid_input", `list takes status, limit and cursor, not ${name}.`);
  }
  if (status !== undefined && !STATUSES.includes(status)) {
    throw new AskanceError("invalid_input", `status must be one of: ${STATUSES.join(", ")}.`);
  }
  return query(agent, { status, limit, cursor });
}

export async function sweep(
  agent: PreparedAgent,
  sweeper: Sweeper,
  { run, limit = 100, context }: SweepOptions,
): Promise<string[]> {
  if (run !== undefined) return (await sweepOne(agent, idOf(run), context)) ? [idOf(run)] : [];
  if (!isCount(limit)) throw new AskanceError("invalid_input", "limit must be at least 1.");
  const dueBefore = timeOf(agent.root.config);
  if (Number.isNaN(dueBefore))
    throw new AskanceError("invalid_config", "now must return milliseconds since 1970.");
  return sweeper.sweep({
    limit,
    list: (cursor) => query(agent, { dueBefore, cursor }),
    sweepOne: ({ id }) => sweepOne(agent, id, context),
  });
}

async function sweepOne(agent: PreparedAgent, id: string, context: unknown): Promise<boolean> {
  try {
    const log = new Log(agent.store, id);
    const { run, hasSaved } = await serve(agent, log, { verb: "sweep" }, { context });
    // Noting why a run cannot move is no progress.
    const { status, error } = parse(run ?? "{}");
    return hasSaved && !(status === "running" && error);
  } catch (error) {
    if ((error as AskanceError)?.code !== "unknown_run") passOverUnreadable(error);
    return false;
  }
}

async function query({ store, owner }: PreparedAgent, filters: StoreQuery): Promise<Page> {
  try {
    const page = await store.list({ ...filters, owner });
    if (page.runs.every((run) => typeof run.id === "string")) return freeze(page);
    throw new TypeError("list must return { runs }");
  } catch (cause) {
    throw storeFailure("The store", cause);
  }
}
