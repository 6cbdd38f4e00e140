// node bench/edge/index.js [runs]: the HTTP API in workerd, on loopback. Build first.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { approve } from "askance/client";
import { startWorker } from "../../tests/support/workerd.js";

const RUNS = Number(process.argv[2] ?? 1000);
const AT_ONCE = 50;
const COPIES = 3;
const LONG_RUNS = 100;
const WARM_UP = 40;

const PLACES = {
  "Durable Objects": { durableObjects: { RUNS: { className: "RunObject", useSQLite: true } } },
  D1: { d1Databases: ["DB"] },
};

/** With the call that pauses it, 100 messages of 500 characters. */
const HISTORY = Array.from({ length: 99 }, (_, index) => ({
  role: index % 2 ? "assistant" : "user",
  content: `Message ${index}. `.padEnd(500, "So it goes. "),
}));

/** @typedef {import("askance").Run} Run */

/** Nothing is retried: any status but 200 ends the benchmark. @param {string} url @param {object} [body] */
async function ask(url, body) {
  const response = await fetch(url, body && { method: "POST", body: JSON.stringify(body) });
  const text = await response.text();
  assert.equal(response.status, 200, text);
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
  const start = performance.now();
  await Promise.all(Array.from({ length: AT_ONCE }, lane));
  const seconds = (performance.now() - start) / 1000;

  const executions = await ask(`${url}/executions`);
  let completed = 0;
  for (let cursor = ""; cursor !== undefined; ) {
    const page = await ask(`${url}/v1/runs?status=completed&limit=200&cursor=${cursor}`);
    [completed, cursor] = [completed + page.runs.length, page.cursor];
  }
  assert.deepEqual([executions.length, new Set(executions).size, completed], [RUNS, RUNS, RUNS]);
  return { executions: executions.length, "runs/s": +(RUNS / seconds).toFixed(1) };
}

/** Milliseconds that workerd, our only lasting child, has been on a processor. Linux alone tells. */
function cpuMs() {
  if (process.platform !== "linux") return Number.NaN;
  const pid = execFileSync("pgrep", ["-n", "-P", String(process.pid), "workerd"])
    .toString()
    .trim();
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
  return +Number(times.sort((a, b) => a - b)[times.length >> 1]).toFixed(1);
}

/** @param {(work: (url: string) => Promise<object>) => Promise<object>} inNewRuntime */
async function resumeCost(inNewRuntime) {
  /** @type {Run[]} */
  const runs = [];
  await inNewRuntime(async (url) => {
    while (runs.length < 1 + WARM_UP + LONG_RUNS) {
      runs.push(await ask(`${url}/v1/runs`, { input: HISTORY }));
    }
    return {};
  });
  return inNewRuntime(async (url) => {
    /** @param {Run} run */
    const finish = async (run) => assert.equal((await resume(url, run)).messages.length, 102);
    const first = await medianCpuMs(runs.splice(0, 1), finish);
    await medianCpuMs(runs.splice(0, WARM_UP), finish);
    return {
      "first resume, CPU ms": first,
      "later resumes, CPU ms": await medianCpuMs(runs, finish),
      "empty request, CPU ms": await medianCpuMs(runs, () => ask(`${url}/executions`)),
    };
  });
}

/** @type {Record<string, object>} */
const results = {};
const loadBefore = loadavg()[0];
for (const [name, place] of Object.entries(PLACES)) {
  const folder = mkdtempSync(join(tmpdir(), "askance-bench-"));
  /** @param {(url: string) => Promise<object>} work */
  async function inNewRuntime(work) {
    const worker = await startWorker("bench/edge/worker.js", {
      ...place,
      defaultPersistRoot: folder,
    });
    return work((await worker.ready).origin).finally(() => worker.dispose());
  }
  try {
    results[name] = { ...(await inNewRuntime(throughput)), ...(await resumeCost(inNewRuntime)) };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
console.table(results);
console.log(`${cpus().length} × ${cpus()[0]?.model}; load average at the start ${loadBefore}`);
