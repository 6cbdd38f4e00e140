// Bundles each subject, then times it in a process of its own, one job at a time.
import { say } from "../../scripts/lib/shell.js";
import { aiSdkDownload, askanceDownload, bundleAskance, bundlePeer } from "./bundle.js";
import { coldStart, Host } from "./host.js";
import { machine } from "./machine.js";
import { interleave } from "./sample.js";

/** @import { Weight } from "./bundle.js" */
/** @import { Summaries } from "./sample.js" */
/** @typedef {Awaited<ReturnType<typeof compare>>} Results */

const COLD = { rounds: 9, budgetMs: Infinity };
const CYCLES = [
  { messages: 0, warmup: 100, rounds: 101 },
  { messages: 100, warmup: 10, rounds: 41 },
  { messages: 1000, warmup: 3, rounds: 15 },
];
const KEPT = { warmup: 100, rounds: 101 };
/** Those whose adapters have `serve`. */
const SERVERS = ["askance", "release", "ai-sdk"];
const LOOPS = [
  { steps: 10, warmup: 10, rounds: 21 },
  { steps: 100, warmup: 1, rounds: 7 },
  { steps: 1000, warmup: 0, rounds: 3 },
];

/** @param {string[]} names @param {string} folder */
async function downloads(names, folder) {
  /** @type {Record<string, Weight>} */
  const weights = {};
  if (names.includes("askance")) weights.askance = askanceDownload();
  if (names.includes("ai-sdk")) {
    weights["ai-sdk"] = await aiSdkDownload(folder, { providers: false });
    weights["ai-sdk, openai-compatible and anthropic"] = await aiSdkDownload(folder, {
      providers: true,
    });
  }
  return weights;
}

/** @param {{ name: string, file: string }[]} bundled */
async function warmTimes(bundled) {
  const subjects = bundled.map(({ name, file }) => ({ name, host: new Host(file) }));
  const floor = { name: "floor", host: new Host() };
  /** @type {Record<"cycle" | "loop", Record<number, Summaries>>} */
  const times = { cycle: {}, loop: {} };
  try {
    for (const { messages, ...plan } of CYCLES) {
      say(`Pausing and resuming with ${messages} messages`);
      times.cycle[messages] = await interleave([...subjects, floor], plan, ({ host }) =>
        host.call(host === floor.host ? "floor" : "cycle", messages),
      );
    }
    for (const { steps, ...plan } of LOOPS) {
      say(`Running ${steps} steps`);
      times.loop[steps] = await interleave(subjects, plan, ({ host }) => host.call("loop", steps));
    }
    say("Pausing and resuming on one agent");
    const servers = subjects.filter(({ name }) => SERVERS.includes(name));
    return { ...times, kept: await interleave(servers, KEPT, ({ host }) => host.call("kept", 0)) };
  } finally {
    for (const { host } of [...subjects, floor]) host.close();
  }
}

/**
 * @param {string[]} names
 * @param {string} folder Where the bundles go.
 * @param {string} [release] The folder of an earlier askance package, to measure beside this one.
 */
export async function compare(names, folder, release) {
  say(`Bundling ${names.join(", ")}`);
  const bundled = [];
  for (const name of names) {
    const made = name === "askance" ? bundleAskance(folder) : bundlePeer(folder, name);
    bundled.push({ name, ...(await made) });
  }
  if (release) bundled.push({ name: "release", ...(await bundleAskance(folder, release)) });
  const download = await downloads(names, folder);
  say("Starting cold");
  return {
    bundle: Object.fromEntries(bundled.map(({ name, bundle }) => [name, bundle])),
    download,
    cold: await interleave(bundled, COLD, ({ file }) => coldStart(file)),
    ...(await warmTimes(bundled)),
    machine: machine(),
  };
}
