// Runs every code block of the docs. A page's cases are keyed by words that only one block has.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { filesIn, inRoot } from "../../scripts/lib/project.js";
import { PAGES, tokensOf } from "./markdown.js";

const CASES = {};
for (const file of filesIn("tests/docs/cases", ".js")) {
  const { default: pages } = await import(pathToFileURL(inRoot(file)));
  for (const [page, cases] of Object.entries(pages)) CASES[page] = { ...CASES[page], ...cases };
}

for (const page of new Set([...PAGES, ...Object.keys(CASES)])) {
  // A block marked `text` is a drawing.
  const blocks = tokensOf(page, "code").filter(({ lang }) => lang !== "text");
  const cases = Object.entries(CASES[page] ?? {});

  describe(page, () => {
    for (const { lang, text } of blocks) {
      const found = cases.find(([words]) => text.includes(words));
      test(found?.[0] ?? text.split("\n")[0], { timeout: 300_000 }, async (t) => {
        if (lang === "json" && !found) return void JSON.parse(text);
        assert.ok(found, "Nothing runs this block. Give it a case in tests/docs/cases.");
        await found[1](text, t);
      });
    }

    test("each case has one block, of its own", () => {
      for (const [words] of cases) {
        const own = blocks.filter(({ text }) => text.includes(words));
        assert.equal(own.length, 1, `"${words}" is in ${own.length} blocks`);
        assert.equal(cases.filter(([other]) => own[0].text.includes(other)).length, 1, words);
      }
    });
  });
}
