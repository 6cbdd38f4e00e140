// node tests/release/write-pins.js: at a release, writes each pin that is missing, from the build.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { approve } from "askance/client";
import { listCrateApi } from "../../scripts/checks/crate-api.js";
import { filesIn, inRoot } from "../../scripts/lib/project.js";
import { CASES, WRITTEN_AT } from "../format/cases.js";
import { openBrowser } from "../support/browser.js";
import { DIGESTS } from "./digests.js";
import { openObjects } from "./objects.js";
import { stage } from "./stage.js";

async function digests() {
  const found = {};
  for (const [name, take] of Object.entries(DIGESTS)) found[name] = await take();
  return found;
}

async function indexedDb() {
  const chromium = await openBrowser();
  const page = await chromium.newPage();
  const write = async (ids) => {
    const store = (await import("askance")).indexedDbStore();
    for (const id of ids) await (await import("/tests/release/stage.js")).stage(id, store);
    return (await import("/tests/release/indexed-db.js")).dump("askance");
  };
  return page.evaluate(write, [...Object.keys(CASES), "deleted"]).finally(chromium.close);
}

async function durableObjects() {
  const { client, raw, close } = await openObjects(WRITTEN_AT);
  const [ids, objects] = [{}, {}];
  const tasks = { asking: "ask_user", overdue: "hurry" };
  for (const key of ["gated", "asking", "overdue", "completed", "deleted"]) {
    const run = await client.run(tasks[key] ?? "refund", { idempotencyKey: key });
    if (key === "completed") await client.resume(run, approve(run.pending[0]));
    if (key === "deleted") await client.delete(run);
    ids[key] = run.id;
  }
  for (const id of ["", ...Object.values(ids)]) {
    const name = JSON.stringify(["ann", id]);
    objects[name] = await raw(name);
  }
  await close();
  return { ids, objects };
}

const format = JSON.parse((await stage("confirmation")).snapshot).askance;
const asJson = (make) => async () => `${JSON.stringify(await make(), null, 1)}\n`;
const PINS = {
  "release/crate-api.txt": () => `${listCrateApi().join("\n")}\n`,
  "release/openapi.json": () => readFileSync(inRoot("openapi.json")),
  "release/digests.json": asJson(digests),
  [`stores/indexed-db-${format}.json`]: asJson(indexedDb),
  [`stores/durable-objects-${format}.json`]: asJson(durableObjects),
};

const FOLDER = "tests/fixtures";
for (const [file, make] of Object.entries(PINS)) {
  const path = inRoot(FOLDER, file);
  mkdirSync(dirname(path), { recursive: true });
  if (!existsSync(path)) writeFileSync(path, await make());
}

const sums = filesIn(FOLDER)
  .filter((file) => !file.endsWith("SHA256SUMS"))
  .map((file) => {
    const sum = createHash("sha256")
      .update(readFileSync(inRoot(file)))
      .digest("hex");
    return `${sum}  ${file.slice(FOLDER.length + 1)}\n`;
  });
writeFileSync(inRoot(FOLDER, "SHA256SUMS"), sums.join(""));
