import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path/posix";
import { test } from "node:test";
import { inRoot } from "../../scripts/lib/project.js";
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
      return { href, anchor, target: path ? join(dirname(page), path) : page };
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
}

test("the README links every page", () => {
  const linked = ["README.md", ...linksOf("README.md").map(({ target }) => target)];
  assert.deepEqual(
    PAGES.filter((page) => !linked.includes(page)),
    [],
  );
});
