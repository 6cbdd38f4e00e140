import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createAgent } from "askance";
import { postgresStore } from "askance/postgres";
import pg from "pg";
import { startPostgres } from "../../../scripts/lib/postgres-server.js";
import { findPostgres, NO_POSTGRES } from "../../../scripts/setup/postgres.js";
import { fileOf, runFragment, swapped } from "../run.js";

const model = () => ({ text: "Hello." });

/** `check` gets a server's address, and must close its own connections. */
const onServer = (check) => async (code, t) => {
  if (!findPostgres()) return t.skip(NO_POSTGRES);
  const server = await startPostgres({ fsync: "off" });
  t.after(server.remove);
  await check(code, t, server.url());
};

/** Runs the block as two processes would, and waits until one hears the other. */
async function assertHeard(code, t, given) {
  const [sender, receiver] = [await runFragment(code, t, given), await runFragment(code, t, given)];
  const heard = [];
  const unlisten = receiver.store.peers.listen((message) => heard.push(message));
  while (heard.length === 0) {
    sender.store.peers.post("Hello.");
    await sleep(10, undefined, { signal: t.signal });
  }
  unlisten();
  assert.equal(heard[0], "Hello.");
  return [sender, receiver];
}

export default {
  "docs/postgres.md": {
    "new pg.Pool": onServer(async (code, t, connectionString) => {
      const { agent, pool } = await runFragment(code, t, { connectionString, model });
      const { id } = await agent.run("Hi.");
      assert.equal((await createAgent({ store: postgresStore(pool) }).get(id)).text, "Hello.");
      await pool.end();
    }),
    postgresSchema: onServer(async (code, t, connectionString) => {
      const path = fileOf(t, "", "askance.sql");
      await runFragment(swapped(code, '"askance.sql"', JSON.stringify(path)), t);
      const db = new pg.Pool({ connectionString });
      await db.query(`CREATE SCHEMA private; ${readFileSync(path, "utf8")}`);
      const { rows } = await db.query("TABLE private.askance_schema");
      await db.end();
      assert.deepEqual(rows, [{ version: 1 }]);
    }),
    "sql.listen": onServer(async (code, t, connectionString) => {
      for (const { sql } of await assertHeard(code, t, { connectionString })) await sql.end();
    }),
    "new pg.Client": onServer(async (code, t, connectionString) => {
      const pool = new pg.Pool({ connectionString }).on("error", () => {});
      const [, receiver] = await assertHeard(code, t, { connectionString, pool });
      await Promise.all([receiver.client.end(), pool.end()]);
    }),
  },
};
