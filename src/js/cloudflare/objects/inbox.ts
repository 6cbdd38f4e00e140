// An owner's inbox is a store of summaries, without heads or logs, that the runs' objects send.
import type { Config } from "../../http/agents.js";
import type { Change, Store } from "../../types/store.js";

/** Summaries may come twice, or out of order. The highest revision stays, a tombstone's too. */
export async function file(inbox: Store, summary: Change["summary"]): Promise<void> {
  const { id, revision } = summary;
  for (;;) {
    const expected = (await inbox.load(id))?.revision ?? null;
    if (expected !== null && expected >= revision) return;
    if (await inbox.save({ id, expected, revision, head: "", append: [], summary })) return;
  }
}

/** As much of an agent as it takes to list its runs from a store of summaries. */
export const listingConfig = ({ name, formerNames, now }: Config, store: Store): Config => ({
  name,
  formerNames,
  now,
  store,
});
