import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { test } from "node:test";
import { filesIn, inRoot } from "../../scripts/lib/project.js";

const matchesIn = (file, pattern) =>
  Array.from(readFileSync(inRoot(file), "utf8").matchAll(pattern), ([, found]) => found);

test("src/js has no import circle, even of types", () => {
  const importsOf = (file) =>
    matchesIn(file, /(?:from |import ?\(?)"(\.[^"]*)\.js"/g).map((path) =>
      posix.join(posix.dirname(file), `${path}.ts`),
    );
  const imports = new Map(filesIn("src/js", ".ts").map((file) => [file, importsOf(file)]));
  assert.ok(imports.get("src/js/index.ts").includes("src/js/agent/index.ts"));

  const [circles, visited] = [[], new Set()];
  function visit(file, path) {
    if (path.includes(file)) circles.push([...path.slice(path.indexOf(file)), file].join(" > "));
    if (visited.has(file)) return;
    visited.add(file);
    for (const next of imports.get(file) ?? []) visit(next, [...path, file]);
  }
  for (const file of imports.keys()) visit(file, []);
  assert.deepEqual(circles, []);
});

test("src/json uses nothing of the crate above it", () => {
  const files = filesIn("src/json", ".rs");
  assert.ok(files.includes("src/json/mod.rs"));
  for (const file of files) {
    const above = file.endsWith("/mod.rs") ? "super::" : "super::super::";
    assert.deepEqual(
      matchesIn(file, new RegExp(`((?:crate::(?!json::)|${above}).*)`, "g")),
      [],
      file,
    );
  }
});
