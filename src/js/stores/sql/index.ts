// The one store behind SQLite, D1 and Durable Objects. They differ only in how a batch is run.
import { messageOf } from "../../error.js";
import type { Store } from "../../types/store.js";
import { newerFormat, storeFailure } from "../failure.js";
import { listingOf, pageOf } from "../listing.js";
import { lastEntries } from "../segments.js";
import { listStatements, loadStatements, saveStatements } from "./queries.js";
import { HEAD_SLOT, PART_MARK, SCHEMA, VERSION } from "./schema.js";
import { type Batch, sql } from "./statement.js";

/** A driver can be set to give every integer as a bigint. */
type Integer = number | bigint;
type Loaded = [
  runs: { revision: Integer; entries: Integer; head: string }[],
  parts: { slot: Integer; text: string }[],
];
type Listed = [runs: { id: string; summary: string }[], parts: { run: string; text: string }[]];

/** Databases whose version was found good. A Worker makes a new store for every request. */
const checked = new WeakSet<object>();

/** `name` is for errors. The tables are made when they are found missing. */
export function sqlStore(name: string, database: object, batch: Batch): Store {
  const checkedBatch: Batch = async (statements, access) => {
    if (!checked.has(database)) {
      const [rows] = await batch([sql`SELECT version FROM askance_schema`], "read");
      if ((rows as { version: Integer }[]).some(({ version }) => version > VERSION)) {
        throw newerFormat(`This ${name} database`);
      }
      checked.add(database);
    }
    return batch(statements, access);
  };

  const execute: Batch = async (statements, access) => {
    try {
      return await checkedBatch(statements, access);
    } catch (error) {
      checked.delete(database);
      if (!messageOf(error).includes("no such table")) throw error;
      await batch(SCHEMA, "write");
      return checkedBatch(statements, access);
    }
  };

  const guarded = <T>(work: Promise<T>): Promise<T> =>
    work.catch((cause) => Promise.reject(storeFailure(name, cause)));

  async function load(id: string, from: number) {
    const [[run], parts] = (await execute(loadStatements(id, from), "read")) as Loaded;
    if (!run) return undefined;
    const slots = joined(parts, ({ slot }) => Number(slot));
    const head = run.head + (slots.get(HEAD_SLOT) ?? "");
    slots.delete(HEAD_SLOT);
    const log = lastEntries([...slots.values()], Number(run.entries) - from);
    return { revision: Number(run.revision), head, log };
  }

  const save: Store["save"] = async (change) => {
    const results = await execute(saveStatements(change), "write");
    return results.at(-1)?.length === 1;
  };

  const list: Store["list"] = async (query) => {
    const listing = listingOf(query);
    const [runs, parts] = (await execute(listStatements(listing), "read")) as Listed;
    const rests = joined(parts, ({ run }) => run);
    const found = runs.map(({ id, summary }) => JSON.parse(summary + (rests.get(id) ?? "")));
    return pageOf(listing, found);
  };

  return {
    load: (id, { from = 0 } = {}) => guarded(load(id, from)),
    save: (change) => guarded(save(change)),
    list: (query) => guarded(list(query)),
  };
}

/** Puts parts together again, keeping their order. */
function joined<Part extends { text: string }, Key>(
  parts: readonly Part[],
  keyOf: (part: Part) => Key,
): Map<Key, string> {
  const texts = new Map<Key, string>();
  for (const part of parts) {
    const key = keyOf(part);
    texts.set(key, (texts.get(key) ?? "") + part.text.slice(PART_MARK.length));
  }
  return texts;
}
