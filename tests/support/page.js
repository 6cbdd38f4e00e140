// What the tests of the form and of the chat page both check.
import assert from "node:assert/strict";
import axe from "axe-core";

/** Text that would show if it were ever taken for markup. */
export const hostile = (mark) =>
  `<img src="/leak" onerror="window.hacked=1"><script>window.hacked=1</script>"'&amp;$&{x}${mark}`;

/** Opens a tab, and fails the test on an uncaught error or a breach of the page's CSP. */
export async function openTab(t, context, url) {
  const page = await context.newPage();
  page.setDefaultTimeout(60_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => /Content.Security/i.test(line.text()) && faults.push(line.text()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });

export const textbox = (scope, name) => scope.getByRole("textbox", { name });

export const see = (scope, text) =>
  scope.getByText(text).filter({ visible: true }).first().waitFor();

export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => axe.run({ preload: false }));
  const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  assert.deepEqual(found, []);
}

export async function assertFitsWidth(page) {
  const tooWide = await page
    .locator("*")
    .filter({ visible: true })
    .evaluateAll((all) =>
      all
        .filter((element) => element.getBoundingClientRect().right > innerWidth + 1)
        .map((element) => element.outerHTML.slice(0, 80)),
    );
  assert.deepEqual(tooWide, []);
}

/** Is every control large enough for a finger? A radio or a checkbox counts with its label. */
export async function assertTargets(page) {
  const tooSmall = await page
    .locator("a, button, input, select, summary, textarea")
    .filter({ visible: true })
    .evaluateAll((all) =>
      all
        .filter((control) => {
          const { width, height } = (control.closest("label") ?? control).getBoundingClientRect();
          return Math.min(width, height) < 43.9;
        })
        .map((control) => control.outerHTML.slice(0, 80)),
    );
  assert.deepEqual(tooSmall, []);
}

/** Each theme, at a desktop's width and at a small phone's. */
export const SCREENS = ["light", "dark"].flatMap((colorScheme) =>
  [1280, 360].map((width) => ({ colorScheme, viewport: { width, height: 800 } })),
);
