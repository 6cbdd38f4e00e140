// The docs, as their readers' Markdown parser sees them.
import { readFileSync } from "node:fs";
import { marked } from "marked";
import { filesIn, inRoot } from "../../scripts/lib/project.js";

export const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  "examples/README.md",
  ...filesIn("docs", ".md"),
];

export const textOf = (page) => readFileSync(inRoot(page), "utf8");

/** The page's tokens of one type, such as "code" or "link", at any depth. */
export function tokensOf(page, type) {
  const found = [];
  marked.walkTokens(marked.lexer(textOf(page)), (token) => {
    if (token.type === type) found.push(token);
  });
  return found;
}
