// npm run simulate [-- --count 1000 --from 1]: runs seeded schedules against the built package.
// With --seed <n> it runs that one schedule, and prints each step.
import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { inRoot, WASM_FILE } from "./lib/project.js";
import { Failure, main, say } from "./lib/shell.js";

const REPORT_EVERY = 5000;

/** @param {string} name @param {string} text */
function wholeNumber(name, text) {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new Failure(`--${name} takes a whole number from 1 to 999999999, not "${text}".`);
}

await main(async () => {
  const text = /** @type {const} */ ({ type: "string" });
  const { values } = parseArgs({ options: { count: text, from: text, seed: text } });
  const { seed, from = "1", count = "1000" } = values;
  const first = seed ? wholeNumber("seed", seed) : wholeNumber("from", from);
  const total = seed ? 1 : wholeNumber("count", count);
  if (!existsSync(inRoot(WASM_FILE))) throw new Failure("Run `npm run build` first.");
  const { simulate } = await import(pathToFileURL(inRoot("tests/simulation/schedule.js")).href);

  /** @type {Map<string, number>} */
  const counts = new Map();
  for (let done = 0; done < total; done++) {
    if (done > 0 && done % REPORT_EVERY === 0) say(`${done} of ${total}`);
    try {
      await simulate(first + done, { counts, trace: seed && console.log });
    } catch (error) {
      throw new Failure(/** @type {Error} */ (error).message);
    }
  }
  for (const what of seed ? [] : [...counts.keys()].sort()) {
    console.log(`${counts.get(what)}`.padStart(9), what);
  }
  console.log(`✔ Seeds ${first} to ${first + total - 1} kept every promise.`);
});
