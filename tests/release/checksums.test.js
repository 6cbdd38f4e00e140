import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { filesIn } from "../../scripts/lib/project.js";
import { pathOf, SUMS } from "./pins.js";

const sumOf = (file) =>
  createHash("sha256")
    .update(readFileSync(pathOf(file)))
    .digest("hex");

test("no file that a release wrote has been edited", () => {
  const edited = SUMS.filter(([sum, file]) => sumOf(file) !== sum).map(([, file]) => file);
  assert.deepEqual(edited, []);
});

test("every fixture of the released format and API has a checksum", () => {
  const listed = SUMS.map(([, file]) => `tests/fixtures/${file}`);
  const released = filesIn("tests/fixtures").filter((file) => /\/release\/|-1[./]/.test(file));
  assert.deepEqual(
    released.filter((file) => !listed.includes(file)),
    [],
  );
});
