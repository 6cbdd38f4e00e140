// Across runs: listing them, and sweeping those that are due.
import { AskanceError } from "../error.js";
import { passOverUnreadable, storeFailure } from "../stores/failure.js";
import type { ListQuery, SweepOptions } from "../types/agent.js";
import type { Page, StoreQuery } from "../types/store.js";
import { idOf, operate } from "./command.js";
import { Log } from "./log.js";
import { freeze, isCount } from "./plain.js";
import { type Setup, timeOf } from "./setup.js";

const STATUSES = ["running", "awaiting_input", "completed", "failed", "cancelled"];
const SWEPT_AT_ONCE = 10;

export function list(setup: Setup, { status, limit, cursor, ...more }: ListQuery): Promise<Page> {
  // A filter that is ignored, such as `owner`, would show more than was asked for.
  for (const name in more) {
    throw new AskanceError("invalid_input", `list takes status, limit and cursor, not ${name}.`);
  }
  if (status !== undefined && !STATUSES.includes(status)) {
    throw new AskanceError("invalid_input", `status must be one of: ${STATUSES.join(", ")}.`);
  }
  return query(setup, { status, limit, cursor });
}

export async function sweep(
  setup: Setup,
  { run, limit = 100, context }: SweepOptions,
): Promise<string[]> {
  if (run !== undefined) return (await sweepOne(setup, idOf(run), context)) ? [idOf(run)] : [];
  if (!isCount(limit)) throw new AskanceError("invalid_input", "limit must be at least 1.");
  const dueBefore = timeOf(setup.root.config);
  if (Number.isNaN(dueBefore))
    throw new AskanceError("invalid_config", "now must return milliseconds since 1970.");

  // Each lane takes the next run when it is free, so a slow run holds up no other.
  const due = dueRuns(setup, dueBefore);
  const swept = new Set<string>();
  let places = limit;
  async function lane(): Promise<void> {
    while (places > 0) {
      places--;
      const { value: id } = await due.next();
      if (id === undefined) return;
      swept.add(id);
      if (await sweepOne(setup, id, context)) continue;
      swept.delete(id);
      places++;
    }
  }
  for (const outcome of await Promise.allSettled(Array.from({ length: SWEPT_AT_ONCE }, lane))) {
    if (outcome.status === "rejected") throw outcome.reason;
  }
  return [...swept];
}

async function* dueRuns(setup: Setup, dueBefore: number): AsyncGenerator<string, undefined> {
  const seen = new Set<string>();
  let cursor: string | undefined;
  do {
    const page = await query(setup, { dueBefore, cursor, limit: SWEPT_AT_ONCE });
    yield* page.runs.map(({ id }) => id).filter((id) => !seen.has(id) && seen.add(id));
    cursor = page.cursor;
  } while (cursor);
}

/** Tells whether the run changed. */
const sweepOne = (setup: Setup, id: string, context: unknown) =>
  operate(setup, new Log(setup.store, id), { verb: "sweep" }, { context }).then(
    ({ hasSaved }) => hasSaved,
    (error) => error?.code !== "unknown_run" && passOverUnreadable(error),
  );

async function query({ store, root }: Setup, filters: StoreQuery): Promise<Page> {
  try {
    const page = await store.list({ ...filters, owner: root.config.owner });
    if (page.runs.every((run) => typeof run.id === "string")) return freeze(page);
    throw new TypeError("list must return { runs }");
  } catch (cause) {
    throw storeFailure("The store", cause);
  }
}
