// Across runs: listing them, and sweeping those that are due.
import { AskanceError } from "../error.js";
import { storeFailure } from "../stores/failure.js";
import type { ListQuery, SweepOptions } from "../types/agent.js";
import type { Page, StoreQuery } from "../types/store.js";
import { idOf, operate } from "./command.js";
import { Log } from "./log.js";
import { freeze, isCount } from "./plain.js";
import { type Setup, timeOf } from "./setup.js";

const STATUSES = ["running", "awaiting_input", "completed", "failed", "cancelled"];
const SWEPT_AT_ONCE = 10;
/** A run that this agent cannot take on must not keep it from the others. */
const PASSED_OVER = ["unknown_run", "newer_format", "invalid_snapshot"];

export function list(setup: Setup, { status, limit, cursor }: ListQuery): Promise<Page> {
  if (status !== undefined && !STATUSES.includes(status)) {
    throw new AskanceError("invalid_input", `status must be one of: ${STATUSES.join(", ")}.`);
  }
  return query(setup, { status, limit, cursor });
}

export async function sweep(
  setup: Setup,
  { run, limit = 100, context }: SweepOptions,
): Promise<string[]> {
  if (run !== undefined) return sweepAll(setup, [idOf(run)], context);
  if (!isCount(limit)) throw new AskanceError("invalid_input", "limit must be at least 1.");
  const dueBefore = timeOf(setup.root.config);
  if (Number.isNaN(dueBefore))
    throw new AskanceError("invalid_config", "now must return milliseconds since 1970.");
  const [seen, swept] = [new Set<string>(), [] as string[]];
  let cursor: string | undefined;
  do {
    const page = await query(setup, {
      dueBefore,
      cursor,
      limit: Math.min(Math.ceil(limit - swept.length), SWEPT_AT_ONCE),
    });
    const ids = page.runs.map(({ id }) => id).filter((id) => !seen.has(id) && seen.add(id));
    swept.push(...(await sweepAll(setup, ids, context)));
    cursor = page.cursor;
  } while (cursor && swept.length < limit);
  return swept;
}

async function sweepAll(setup: Setup, ids: string[], context: unknown): Promise<string[]> {
  const sweepOne = (id: string) =>
    operate(setup, new Log(setup.store, id), { verb: "sweep" }, { context });
  const outcomes = await Promise.allSettled(ids.map(sweepOne));
  return ids.filter((_, index) => {
    const outcome = outcomes[index];
    if (outcome?.status === "fulfilled") return outcome.value.hasSaved;
    if (PASSED_OVER.includes(outcome?.reason?.code)) return false;
    throw outcome?.reason;
  });
}

async function query({ store, root }: Setup, filters: StoreQuery): Promise<Page> {
  try {
    const page = await store.list({ ...filters, owner: root.config.owner });
    if (page.runs.every((run) => typeof run.id === "string")) return freeze(page);
    throw new TypeError("list must return { runs }");
  } catch (cause) {
    throw storeFailure("The store", cause);
  }
}
