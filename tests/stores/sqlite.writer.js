// One of several processes that all append to one run, starting on a word from their parent.
import { once } from "node:events";
import { sqliteStore } from "askance/sqlite";
import { change } from "../support/changes.js";
import { drivers } from "../support/sqlite.js";

const [driver, path, writer, count] = process.argv.slice(2);
process.send("ready");
await once(process, "message");

const store = sqliteStore(drivers.find(({ name }) => name === driver).open(path));
for (let saved = 0; saved < Number(count); ) {
  const { revision = 0, log = [] } = (await store.load("run")) ?? {};
  if (log.length !== revision) throw new Error(`revision ${revision} has ${log.length} entries`);
  if (await store.save(change("run", revision + 1, { append: [{ writer, saved }] }))) saved++;
}
process.disconnect();
