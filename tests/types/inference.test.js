import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { inRoot } from "../../scripts/lib/project.js";

test("args and run.output are inferred from Zod, and misuse is a type error", () => {
  const command = [inRoot("node_modules/typescript/bin/tsc"), "--project", inRoot("tests/types")];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
});
