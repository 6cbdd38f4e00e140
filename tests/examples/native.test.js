// examples/native.rs, with a process for each step.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { buildExample } from "../support/cargo.js";

const program = buildExample("native");

async function paused(t) {
  const folder = mkdtempSync(join(tmpdir(), "askance-native-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const run = async (...args) => (await promisify(execFile)(program, [folder, ...args])).stdout;
  assert.equal(await run(), 'Allow pay to run? {"amount":5}\n');
  return run;
}

test("a second process approves, and a third finds the work done", async (t) => {
  const run = await paused(t);
  assert.equal(await run("approve"), 'Paying 5.\nThe model was told: {"paid":5}\n');
  assert.equal(await run("approve"), 'The model was told: {"paid":5}\n');
});

test("a second process rejects", async (t) => {
  const run = await paused(t);
  assert.equal(await run("reject"), "The model was told: Not run: the user rejected this call.\n");
});

test("eight processes approve at once, and the tool runs once", async (t) => {
  const run = await paused(t);
  const printed = await Promise.all(Array.from({ length: 8 }, () => run("approve")));
  assert.equal(printed.join("").split("Paying").length - 1, 1);
});
