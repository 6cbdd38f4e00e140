// The record of gated and denied calls, gathered from the logs of the runs that have any.
import { AskanceError } from "../error.js";
import type { PreparedAgent } from "../runtime/agent.js";
import type { DecidedCall } from "../runtime/entry.js";
import { handleOf } from "../runtime/handles.js";
import { parse } from "../runtime/json-text.js";
import { Log } from "../runtime/log.js";
import { passOverUnreadable } from "../stores/failure.js";
import type { DecisionQuery, DecisionRecord } from "../types/team.js";
import { freeze } from "../util/plain.js";
import { guarded } from "../wasm/trap.js";
import { serve } from "./command.js";
import { find } from "./find.js";
import { refuseOthers } from "./list.js";

const RUNS_AT_ONCE = 20;

/** Oldest first. A run that cannot be read is thrown last, so that no export is short unseen. */
export async function* decisions(
  agent: PreparedAgent,
  { since = 0, until = Infinity, ...more }: DecisionQuery,
  readOne = (id: string) => decisionsOf(agent, id),
): AsyncGenerator<DecisionRecord> {
  refuseOthers("decisions", "since and until", more);
  if (![since, until].every((time) => typeof time === "number" && !Number.isNaN(time))) {
    throw new AskanceError("invalid_input", "since and until are times in milliseconds.");
  }
  const runs = await runsDecidedIn(agent, since, until);
  const unreadable: unknown[] = [];
  const read = (id: string) =>
    readOne(id).catch((error) => {
      passOverUnreadable(error);
      unreadable.push(error);
      return [];
    });

  let held: DecisionRecord[] = [];
  for (let next = RUNS_AT_ONCE; next - RUNS_AT_ONCE < runs.length; next += RUNS_AT_ONCE) {
    const more = await Promise.all(runs.slice(next - RUNS_AT_ONCE, next).map(([id]) => read(id)));
    held = held.concat(more.flat().filter(({ at }) => since <= at && at < until));
    // No run that is yet to be read has a decision before this.
    const horizon = runs[next]?.[1] ?? Infinity;
    yield* held.filter(({ at }) => at <= horizon).sort((a, b) => a.at - b.at);
    held = held.filter(({ at }) => at > horizon);
  }
  if (unreadable.length > 0) throw unreadable[0];
}

/** Each id with the time of that run's first decision, the earliest first. */
async function runsDecidedIn(agent: PreparedAgent, since: number, until: number) {
  const keys = guarded(() => handleOf(agent.wasm, agent.spec).decisionKeys());
  const rank = Math.min(Math.max(Math.ceil(since), 0), Number.MAX_SAFE_INTEGER);
  const runs = new Map<string, number>();
  for await (const { run } of find(agent, { keys, from: [rank, ""], batch: 500 })) {
    const first = run.index?.firstDecisionAt ?? 0;
    if (first < until) runs.set(run.id, first);
  }
  return [...runs].sort(([, a], [, b]) => a - b);
}

async function decisionsOf(agent: PreparedAgent, runId: string): Promise<DecisionRecord[]> {
  const log = new Log(agent.store, runId);
  const { run } = await serve(agent, log, { verb: "get" });
  if (run === undefined) return [];
  const { owner } = parse(run);
  const calls = new Map<string, DecidedCall>();
  return log.entries.flatMap(({ at, records }) =>
    records.flatMap(({ decided }) => {
      const call = decided && (decided.call ?? calls.get(decided.key));
      if (!call) return [];
      const { key: idempotencyKey, outcome, late } = decided;
      calls.set(idempotencyKey, call);
      const requests = call.requests.flatMap((id) => log.settled(id) ?? []);
      const args = call.args ?? requests.at(-1)?.args ?? {};
      const whose = { runId, ...(owner !== undefined && { owner }) };
      const end = { outcome, ...(late && { late }) };
      return freeze({ at, ...whose, ...call, args, idempotencyKey, requests, ...end });
    }),
  );
}
