// Blocks for a page, in Chromium.
import assert from "node:assert/strict";
import { bundle } from "../../../scripts/build/js.js";
import { openBrowser } from "../../support/browser.js";
import { button, see, textbox } from "../../support/page.js";
import { fileOf } from "../run.js";

const PAUSED = `
import { createAgent, tool } from "askance";
import { scriptedModel } from "askance/testing";
const agent = createAgent({
  model: scriptedModel([{ toolCalls: [{ name: "deploy" }] }, "Live."]),
  tools: [tool({ name: "deploy", requiresConfirmation: true, execute: () => "Deployed." })],
  authorize: () => window.isAllowed === true,
  onEvent: ({ message }) => message?.content === "Live." && document.body.append("It is live."),
});
const run = await agent.run("Deploy.");
const { id } = run;
`;

const WITH_FORM = `
import "askance/form";
const form = document.body.appendChild(document.createElement("askance-form"));
form.requests = run.pending;
`;

/** Opens a page whose agent waits for an approval, and runs `code` in it. */
async function pageWith(t, code) {
  const { outputFiles } = await bundle({
    entryPoints: [fileOf(t, PAUSED + code, "page.js")],
    external: ["askance"],
    write: false,
  });
  const site = await openBrowser({ pages: { "/snippet.js": outputFiles[0].text } });
  t.after(() => site.close());
  const page = await site.newPage();
  await page.evaluate(() => import("/snippet.js").then(() => {}));
  return page;
}

async function assertShowsErrorThenAnswers(page) {
  await button(page, "Approve").click();
  await see(page, "You are not allowed to answer this");
  await page.evaluate("window.isAllowed = true");
  await button(page, "Approve").click();
  await see(page, "It is live.");
}

export default {
  "docs/browser.md": {
    async "agent.watch"(code, t) {
      const markup = 'document.body.innerHTML = "<askance-form></askance-form>";';
      const page = await pageWith(t, markup + code);
      await assertShowsErrorThenAnswers(page);
      await button(page, "Approve").waitFor({ state: "detached" });
    },
    async "form.drafts"(code, t) {
      const page = await pageWith(
        t,
        `${WITH_FORM}window.connect = (form) => {${code}}; connect(form);`,
      );
      await textbox(page, "Note").fill("half a tho");
      await page.evaluate(() => {
        const [old, fresh] = [document.body.lastChild, document.createElement("askance-form")];
        old.replaceWith(Object.assign(fresh, { requests: old.requests }));
        connect(fresh);
      });
      assert.equal(await textbox(page, "Note").inputValue(), "half a tho");
    },
    async "form.labels"(code, t) {
      const page = await pageWith(t, WITH_FORM + code);
      for (const name of ["Genehmigen", "Ablehnen"]) await button(page, name).waitFor();
    },
    async "const german"(code, t) {
      const refusal = `
import { respond } from "askance";
const input = { type: "object", properties: { city: { type: "string", minLength: 3 } } };
const asker = createAgent({
  model: scriptedModel([{ toolCalls: [{ name: "book" }] }]),
  tools: [tool({ name: "book", input, userInputFields: ["city"], execute() {} })],
});
const asked = await asker.run("Book.");
form.requests = asked.pending;
const error = await asker.resume(asked, respond(asked.pending[0], { city: "A" })).catch((e) => e);
`;
      await see(await pageWith(t, WITH_FORM + refusal + code), "Muss mindestens 3 Zeichen haben");
    },
    async "::part"(content, t) {
      const page = await pageWith(t, WITH_FORM);
      await page.emulateMedia({ colorScheme: "dark", reducedMotion: "reduce" });
      await page.addStyleTag({ content });
      const style = await button(page, "Approve").evaluate((element) => {
        const { backgroundColor, fontWeight, colorScheme } = getComputedStyle(element);
        return [backgroundColor, fontWeight, colorScheme];
      });
      assert.deepEqual(style, ["rgb(0, 128, 128)", "700", "light"]);
    },
  },
};
