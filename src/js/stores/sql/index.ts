// The one store behind SQLite, D1 and Durable Objects. They differ only in how a batch is run.
import type { FindQuery, Found, Store, StoredSummary } from "../../types/store.js";
import { storeFailure } from "../failure.js";
import { listingOf, pageOf } from "../listing.js";
import { load } from "./load.js";
import { findStatements, listStatements, saveStatements } from "./queries.js";
import type { Batch, Integer } from "./statement.js";
import { joined } from "./text.js";
import { executor } from "./versions.js";

type Summaries = [runs: { id: string; summary: string }[], parts: { run: string; text: string }[]];
type Filed = [filings: { rank: Integer; run: string }[], ...Summaries];

/** `name` is for errors. With `pageLength`, a log is read about that many characters at a time. */
export function sqlStore(name: string, database: object, batch: Batch, pageLength?: number): Store {
  const execute = executor(name, database, batch);

  const guarded = <T>(work: Promise<T>): Promise<T> =>
    work.catch((cause) => Promise.reject(storeFailure(name, cause)));

  const save: Store["save"] = async (change) => {
    const results = await execute("write", () => saveStatements(change));
    return results.at(-1)?.length === 1;
  };

  const list: Store["list"] = async (query) => {
    const listing = listingOf(query);
    const rows = await execute("read", (version) => listStatements(version, listing));
    return pageOf(listing, [...summariesById(...(rows as Summaries)).values()]);
  };

  async function find(query: FindQuery): Promise<Found[]> {
    // No run of version 1 has keys.
    const rows = await execute("read", (version) => (version === 1 ? [] : findStatements(query)));
    if (rows.length === 0) return [];
    const [filings, ...summaries] = rows as Filed;
    const runs = summariesById(...summaries);
    return filings.flatMap(({ rank, run: id }) => {
      const run = runs.get(id);
      return run ? { rank: Number(rank), run } : [];
    });
  }

  return {
    load: (id, { from = 0 } = {}) => guarded(load(execute, id, from, pageLength)),
    save: (change) => guarded(save(change)),
    list: (query) => guarded(list(query)),
    find: (query) => guarded(find(query)),
  };
}

function summariesById(...[runs, parts]: Summaries): Map<string, StoredSummary> {
  const rests = joined(parts, ({ run }) => run);
  return new Map(runs.map(({ id, summary }) => [id, JSON.parse(summary + (rests.get(id) ?? ""))]));
}
