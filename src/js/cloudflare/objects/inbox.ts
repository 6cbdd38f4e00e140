// An owner's inbox is a store of summaries, without heads or logs, that the runs' objects send.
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
