// In workerd, a request's timers and promises end with it, so what requests share needs care.
import assert from "node:assert/strict";
import { get } from "node:http";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startWorker } from "../support/workerd.js";

const PATIENCE = { timeout: 30_000 };

let worker;
before(async () => {
  worker = await startWorker("tests/cost/cost.worker.js");
});
after(() => worker?.dispose());

const ask = async (path) => (await worker.dispatchFetch(`http://localhost/${path}`)).json();

async function watch(id) {
  const url = new URL(`watch?id=${id}`, await worker.ready);
  const response = await new Promise((resolve) => get(url, { agent: false }, resolve));
  const lines = createInterface(response)
    .on("error", () => {})
    [Symbol.asyncIterator]();
  return {
    leave: () => response.destroy(),
    async sees(text) {
      for (let line; line?.value !== text; assert.ok(!line.done)) line = await lines.next();
    },
  };
}

test("a watcher goes on when the client of the first has gone", PATIENCE, async () => {
  await ask("run?id=shared&text=One");
  const watchers = [];
  for (let count = 0; count < 10; count++) watchers.push(await watch("shared"));
  await Promise.all(watchers.map((watcher) => watcher.sees("One")));

  for (const text of ["Two", "Three", "Four"]) {
    watchers.shift().leave();
    await ask(`send?id=shared&text=${text}`);
    await Promise.all(watchers.map((watcher) => watcher.sees(text)));
  }
  for (const watcher of watchers) watcher.leave();
});

test("a trap fails the calls of other requests too, and the next one works", PATIENCE, async () => {
  await ask("run?id=trapped&text=One");
  const watcher = await watch("trapped");
  const inFlight = ask("run?text=Hang.");
  while ((await ask("counts")).hanging === 0) await sleep(5);

  assert.equal(await ask("trap"), "AskanceError: engine_failed");
  assert.equal(await inFlight, "AskanceError: engine_failed");
  assert.equal(await ask("send?id=trapped&text=Two"), "Two");
  await watcher.sees("Two");
  watcher.leave();
});
