// An agent's runs in its store. A store may ignore a filter that is newer than it, so each is sifted.
import { AskanceError } from "../error.js";
import type { PreparedAgent } from "../runtime/agent.js";
import { handleOf } from "../runtime/handles.js";
import { storeFailure } from "../stores/failure.js";
import { type Filters, PAGE_SIZE, passes } from "../stores/listing.js";
import type { ListQuery } from "../types/agent.js";
import type { RunSummary } from "../types/run.js";
import type { Page, StoredSummary, StoreQuery } from "../types/store.js";
import { freeze } from "../util/plain.js";
import { guarded } from "../wasm/trap.js";

export const STATUSES = ["running", "awaiting_input", "completed", "failed", "cancelled"] as const;

export async function list(agent: PreparedAgent, query: ListQuery): Promise<Page> {
  const { status, pending, limit, cursor, ...more } = query;
  refuseOthers("list", "status, pending, limit and cursor", more);
  if (status !== undefined && !STATUSES.includes(status)) {
    throw new AskanceError("invalid_input", `status must be one of: ${STATUSES.join(", ")}.`);
  }
  if (pending !== undefined && pending !== true) {
    throw new AskanceError("invalid_input", "pending must be true, or be left out.");
  }
  const runs: RunSummary[] = [];
  for (let next = cursor, room = limit; ; room = (limit ?? PAGE_SIZE) - runs.length) {
    const page = await pageOf(agent, { status, pending, limit: room, cursor: next });
    for (const { index: _, ...run } of page.runs) runs.push(run);
    next = page.cursor;
    if (!next || page.isWhole || runs.length >= (limit ?? PAGE_SIZE)) {
      return freeze(next ? { runs, cursor: next } : { runs });
    }
  }
}

/** A filter that is ignored, such as `owner`, would show or delete more than was asked for. */
export function refuseOthers(method: string, known: string, others: object): void {
  for (const name in others) {
    throw new AskanceError("invalid_input", `${method} takes ${known}, not ${name}.`);
  }
}

/** Those that make a run this agent's. */
export function ownFilters({ wasm, spec, owner }: PreparedAgent): Filters {
  return { owner, names: JSON.parse(guarded(() => handleOf(wasm, spec).names())) };
}

/** One page of the store's. `isWhole` tells that nothing was sifted out of it. */
export async function pageOf(agent: PreparedAgent, query: StoreQuery) {
  const filters = { ...query, ...ownFilters(agent) };
  try {
    const { runs: all, cursor } = await agent.store.list(filters);
    if (!all.every((run) => typeof run.id === "string")) {
      throw new TypeError("list must return { runs }");
    }
    const runs: StoredSummary[] = all.filter((run) => passes(filters, run));
    return { runs, cursor, isWhole: runs.length === all.length };
  } catch (cause) {
    throw storeFailure("The store", cause);
  }
}

export async function* allRuns(
  agent: PreparedAgent,
  query: StoreQuery,
): AsyncGenerator<StoredSummary> {
  let cursor: string | undefined;
  do {
    const page = await pageOf(agent, { ...query, cursor });
    yield* page.runs;
    cursor = page.cursor;
  } while (cursor);
}
