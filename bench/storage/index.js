// npm run bench:storage [-- <runs>]: what a step, a load and a search cost on disk.
import { mkdtempSync, rmSync } from "node:fs";
import { build } from "../../scripts/build/index.js";
import { inRoot } from "../../scripts/lib/project.js";
import { Failure, main, say } from "../../scripts/lib/shell.js";
import { setUpSqlite } from "../../scripts/setup/sqlite.js";
import { rounded, table, whole } from "../lib/figures.js";
import { machine } from "../lib/machine.js";
import { FEW_RUNS } from "./timing.js";

/** @param {Record<string, import("./measure.js").Costs>} costs @param {number[]} sizes */
function markdown(costs, sizes) {
  const histories = Object.entries(costs).flatMap(([store, { histories }]) =>
    histories.map(({ messages, stepMs, stepBytes, loadMs }) => [
      store,
      whole(messages),
      rounded(stepMs),
      whole(stepBytes),
      rounded(loadMs),
    ]),
  );
  const searches = Object.entries(costs).flatMap(([store, { searches }]) =>
    searches.map(({ what, fewMs, manyMs }) => [
      store,
      what,
      ...[fewMs, manyMs, manyMs / fewMs].map(rounded),
    ]),
  );
  const among = sizes.map((count) => `Among ${whole(count)} runs, ms`);
  return [
    table(["Store", "Messages", "A step, ms", "A step, bytes", "Loading the run, ms"], histories),
    table(["Store", "Call", ...among, "Ratio"], searches),
    "Bytes are means: the growth of SQLite's write-ahead log, and the values put into IndexedDB.",
    `Times are medians. ${machine()}.`,
  ].join("\n\n");
}

await main(async () => {
  const runs = Number(process.argv[2] ?? 100_000);
  if (!Number.isSafeInteger(runs) || runs <= FEW_RUNS)
    throw new Failure(`The only argument is the number of runs, above ${FEW_RUNS}.`);
  await build();
  setUpSqlite();
  // These import what the lines above have set up.
  const { measureSqlite } = await import("./sqlite.js");
  const { measureIndexedDb } = await import("./indexed-db.js");

  // Not in the system's temporary folder, which may be in memory.
  const folder = mkdtempSync(inRoot("build/bench-"));
  try {
    say("Measuring SQLite");
    const SQLite = await measureSqlite(folder, runs);
    say("Measuring IndexedDB, which takes minutes to fill");
    const IndexedDB = await measureIndexedDb(folder, runs);
    console.log(markdown({ SQLite, IndexedDB }, [FEW_RUNS, runs]));
  } finally {
    rmSync(folder, { recursive: true });
  }
});
