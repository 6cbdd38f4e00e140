// Plays the two halves of a case of tests/format/cases.js. It runs in Node and in Chromium.
import { memoryStore } from "askance";
import { agentWith } from "../format/agent.js";
import { CASES, MINUTE, model, WRITTEN_AT } from "../format/cases.js";

/** Takes a case to the moment of its fixture. `target` gets every save until then. */
export async function stage(id, target = memoryStore()) {
  const recipe = id === "deleted" ? "confirmation" : id;
  const { then, at, settings } = CASES[recipe];
  const memory = memoryStore();
  let summary;
  let kept;
  async function save(change) {
    if (!(await memory.save(change))) return false;
    if (!kept) await target.save(change);
    summary = change.summary;
    return true;
  }
  const read = async () => ({
    stored: { ...(await memory.load(id)), summary, run: await agent.get(id) },
    snapshot: await agent.snapshot(id),
  });
  const keep = () => (kept ??= read());
  const agent = agentWith({
    ...settings,
    store: { ...memory, save },
    owner: "team",
    now: () => WRITTEN_AT,
    async model(request, call) {
      if (at === "model") await keep();
      return model(request, { ...call, runId: recipe });
    },
    during: at === "tool" ? keep : undefined,
  });

  const run = await agent.run(id, { id, metadata: { case: id }, idempotencyKey: "first" });
  await then?.(agent, run);
  if (id !== "deleted") return keep();
  const snapshot = await agent.snapshot(id);
  await agent.delete(id);
  return { stored: { ...(await memory.load(id)), summary }, snapshot };
}

/** An agent that comes to the runs when their leases and deadlines are over. */
export const later = (settings) =>
  agentWith({ model, owner: "team", now: () => WRITTEN_AT + 2 * MINUTE, ...settings });

/** Finishes a staged case, and tells how that went. */
export async function finish(id, store) {
  const executed = [];
  const agent = later({ store, executed });
  const { finish, says } = CASES[id];
  const run = await (finish?.(agent, await agent.get(id)) ?? agent.resume(id));
  return {
    status: run.status,
    executed,
    outcomes: run.messages.flatMap(({ outcome }) => outcome ?? []),
    says: says && (run.text?.includes(says) ? says : run.text),
  };
}

/** What `finish` must tell. */
export function endOf(id) {
  const { ends = "completed", executed = [], outcomes = ["ok"], says } = CASES[id];
  return { status: ends, executed, outcomes, says };
}
