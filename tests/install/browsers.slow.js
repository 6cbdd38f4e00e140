// The installed tarball in a browser, through webpack and with no bundler.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import webpack from "webpack";
import { assertSiteRuns } from "./pages.js";
import { pack, projectWith } from "./project.js";

const project = await projectWith((await pack()).tarball);
const read = (file) => readFileSync(join(project, file), "utf8");

const DIST = "/node_modules/askance/dist";
const imports = { askance: `${DIST}/web.js`, "askance/form": `${DIST}/form.js` };
const withImportMap = read("index.html").replace(
  "<script",
  `<script type="importmap">${JSON.stringify({ imports })}</script><script`,
);

test("a webpack build, in the page and in a Web Worker", async () => {
  const path = join(project, "dist");
  const stats = await promisify(webpack)({
    mode: "production",
    context: project,
    entry: "./page.js",
    output: { path },
  });
  const { errors, warnings } = stats.toJson();
  assert.deepEqual(errors, []);
  // webpack advises against any file over 244 KiB, before compression.
  assert.deepEqual(
    warnings.filter(({ message }) => !/size limit|performance recommendations/.test(message)),
    [],
  );
  await assertSiteRuns(path, { pages: { "/": '<!doctype html><script src="main.js"></script>' } });
});

test("a plain module script, with an import map", () =>
  assertSiteRuns(project, { pages: { "/": withImportMap }, places: ["inPage"] }));

test("a plain Web Worker, which has no import map and imports by path", () => {
  const byPath = read("cycle.js").replace('"askance"', `"${imports.askance}"`);
  const pages = { "/": withImportMap, "/cycle.js": byPath };
  return assertSiteRuns(project, { pages, places: ["inWorker"] });
});
