// A real server for the test file that imports this, and a new database on it for each test.
import { after } from "node:test";
import pg from "pg";
import postgres from "postgres";
import { startPostgres } from "../../scripts/lib/postgres-server.js";
import { findPostgres, NO_POSTGRES } from "../../scripts/setup/postgres.js";

/** The options of a test that needs the server. */
export const REAL = { skip: !findPostgres() && NO_POSTGRES, timeout: 240_000 };

// No test cuts the power, and a crash of the server alone loses nothing that it has written.
export const server = REAL.skip ? undefined : await startPostgres({ fsync: "off" });
after(() => server?.remove());

export function poolOf(t, url, settings) {
  const pool = new pg.Pool({ connectionString: url, ...settings });
  // An idle connection reports here that the server has gone.
  pool.on("error", () => {});
  t.after(() => pool.end());
  return pool;
}

export function postgresJsOf(t, url, settings) {
  const sql = postgres(url, { onnotice() {}, ...settings });
  t.after(() => sql.end({ timeout: 0 }));
  return sql;
}

let databases = 0;

export async function newDatabase(t) {
  const name = `test_${++databases}`;
  const admin = new pg.Client(server.url());
  await admin.connect();
  await admin.query(`CREATE DATABASE ${name}`).finally(() => admin.end());
  const url = server.url(name);
  return { url, pool: poolOf(t, url) };
}
