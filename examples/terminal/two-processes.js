// One process pauses and exits. Another finds the run in SQLite, asks, and finishes it.
//   node examples/terminal/two-processes.js start [file]
//   node examples/terminal/two-processes.js answer [file]
import { createAgent, tool } from "askance";
import { sqliteStore } from "askance/sqlite";
import { scriptedModel } from "askance/testing";
import { z } from "zod";
import { answerAll, decide } from "./person.js";
import { call, repeatResult } from "./script.js";

const [command, file = "runs.db"] = process.argv.slice(2);
if (command !== "start" && command !== "answer") {
  console.error("Usage: two-processes.js start|answer [file]");
  process.exit(2);
}

// Node 20 has no node:sqlite.
const Database = await import("node:sqlite").then(
  ({ DatabaseSync }) => DatabaseSync,
  async () => (await import("better-sqlite3")).default,
);
const db = new Database(file);

const deploy = tool({
  name: "deploy",
  input: z.object({ version: z.string() }),
  requiresConfirmation: true,
  execute: ({ version }) => `Deployed ${version}.`,
});
const agent = createAgent({
  model: scriptedModel([call("deploy", { version: "2.1.0" }), repeatResult]),
  tools: [deploy],
  store: sqliteStore(db),
});

if (command === "start") {
  const run = await agent.run("Deploy the new version.");
  console.log(`Run ${run.id} is ${run.status}. Now run this again with "answer".`);
} else {
  const { runs } = await agent.list({ status: "awaiting_input" });
  if (runs.length === 0) console.log("Nothing is waiting.");
  for (const run of runs) console.log((await answerAll(agent, run, decide)).text);
}
db.close();
