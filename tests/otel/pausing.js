// node pausing.js <database>: pauses the run "r" at time 1,000, and prints its drive's span context.
import { createAgent, tool } from "askance";
import { sqliteStore } from "askance/sqlite";
import { drivers } from "../support/sqlite.js";
import { traced } from "./sdk.js";

const { telemetry, spans } = traced();
await createAgent({
  telemetry,
  store: sqliteStore(drivers.findLast(({ skip }) => !skip).open(process.argv[2])),
  now: () => 1000,
  tools: [tool({ name: "pay", requiresConfirmation: true, execute() {} })],
  model: () => ({ toolCalls: [{ name: "pay" }] }),
}).run("Go.", { id: "r" });
console.log(JSON.stringify(spans("invoke_agent")[0].spanContext()));
