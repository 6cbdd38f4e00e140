// Runs statements on tables that suit them: makes the tables, migrates them, or refuses newer ones.
import { messageOf } from "../../error.js";
import { newerFormat } from "../failure.js";
import { MIGRATION_FROM_1, SCHEMA, VERSION } from "./schema.js";
import { type Access, type Batch, type Integer, type Statement, sql } from "./statement.js";

/** A read is written for the version that is found. A write always finds today's. */
export type Execute = (
  access: Access,
  statementsFor: (version: number) => readonly Statement[],
) => Promise<Awaited<ReturnType<Batch>>>;

/** Databases that were found to be of today's version. A Worker makes a new store for every request. */
const current = new WeakSet<object>();

/** Only a write migrates, so a read-only connection can read an earlier release's database. */
export function executor(name: string, database: object, batch: Batch): Execute {
  async function storedVersion(): Promise<number> {
    if (current.has(database)) return VERSION;
    const [rows] = await batch([sql`SELECT max(version) AS version FROM askance_schema`], "read");
    const version = Number((rows as { version: Integer | null }[])[0]?.version ?? VERSION);
    if (version > VERSION) throw newerFormat(`This ${name} database`);
    if (version === VERSION) current.add(database);
    return version;
  }

  const attempt: Execute = async (access, statementsFor) => {
    const version = await storedVersion();
    if (version === VERSION) return batch(statementsFor(VERSION), access);
    try {
      if (access === "read") {
        const statements = statementsFor(version);
        // D1 refuses an empty batch.
        return statements.length === 0 ? [] : await batch(statements, access);
      }
      await batch(MIGRATION_FROM_1, "write");
    } catch (error) {
      // Another process may have migrated it meanwhile.
      if ((await storedVersion()) === version) throw error;
    }
    return batch(statementsFor(await storedVersion()), access);
  };

  return async (access, statementsFor) => {
    try {
      return await attempt(access, statementsFor);
    } catch (error) {
      current.delete(database);
      if (!messageOf(error).includes("no such table")) throw error;
      await batch(SCHEMA, "write");
      return attempt(access, statementsFor);
    }
  };
}
