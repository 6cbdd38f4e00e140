// Puts the desk together on SQLite, and serves it on loopback. start.js builds Askance and runs this.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { getRequestListener } from "@hono/node-server";
import { createHandler } from "askance/http";
import { sqliteStore } from "askance/sqlite";
import { approvals } from "./approvals.js";
import { deskRoutes } from "./desk.js";
import { openMailbox } from "./mail.js";
import { standIn } from "./model.js";
import { authenticate } from "./people.js";
import { openShop } from "./shop.js";

const [file = fileURLToPath(new URL("refund-desk.db", import.meta.url))] = process.argv.slice(2);

// Node 20 has no node:sqlite.
const Database = await import("node:sqlite").then(
  ({ DatabaseSync }) => DatabaseSync,
  async () => (await import("better-sqlite3")).default,
);
const db = new Database(file);

// Links and the clock must outlive a restart.
db.exec(
  "CREATE TABLE IF NOT EXISTS settings (id INTEGER PRIMARY KEY, secret TEXT, skipped INTEGER)",
);
db.prepare("INSERT OR IGNORE INTO settings VALUES (1, ?, 0)").run(randomBytes(32).toString("hex"));
const settings = () => db.prepare("SELECT * FROM settings").get();
const { secret } = settings();
/** The page can move it forward, so that nobody waits a day to see an escalation. */
const clock = {
  now: () => Date.now() + settings().skipped,
  skip: (ms) => db.prepare("UPDATE settings SET skipped = skipped + ?").run(ms),
};

const server = createServer();
await once(server.listen(Number(process.env.PORT || 8090), "127.0.0.1"), "listening");
const baseUrl = `http://127.0.0.1:${server.address().port}`;

const shop = openShop(db);
const mailbox = openMailbox(db, { links: { secret, baseUrl }, now: clock.now });
const handler = createHandler(
  {
    ...approvals(shop),
    model: standIn(shop),
    store: sqliteStore(db),
    notify: mailbox.notify,
    now: clock.now,
  },
  { authenticate, links: { secret } },
);

// Sends reminders, and continues what a restart interrupted.
setInterval(() => handler.sweep().catch(console.error), 5000);

const desk = deskRoutes({ handler, shop, mailbox, clock });
const route = (request) =>
  new URL(request.url).pathname.startsWith("/v1/") ? handler(request) : desk(request);
server.on("request", getRequestListener(route));
console.log(`The refund desk is at ${baseUrl}/ (Ctrl+C stops it)`);
