// The tutorial's files, put into one folder as its reader does, and used as its steps say.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { approve, createAgent } from "askance";
import { connect } from "askance/client";
import { manifest } from "../../../scripts/lib/project.js";
import { launchChromium } from "../../support/browser.js";
import { has, until } from "../../support/engine.js";
import { listen } from "../../support/loopback.js";
import { assertFitsWidth, button, openTab, see, textbox } from "../../support/page.js";
import { onThisNode } from "../../support/sqlite.js";
import { responseStream } from "../../support/strict-responses.js";
import { textOf, tokensOf } from "../markdown.js";
import { fileOf, swapped } from "../run.js";

const PAGE = "docs/tutorial.md";

/** Each file as the tutorial first gives it, under the name in its first line. */
function tutorialFiles() {
  const files = {};
  for (const { text } of tokensOf(PAGE, "code")) {
    const [, name] = /^(?:\/\/|<!--) (\w+\.\w+)/.exec(text) ?? [];
    if (name) files[name] ??= text;
  }
  return files;
}

/** Returns the folder of the app. */
function assemble(t, replaced = {}) {
  const files = { ...tutorialFiles(), ...replaced };
  const folder = dirname(fileOf(t, onThisNode(files["agent.js"]), "agent.js"));
  for (const [name, text] of Object.entries(files)) {
    if (name !== "agent.js") writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** Runs `node server.js`. `printed` collects its lines after the first. */
async function start(t, cwd, variables = {}) {
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined, PORT: "0", ...variables };
  const stdio = ["ignore", "pipe", "inherit"];
  const server = spawn(process.execPath, ["server.js"], { cwd, env, stdio });
  const closed = once(server, "close");
  const stop = () => server.kill("SIGINT") && closed;
  t.after(stop);

  const lines = createInterface({ input: server.stdout });
  const [first] = await Promise.race([once(lines, "line"), closed]);
  const [, url] = /^Listening on (.*)/.exec(first) ?? assert.fail("It ended without serving.");
  const printed = [];
  lines.on("line", (line) => printed.push(line));
  return { url, printed, stop };
}

async function openPage(t, url) {
  const browser = await launchChromium();
  const page = await openTab(t, await browser.newContext(), url);
  t.after(() => browser.close());
  return page;
}

/** Words that the reader is told to expect. */
function promised(words) {
  assert.ok(textOf(PAGE).includes(words), `the tutorial no longer says ${words}`);
  return words;
}

async function askForRefund(page, order) {
  await textbox(page, "Message").fill(promised(`Refund order ${order}`));
  await button(page, "Send").click();
  await see(page, `Refund 250 EUR for order ${order}?`);
}

/** By keyboard, since the form ignores clicks on a card that has just appeared. */
async function answer(page, name) {
  await button(page, name).and(page.locator(":enabled")).press("Enter");
  await button(page, name).waitFor({ state: "detached" });
}

export default {
  [PAGE]: {
    "npm init"(code) {
      execFileSync("sh", ["-n", "-c", code]);
      const imports = Object.values(tutorialFiles())
        .flatMap((text) => [...text.matchAll(/^import .*"(@[\w-]+\/[\w-]+|\w+)["/]/gm)])
        .map(([, name]) => (name === "askance" ? `path/to/askance-${manifest.version}.tgz` : name));
      const [, installed] = /npm install (.*)/.exec(code);
      assert.deepEqual(new Set(installed.split(" ")), new Set(imports));
    },

    async scriptedModel(code, t) {
      const { model } = await import(pathToFileURL(fileOf(t, code)));
      has(await createAgent({ model }).run("Hello."), { text: "Which order should I refund?" });
    },

    async "// agent.js"(code, t) {
      const inMemory = { "agent.js": swapped(code, '"runs.db"', '":memory:"') };
      const { config } = await import(pathToFileURL(join(assemble(t, inMemory), "agent.js")));
      const run = await createAgent(config).run("Refund order 1042");
      has(run.pending[0], { message: promised("Refund 250 EUR for order 1042?") });
    },

    async "// server.js"(_code, t) {
      const { url } = await start(t, assemble(t));
      assert.equal(await (await fetch(`${url}/v1/runs`)).text(), promised('{"runs":[]}'));
    },

    async "<!-- index.html"(_code, t) {
      const page = await openPage(t, (await start(t, assemble(t))).url);
      await page.setViewportSize({ width: 360, height: 800 });
      await askForRefund(page, 1042);
      await assertFitsWidth(page);
    },

    async "// page.js"(_code, t) {
      const folder = assemble(t);
      const first = await start(t, folder);
      const page = await openPage(t, first.url);

      await askForRefund(page, 1042);
      assert.deepEqual(first.printed, []);
      await answer(page, "Approve");
      await see(page, promised("The refund is on its way."));
      await askForRefund(page, 1043);
      await answer(page, "Reject");
      await see(page, promised("I did not refund the order."));

      await askForRefund(page, 1044);
      await first.stop();
      assert.deepEqual(first.printed, [promised("Paid 250 EUR for order 1042.")]);
      await page.locator("#problem:not(:empty)").waitFor();
      const second = await start(t, folder, { PORT: new URL(first.url).port });
      await page.locator("#problem:empty").waitFor({ state: "attached" });

      const tab = await page.context().newPage();
      await tab.goto(second.url);
      await answer(tab, "Approve");
      for (const one of [page, tab]) await see(one, /1044\s+Agent: The refund is on its way/);
      await second.stop();
      assert.deepEqual(second.printed, [promised("Paid 250 EUR for order 1044.")]);
    },

    async openaiResponses(code, t) {
      const replies = [{ calls: [["refund", { order: "1045", amount: 40 }]] }, { text: "Done." }];
      const provider = await listen(t, (response, _request, index) => {
        response.setHeader("content-type", "text/event-stream");
        response.end(responseStream(replies[index], index));
      });
      const model = swapped(code, "apiKey:", `baseUrl: "${provider.url}", apiKey:`);
      const server = await start(t, assemble(t, { "model.js": model }), { OPENAI_API_KEY: "key" });

      const client = connect(server.url);
      const run = await client.run(promised("Refund 40 EUR for order 1045"));
      has(await client.resume(run, approve(run.pending[0])), { text: "Done." });
      await until(() => server.printed.includes("Paid 40 EUR for order 1045."));
      assert.equal(provider.requests[0].headers.authorization, "Bearer key");
    },
  },
};
