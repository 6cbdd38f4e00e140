// node bench/postgres/index.js [--quick]: Askance beside Mastra and LangGraph, each with its own
// Postgres store, on one server with PostgreSQL's default settings.
import { join } from "node:path";
import { build } from "../../scripts/build/index.js";
import { startPostgres } from "../../scripts/lib/postgres-server.js";
import { inRoot } from "../../scripts/lib/project.js";
import { Failure, main, outputOf, say } from "../../scripts/lib/shell.js";
import { npm } from "../../scripts/setup/packages.js";
import { findPostgres, setUpPostgres } from "../../scripts/setup/postgres.js";
import { machine } from "../lib/machine.js";
import { measure } from "./measure.js";
import { markdown } from "./report.js";

const PEERS = "bench/postgres/peers";
const LIBRARIES = [
  { name: "Askance", file: "./askance.js" },
  { name: "LangGraph", file: "./peers/langgraph.js" },
  { name: "LangGraph, `exit`", file: "./peers/langgraph.js", options: { durability: "exit" } },
  { name: "Mastra", file: "./peers/mastra.js" },
];
const FULL = { rounds: 60, saturateMs: 2000 };
/** Enough for the counts, but not for the times. */
const QUICK = { rounds: 3, saturateMs: 200 };

await main(async () => {
  const flags = process.argv.slice(2);
  if (flags.some((flag) => flag !== "--quick")) throw new Failure("The only option is --quick.");
  if (Number.parseInt(process.versions.node, 10) < 22) throw new Failure("Mastra needs Node 22.");
  await build();
  setUpPostgres();
  const quietly = ["--no-audit", "--no-fund", "--silent"];
  npm(["install", "--prefix", inRoot(PEERS), "--no-save", "--ignore-scripts", ...quietly], {
    hint: `Cannot install the peers. Run \`npm ci\` in ${PEERS} to see why.`,
  });

  const server = await startPostgres();
  try {
    say("Measuring");
    const results = await measure(LIBRARIES, server.url(), flags.length > 0 ? QUICK : FULL);
    const version = outputOf(join(String(findPostgres()), "postgres"), ["--version"]);
    console.log(`${markdown(results)}\n\nMedians. ${version}, ${machine()}.`);
  } finally {
    await server.remove();
  }
});
