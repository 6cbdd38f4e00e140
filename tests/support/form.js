// <askance-form> in Chromium under a strict CSP, answering a real agent that runs in Node.
import { after, before } from "node:test";
import { askUser, askUserQuestion, createAgent, getUserInput } from "askance";
import { openBrowser } from "./browser.js";
import { button, openTab } from "./page.js";
import { as } from "./teams.js";

const PAGE = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Form</title>
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; script-src 'self'; require-trusted-types-for 'script'">
<main><h1>Form</h1><askance-form></askance-form></main>
<script type="module" src="/page.js"></script>`;

const SCRIPT = `import "/dist/form.js";
window.form = document.querySelector("askance-form");
window.show = (json) => Object.assign(form, JSON.parse(json));
document.addEventListener("answer", ({ detail }) => {
  window.answering = submit(JSON.stringify(detail)).then(show);
});`;

/** A model that makes these calls, given as `[name, arguments]`, and then stops. */
export const modelCalling =
  (calls) =>
  ({ messages }) =>
    messages.length > 1
      ? { text: "Done." }
      : { toolCalls: calls.map(([name, args = {}]) => ({ name, arguments: args })) };

/** Starts a browser for this file's tests. Returns a function that shows a paused run in it. */
export function useForm() {
  let site;
  before(async () => {
    site = await openBrowser({ pages: { "/": PAGE, "/page.js": SCRIPT } });
  });
  after(() => site.close());

  return async function pause(t, calls, { tools = [], config, screen, actor } = {}) {
    const asking = [askUser(), askUserQuestion(), getUserInput()].filter(
      ({ name }) => !tools.some((own) => own.name === name),
    );
    const model = modelCalling(calls);
    const agent = createAgent({ model, tools: [...tools, ...asking], ...config });
    let run = await agent.run("Go.", { actor });
    let signature = { answeredBy: "reviewer" };
    const sent = [];
    const state = () => JSON.stringify({ requests: [...run.settled, ...run.pending] });

    const context = await site.browser.newContext({
      locale: "en-GB",
      timezoneId: "UTC",
      ...screen,
    });
    await context.exposeFunction("submit", async (json) => {
      sent.push(...JSON.parse(json));
      try {
        const signed = JSON.parse(json).map((answer) => ({ ...answer, ...signature }));
        run = await agent.resume(run.id, signed);
        return state();
      } catch ({ message, issues }) {
        return JSON.stringify({ error: { message, issues } });
      }
    });
    const page = await openTab(t, context, site.url);
    const settle = () => page.evaluate(() => window.answering?.then(() => {}));
    const refresh = async () => {
      run = await agent.get(run.id);
      await page.evaluate((json) => void show(json), state());
    };
    await refresh();

    return {
      page,
      agent,
      /** Every answer that the form has fired. */
      sent,
      run: () => run,
      /** Sets `requests` again, to the run as it is stored now. */
      refresh,
      /** Tells the form who is looking, and signs the answers as them. */
      lookAs(actor) {
        signature = as(actor);
        return page.evaluate((json) => void show(json), JSON.stringify({ actor }));
      },
      /** Waits until the last answer has been dealt with. */
      settle,
      card: (name) => page.locator("[part~=card]").and(page.getByRole("group", { name })),
      errors: () => page.locator("[part~=error] span").allTextContents(),
      async click(name, scope = page) {
        await button(scope, name).click();
        await settle();
      },
    };
  };
}

/** What a screen reader says about a control, after its name. */
export const descriptionOf = (control) =>
  control.evaluate((element) =>
    element.ariaDescribedByElements
      .map(({ textContent }) => textContent)
      .join(" ")
      .trim(),
  );

export const isFocused = (locator) => locator.evaluate((element) => element.matches(":focus"));
