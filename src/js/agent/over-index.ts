// The record of runs that each live in a store of their own, as in Durable Objects. The agent's
// store is then only an index, which finds the runs and puts them in order.
import type { PreparedAgent } from "../runtime/agent.js";
import type { Agent } from "../types/agent.js";
import type { DecisionRecord } from "../types/team.js";
import { decisions } from "./decisions.js";
import { prune } from "./prune.js";

export interface RemoteRuns {
  decisionsOf(id: string): Promise<DecisionRecord[]>;
  /** Tells whether the run was deleted. */
  pruneOne(id: string): Promise<boolean>;
}

export type OverIndex = Pick<Agent, "decisions" | "prune">;

export const overIndex = (ready: () => Promise<PreparedAgent>, runs: RemoteRuns): OverIndex => ({
  async *decisions(query) {
    yield* decisions(await ready(), query ?? {}, runs.decisionsOf);
  },
  prune: async (options) => prune(await ready(), options ?? {}, runs.pruneOne),
});
