// Inboxes, the record and pruning, through an agent on any store. It runs in Node, Chromium and workerd.
import { approve, createAgent, reject, tool } from "askance";

const START = 1_800_000_000_000;
const lead = (actor) => ({ actor, roles: ["lead"] });
const as = (actor) => ({ answeredBy: actor, roles: ["lead"] });

function agentOn(store, now, settings) {
  const refund = tool({
    name: "refund",
    requiresReview: { approvers: { roles: ["lead"], people: ["ana"] }, quorum: 2 },
    execute: () => "Refunded.",
  });
  const model = ({ messages }) =>
    messages.length === 1 ? { toolCalls: [{ name: "refund" }] } : { text: "Done." };
  return createAgent({ name: "refunds", store, model, tools: [refund], now, ...settings });
}

/** The runs in a person's inbox, a page of two at a time. */
async function inboxOf(agent, person) {
  const pages = [];
  let cursor;
  do {
    const page = await agent.inbox({ ...person, limit: 2, cursor });
    pages.push(page.items.map(({ runId }) => runId).join(" "));
    cursor = page.cursor;
  } while (cursor);
  return pages;
}

async function decisionsOf(agent, query) {
  const records = [];
  for await (const { runId, outcome } of agent.decisions(query))
    records.push(`${runId} ${outcome}`);
  return records;
}

const listOf = async (agent, query) => (await agent.list(query)).runs.map(({ id }) => id).join(" ");

/** Gives what was seen along the way. */
export async function workDesk(store) {
  let time = START;
  const agentWith = (settings) => agentOn(store, () => time, settings);
  const [agent, other] = [agentWith(), agentWith({ name: "other" })];
  const ask = (who, id) => who.run("Refund.", { id, actor: "customer" });
  const vote = (run, answer, actor) => agent.resume(run.id, answer(run.pending[0], as(actor)));

  const [d, e] = await Promise.all([ask(agent, "d"), ask(agent, "e"), ask(other, "x")]);
  time++;
  const [a, b] = await Promise.all([..."abc"].map((id) => ask(agent, id)));
  const seen = { atFirst: await inboxOf(agent, lead("ana")) };

  await Promise.all([vote(a, approve, "ana"), vote(e, approve, "ana"), vote(d, reject, "bo")]);
  time++;
  await vote(a, approve, "bo");
  seen.ana = await inboxOf(agent, lead("ana"));
  seen.bo = await inboxOf(agent, lead("bo"));
  seen.stranger = await inboxOf(agent, { actor: "cy" });
  seen.pending = await listOf(agent, { pending: true });
  seen.decisions = await decisionsOf(agent);
  seen.lateDecisions = await decisionsOf(agent, { since: time });
  seen.othersDecisions = await decisionsOf(other);

  const renamed = agentWith({ name: "payouts", formerNames: ["refunds"] });
  await renamed.answer(b.id, approve(b.pending[0], as("ana")));
  seen.renamed = await inboxOf(renamed, lead("bo"));
  seen.unadopted = await inboxOf(agent, lead("bo"));

  seen.pruned = await renamed.prune({ updatedBefore: time });
  seen.prunedWaiting = await renamed.prune({ updatedBefore: time, statuses: ["awaiting_input"] });
  seen.left = [await listOf(renamed), await listOf(other)];
  seen.atLast = await inboxOf(renamed, lead("bo"));
  seen.lastDecisions = await decisionsOf(renamed);
  return seen;
}

export const A_DAY_AT_THE_DESK = {
  atFirst: ["d e", "a b", "c"],
  ana: ["b c"],
  bo: ["e b", "c"],
  stranger: [""],
  pending: "b c e",
  decisions: ["d rejected", "a ok"],
  lateDecisions: ["a ok"],
  othersDecisions: [],
  renamed: ["e b", "c"],
  unadopted: ["e c"],
  pruned: ["d"],
  prunedWaiting: ["c", "e"],
  left: ["a b", "x"],
  atLast: ["b"],
  lastDecisions: ["a ok"],
};
