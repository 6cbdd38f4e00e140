// The index of all owners' runs: one object, with a summary of each. It may lag, so it only finds
// runs, and each run's own object judges what is asked of it.
import { agentOf, type Config } from "../../http/agents.js";
import { refuse } from "../../http/problem.js";
import type { Change, FindQuery, Store, StoreQuery } from "../../types/store.js";
import type { InboxItem, InboxQuery } from "../../types/team.js";
import { refOf } from "../../util/ref.js";
import { file, listingConfig } from "./inbox.js";
import type { ObjectRpc } from "./rpc.js";

/** Two owners may each have restored a run of the same id, so a row's id holds both. */
const rowIdOf = (owner: string, runId: string): string => JSON.stringify([owner, runId]);

export function runAt(rowId: string): { owner: string; runId: string } {
  const [owner, runId] = JSON.parse(rowId);
  return { owner, runId };
}

export async function serveIndex(
  store: Store,
  config: () => Config,
  task: ObjectRpc["task"],
  args: unknown[],
): Promise<unknown> {
  switch (task) {
    case "index": {
      const [owner, summary] = args as [string, Change["summary"]];
      return file(store, { ...summary, id: rowIdOf(owner, summary.id) });
    }
    case "inbox": {
      const agent = agentOf(undefined, listingConfig(config(), store));
      const page = await agent.inbox(args[0] as InboxQuery);
      return { ...page, items: page.items.map(withRunId) };
    }
    case "list":
      return store.list(args[0] as StoreQuery);
    case "find":
      return store.find?.(args[0] as FindQuery);
    default:
      return refuse(`This object cannot ${task}.`);
  }
}

function withRunId({ runId: rowId, request }: InboxItem): InboxItem {
  const { owner, runId } = runAt(rowId);
  return { ref: refOf({ owner, runId, requestId: request.id }), runId, owner, request };
}
