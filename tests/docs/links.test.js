import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path/posix";
import { test } from "node:test";
import { inRoot, root } from "../../scripts/lib/project.js";
import { PAGES, tokensOf } from "./markdown.js";

/** As GitHub makes them. */
const anchorsOf = (page) =>
  tokensOf(page, "heading").map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

function linksOf(page) {
  const hrefs = [...tokensOf(page, "link"), ...tokensOf(page, "image")].map(({ href }) => href);
  return hrefs
    .filter((href) => !/^[a-z]+:/.test(href))
    .map((href) => {
      const [path, anchor] = href.split("#");
      return { href, anchor, target: path ? join(dirname(page), decodeURI(path)) : page };
    });
}

const resolves = ({ target, anchor }) =>
  existsSync(inRoot(target)) && (anchor === undefined || anchorsOf(target).includes(anchor));

for (const page of PAGES) {
  test(`every relative link in ${page} resolves`, () => {
    const broken = linksOf(page).filter((link) => !resolves(link));
    assert.deepEqual(
      broken.map(({ href }) => href),
      [],
    );
  });

  test(`every repository path that ${page} names exists`, () => {
    const missing = tokensOf(page, "codespan")
      .map(({ text }) => text)
      .filter((span) => /^(bench|docs|examples|scripts|src|tests|www)\/[\w./-]*$/.test(span))
      .filter((path) => !existsSync(inRoot(path)));
    assert.deepEqual(missing, []);
  });
}

const PACKED = JSON.parse(
  execFileSync("npm", ["pack", "--dry-run", "--json", "--ignore-scripts"], {
    cwd: root,
    encoding: "utf8",
  }),
)[0].files.map(({ path }) => path);

/** A link may lead to a folder. */
const isPacked = ({ target }) =>
  PACKED.some((file) => file === target || file.startsWith(join(target, "/")));

for (const page of PACKED.filter((file) => file.endsWith(".md"))) {
  test(`every relative link in ${page} leads to a file of the npm package`, () => {
    const outside = linksOf(page).filter((link) => !isPacked(link));
    assert.deepEqual(
      outside.map(({ href }) => href),
      [],
    );
  });
}

test("the README links every page, and the npm package holds them", () => {
  // That one is for people who have a checkout.
  const manual = PAGES.filter((page) => page !== "CONTRIBUTING.md");
  const linked = ["README.md", ...linksOf("README.md").map(({ target }) => target)];
  assert.deepEqual(
    manual.filter((page) => !linked.includes(page) || !PACKED.includes(page)),
    [],
  );
});
