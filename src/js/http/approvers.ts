// What an approver does to a run, where that run is. They get its request, and never the run.

import type { Answer } from "../types/request.js";
import type { Run } from "../types/run.js";
import type { InboxItem, Person } from "../types/team.js";
import { addressOf } from "../util/ref.js";
import { INBOX_ITEM } from "../util/symbols.js";
import { agentOf, type Setup } from "./agents.js";
import { fieldsOf } from "./body.js";
import { refuse, unknownItem } from "./problem.js";
import { untilSaved } from "./until-saved.js";

export async function inboxItem(
  { config }: Setup,
  ref: string,
  person: Person,
): Promise<InboxItem | undefined> {
  const address = addressOf(ref);
  if (!address || address.owner === "") return undefined;
  const { owner, runId, requestId } = address;
  const find = Reflect.get(agentOf(owner, config), INBOX_ITEM);
  const item: InboxItem | undefined = await find(runId, requestId, person);
  // A ref that leaves out the owner must not reach every owner's runs.
  return item?.owner === owner ? item : undefined;
}

/** `given` is unchecked. `keepAlive` gets the drive that follows. */
export async function answerInbox(
  setup: Setup,
  ref: string,
  person: Person,
  given: unknown,
  keepAlive: (work: Promise<unknown>) => void,
): Promise<InboxItem> {
  const fields = fieldsOf(given, ["input", "note", "privateNote"], "An approver's answer");
  if (fields.input === undefined) refuse("An approver's answer needs an input.");
  const item = await inboxItem(setup, ref, person);
  if (!item) throw unknownItem();

  const { id } = item.request;
  const answer = { ...fields, id, answeredBy: person.actor, roles: person.roles } as Answer;
  const { pending, settled } = await record(setup, item, answer, keepAlive);
  const request = [...pending, ...settled].find((each) => each.id === id) ?? item.request;
  return Object.freeze({ ...item, request });
}

async function record(
  { config, contextFor, report }: Setup,
  { owner, runId }: InboxItem,
  answer: Answer,
  keepAlive: (work: Promise<unknown>) => void,
): Promise<Run<unknown>> {
  const agent = agentOf(owner, config);
  // A server that only takes votes leaves the run to the sweep of one that can drive it.
  if (!config.model) return agent.answer(runId, answer);
  const context = owner === undefined ? undefined : await contextFor({ owner });
  return untilSaved({ keepAlive, report }, (onSaved) =>
    agent.resume(runId, answer, { context, onSaved }),
  );
}
