// npm run simulate [-- --count 1000 --from 1]: runs seeded schedules against the built package.
// --to <n> names the last seed in place of --count, and --keep-going goes on past failures.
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
  const flag = /** @type {const} */ ({ type: "boolean" });
  const options = { count: text, from: text, to: text, seed: text, "keep-going": flag };
  const { values } = parseArgs({ options });
  const { seed, from = "1", to, count } = values;
  if (to && count) throw new Failure("Give --to or --count, not both.");
  const first = seed ? wholeNumber("seed", seed) : wholeNumber("from", from);
  const many = to ? wholeNumber("to", to) - first + 1 : wholeNumber("count", count ?? "1000");
  const total = seed ? 1 : many;
  if (total < 1) throw new Failure("--to must not be less than --from.");
  if (!existsSync(inRoot(WASM_FILE))) throw new Failure("Run `npm run build` first.");
  const { simulate } = await import(pathToFileURL(inRoot("tests/simulation/schedule.js")).href);

  /** @type {Map<string, number>} */
  const counts = new Map();
  let failures = 0;
  for (let done = 0; done < total; done++) {
    if (done > 0 && done % REPORT_EVERY === 0) say(`${done} of ${total}`);
    try {
      await simulate(first + done, { counts, trace: seed && console.log });
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      if (!values["keep-going"]) throw new Failure(message);
      console.error(message);
      failures++;
    }
  }
  for (const what of seed ? [] : [...counts.keys()].sort()) {
    console.log(`${counts.get(what)}`.padStart(9), what);
  }
  if (failures > 0) throw new Failure(`${failures} of ${total} schedules broke a promise.`);
  console.log(`✔ Seeds ${first} to ${first + total - 1} kept every promise.`);
});
