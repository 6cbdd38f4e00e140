// npm run bench:edge [-- <runs>]: the HTTP API in workerd, on loopback.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { approve } from "askance/client";
import { startWorker } from "../../tests/support/workerd.js";
import { median } from "../lib/figures.js";
import { machine } from "../lib/machine.js";

const RUNS = Number(process.argv[2] ?? 1000);
const AT_ONCE = 50;
const COPIES = 3;
const LONG_RUNS = 50;
const WARM_UP = 25;

const PLACES = {
  "Durable Objects": { durableObjects: { RUNS: { className: "RunObject", useSQLite: true } } },
  D1: { d1Databases: ["DB"] },
  Memory: {},
};

/** With the call that pauses it, 100 messages of 500 characters. */
const HISTORY = Array.from({ length: 99 }, (_, index) => ({
  role: index % 2 ? "assistant" : "user",
  content: `Message ${index}. `.padEnd(500, "So it goes. "),
}));

/** @typedef {import("askance").Run} Run */

/** Nothing is retried: any status but 200 ends the benchmark. @param {string} url @param {object} [body] */
async function ask(url, body) {
  // A connection each: workerd closes an idle one after 5 s, even as a request sets out on it.
  const sent = request(url, { method: body ? "POST" : "GET", agent: false });
  const [response] = await once(sent.end(JSON.stringify(body)), "response");
  const text = await textOf(response);
  assert.equal(response.statusCode, 200, text);
  return JSON.parse(text);
}

/** @param {string} url @param {Run} run @returns {Promise<Run>} */
const resume = (url, { id, pending }) =>
  ask(`${url}/v1/runs/${id}/resume`, { answers: pending.map((request) => approve(request)) });

/** @param {string} url */
async function throughput(url) {
  let begun = 0;
  async function lane() {
    while (begun++ < RUNS) {
      const run = await ask(`${url}/v1/runs`, { input: "Refund order 7." });
      const replies = await Promise.all(Array.from({ length: COPIES }, () => resume(url, run)));
      assert.ok(replies.some(({ text }) => text === "Refunded."));
    }
  }
  const [start, cpuAtStart] = [performance.now(), cpuMs()];
  await Promise.all(Array.from({ length: AT_ONCE }, lane));
  const [seconds, cpu] = [(performance.now() - start) / 1000, cpuMs() - cpuAtStart];

  const executions = await ask(`${url}/executions`);
  let completed = 0;
  for (let cursor = ""; cursor !== undefined; ) {
    const page = await ask(`${url}/v1/runs?status=completed&limit=200&cursor=${cursor}`);
    [completed, cursor] = [completed + page.runs.length, page.cursor];
  }
  assert.deepEqual([executions.length, new Set(executions).size, completed], [RUNS, RUNS, RUNS]);
  return {
    executions: executions.length,
    "runs/s": +(RUNS / seconds).toFixed(1),
    "CPU ms a run": +(cpu / RUNS).toFixed(1),
  };
}

/** The process id of the workerd that is running now. */
let pid = "";

/** Milliseconds that workerd has been on a processor. Linux alone tells. */
function cpuMs() {
  if (!pid) return Number.NaN;
  const nanoseconds = readdirSync(`/proc/${pid}/task`).map((thread) =>
    Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8"), 10),
  );
  return nanoseconds.reduce((sum, time) => sum + time) / 1e6;
}

/** The median CPU time of some work. @template T @param {T[]} items @param {(item: T) => Promise<unknown>} work */
async function medianCpuMs(items, work) {
  const times = [];
  for (const item of items) {
    const before = cpuMs();
    await work(item);
    times.push(cpuMs() - before);
  }
  return +median(times).toFixed(1);
}

/** @param {string} url */
async function pauseLongRuns(url) {
  /** @type {Run[]} */
  const runs = [];
  while (runs.length < 1 + WARM_UP + LONG_RUNS) {
    runs.push(await ask(`${url}/v1/runs`, { input: HISTORY }));
  }
  return runs;
}

/** @param {string} url @param {Run[]} runs */
async function resumeCost(url, runs) {
  /** @param {Run} run */
  const finish = async (run) => assert.equal((await resume(url, run)).messages.length, 102);
  const first = await medianCpuMs(runs.splice(0, 1), finish);
  await medianCpuMs(runs.splice(0, WARM_UP), finish);
  return {
    "first resume, CPU ms": first,
    "later resumes, CPU ms": await medianCpuMs(runs, finish),
    "empty request, CPU ms": await medianCpuMs(runs, () => ask(`${url}/executions`)),
  };
}

for (const [name, place] of Object.entries(PLACES)) {
  const folder = mkdtempSync(join(tmpdir(), "askance-bench-"));
  /** @template T @param {(url: string) => Promise<T>} work */
  async function inNewRuntime(work) {
    const worker = await startWorker("bench/edge/worker.js", {
      ...place,
      defaultPersistRoot: folder,
    });
    if (process.platform === "linux") {
      pid = execFileSync("pgrep", ["-nP", `${process.pid}`, "workerd"])
        .toString()
        .trim();
    }
    return work((await worker.ready).origin).finally(() => worker.dispose());
  }
  try {
    console.log(name, await inNewRuntime(throughput));
    // Runs that can outlive a runtime are resumed in another, so that nothing of them is cached.
    const paused = name === "Memory" ? undefined : await inNewRuntime(pauseLongRuns);
    const cost = inNewRuntime(async (url) => resumeCost(url, paused ?? (await pauseLongRuns(url))));
    console.log(name, await cost);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
console.log(machine());
