// The host's methods, from the Worker: the index finds the runs, and their objects do the rest.

import type { OverIndex, RemoteRuns } from "../../agent/over-index.js";
import { agentOf, type Config } from "../../http/agents.js";
import { checked } from "../../http/handler-options.js";
import type { HostMethods } from "../../http/host-methods.js";
import { refuse, unknownItem } from "../../http/problem.js";
import type { Store } from "../../types/store.js";
import type { InboxItem } from "../../types/team.js";
import { addressOf } from "../../util/ref.js";
import { OVER_INDEX } from "../../util/symbols.js";
import { listingConfig } from "./inbox.js";
import { call, INDEX, type IndexTask, type RunTask, sender } from "./rpc.js";
import { runAt } from "./run-index.js";

export function hostMethods(configFor: (env: unknown) => Config, binding: string): HostMethods {
  const askIndex = <Result>(env: unknown, task: IndexTask, query: unknown) =>
    call<Result>(sender(env, binding), { task, ...INDEX }, query);

  const askRun = <Result>(env: unknown, task: RunTask, run: RunAddress, ...args: unknown[]) =>
    call<Result>(sender(env, binding), { task, ...run }, ...args);

  /** `given` is what the method was called with, which each run's object gets too. */
  function record(env: unknown, given: unknown): OverIndex {
    const index: Store = {
      list: (query) => askIndex(env, "list", query),
      find: (query) => askIndex(env, "find", query),
      load: () => refuse("The index holds no run."),
      save: () => refuse("The index holds no run."),
    };
    // A bound may be infinite, which JSON cannot hold.
    const query = JSON.parse(JSON.stringify(given ?? {}, (_, value) => finite(value)));
    const runs: RemoteRuns = {
      decisionsOf: (row) => askRun(env, "decisions", runAt(row), query),
      pruneOne: (row) => askRun(env, "prune", runAt(row), query),
    };
    return Reflect.get(agentOf(undefined, listingConfig(configFor(env), index)), OVER_INDEX)(runs);
  }

  return {
    inbox: async (query, env) => askIndex(env, "inbox", query),

    async inboxItem(ref, person, env) {
      const run = runOf(ref);
      return (run && (await askRun<InboxItem>(env, "inboxItem", run, ref, person))) ?? undefined;
    },

    async answerInbox(ref, person, answer, env) {
      const run = runOf(ref);
      if (!run) throw unknownItem();
      return askRun(env, "answerInbox", run, ref, person, answer);
    },

    decisions: (query, env) => record(env, query).decisions(query),

    async prune(options, env) {
      const rows = await record(env, options).prune(options);
      return rows.map((row) => runAt(row).runId);
    },

    async delete(run, env) {
      const { owner } = checked({ owner: run?.owner as string }, "the run to delete");
      if (typeof run.id !== "string" || run.id === "") refuse("The run to delete needs its id.");
      await askRun(env, "delete", { owner, runId: run.id });
    },
  };
}

type RunAddress = ReturnType<typeof runAt>;

/** An empty owner or id would name an object that is no run. */
function runOf(ref: string): RunAddress | undefined {
  const { owner, runId } = addressOf(ref) ?? {};
  return owner && runId ? { owner, runId } : undefined;
}

const finite = (value: unknown): unknown =>
  value === Infinity || value === -Infinity ? Math.sign(value) * Number.MAX_SAFE_INTEGER : value;
