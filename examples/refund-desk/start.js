// node examples/refund-desk/start.js [file]: sets up and builds Askance, then starts the desk.
import { build } from "../../scripts/build/index.js";
import { main } from "../../scripts/lib/shell.js";
import { setUpSqlite } from "../../scripts/setup/sqlite.js";

await main(async () => {
  await build({ quick: true });
  await import("node:sqlite").catch(setUpSqlite);
  await import("./server.js");
});
