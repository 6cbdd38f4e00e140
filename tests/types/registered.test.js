import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { inRoot } from "../../scripts/lib/project.js";

test("context is typed once, for all that is given it", () => {
  const project = inRoot("tests/types/registered");
  const command = [inRoot("node_modules/typescript/bin/tsc"), "--project", project];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
});
