import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { inRoot } from "../../scripts/lib/project.js";
import { writeComparison } from "./declarations.js";
import { releasedFolder, skip } from "./released.js";

function assertCompiles(project) {
  const command = [inRoot("node_modules/typescript/bin/tsc"), "--project", project, "--pretty"];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
}

test("programs that compiled against the release still compile", () => {
  assertCompiles(inRoot("tests/release/programs"));
});

test("each released export still fits today's, and has lost no member", { skip }, () => {
  writeComparison(releasedFolder);
  assertCompiles(releasedFolder);
});
