import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { createAgent } from "askance";
import { databasePath, drivers } from "../../support/sqlite.js";
import { runFragment, runProgram, swapped } from "../run.js";

async function assertKeepsRuns(store) {
  const { id } = await createAgent({ store, model: () => ({ text: "Hello." }) }).run("Hi.");
  const other = createAgent({ store });
  assert.equal((await other.get(id)).text, "Hello.");
  assert.equal((await other.list()).runs[0].id, id);
}

const lacksBuiltin = drivers.find(({ name }) => name === "node:sqlite").skip;

export default {
  "docs/stores.md": {
    async DatabaseSync(code, t) {
      const path = databasePath(t);
      let block = swapped(code, '"runs.db"', JSON.stringify(path));
      if (lacksBuiltin) {
        // As the page tells the users of Node 20.
        const builtin = '{ DatabaseSync } from "node:sqlite"';
        block = swapped(block, builtin, 'DatabaseSync from "better-sqlite3"');
      }
      const { db, store } = await runFragment(block, t);
      await assertKeepsRuns(store);
      assert.ok(existsSync(`${path}-wal`));
      db.close();
    },
    closureStore: async (code, t) => assertKeepsRuns((await runFragment(code, t)).store),
    storeSuite: async (code, t) => assert.match(await runProgram(code, t), /pass [1-9]/),
  },
};
