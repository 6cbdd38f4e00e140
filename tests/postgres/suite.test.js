import { after, describe, test } from "node:test";
import { PGlite } from "@electric-sql/pglite";
import { postgresStore } from "askance/postgres";
import { storeSuite } from "askance/testing";
import postgres from "postgres";
import { poolOf, postgresJsOf, REAL, server } from "./server.js";

let stores = 0;

/** Each case gets tables of its own. */
function passes(title, options, open) {
  describe(`postgresStore, over ${title}`, options, () => {
    const db = open({ after });
    const makeStore = () => postgresStore(db, { prefix: `case_${++stores}_` });
    for (const { name, run } of storeSuite(makeStore)) test(name, run);
  });
}

passes("PGlite", {}, (t) => {
  const db = new PGlite();
  t.after(() => db.close());
  return db;
});

passes("pg", REAL, (t) => poolOf(t, server.url()));

passes("pg, where every transaction is serializable", REAL, (t) =>
  poolOf(t, server.url(), { options: "-c default_transaction_isolation=serializable" }),
);

passes("postgres.js, set to rename columns", REAL, (t) => {
  const sql = postgresJsOf(t, server.url(), { transform: postgres.camel });
  return (text, params) => sql.unsafe(text, params);
});

passes("sessions that are reset after each statement, as a pooler may", REAL, (t) => {
  const pool = poolOf(t, server.url());
  return async (text, params) => {
    const client = await pool.connect();
    try {
      return await client.query(text, params);
    } finally {
      await client.query("DISCARD ALL");
      client.release();
    }
  };
});
