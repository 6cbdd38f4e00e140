// The README's first example, with a stand-in for OpenAI on loopback.
import assert from "node:assert/strict";
import { createAgent } from "askance";
import { sqliteStore } from "askance/sqlite";
import { listen } from "../../support/loopback.js";
import { databasePath, drivers, onThisNode } from "../../support/sqlite.js";
import { responseStream } from "../../support/strict-responses.js";
import { runFragment, swapped } from "../run.js";

export default {
  "README.md": {
    async openaiResponses(code, t) {
      const [args, paid] = [{ order: "1042", amount: 250 }, []];
      const replies = [{ calls: [["refund", args]] }, { text: "Refunded." }];
      const { url, requests } = await listen(t, (response, _request, index) => {
        response.setHeader("content-type", "text/event-stream");
        response.end(responseStream(replies[index], index));
      });
      const path = databasePath(t);
      const local = swapped(onThisNode(code), "apiKey:", `baseUrl: "${url}", apiKey:`);
      const { id } = await runFragment(swapped(local, '"runs.db"', JSON.stringify(path)), t, {
        process: { env: { OPENAI_API_KEY: "key" } },
        payBack: (given) => paid.push(given),
      });
      assert.deepEqual(paid, [args]);
      assert.equal(requests[0].headers.authorization, "Bearer key");

      const db = drivers[0].open(path);
      assert.equal((await createAgent({ store: sqliteStore(db) }).get(id)).text, "Refunded.");
      db.close();
    },
  },
};
