// The host's methods, as far as each concerns one run, in that run's object.
import { agentOf, type Setup } from "../../http/agents.js";
import { answerInbox, inboxItem } from "../../http/approvers.js";
import { refuse } from "../../http/problem.js";
import type { DecisionQuery, DecisionRecord, Person, PruneOptions } from "../../types/team.js";
import type { ObjectRpc } from "./rpc.js";

/** An object goes on with its work by itself, and if it is evicted, its alarm does. */
export const keepAlive = (work: Promise<unknown>) => void work.catch(() => {});

export async function serveTask(
  setup: Setup,
  { task, owner, runId }: ObjectRpc,
  args: unknown[],
): Promise<unknown> {
  const agent = agentOf(owner, setup.config);
  switch (task) {
    case "inboxItem":
      return inboxItem(setup, ...(args as [string, Person]));
    case "answerInbox":
      return answerInbox(setup, ...(args as [string, Person, unknown]), keepAlive);
    case "decisions": {
      const records: DecisionRecord[] = [];
      for await (const record of agent.decisions(args[0] as DecisionQuery)) records.push(record);
      return records;
    }
    case "prune":
      return (await agent.prune(args[0] as PruneOptions)).length > 0;
    case "delete":
      return agent.delete(runId);
    default:
      return refuse(`This object cannot ${task}.`);
  }
}
