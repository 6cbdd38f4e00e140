import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { after, test } from "node:test";
import { inRoot } from "../../scripts/lib/project.js";
import { launchChromium } from "../support/browser.js";
import { button, openTab, see, textbox } from "../support/page.js";

const browser = await launchChromium();
after(() => browser.close());

test("the React example pauses, survives a reload, and follows another tab", async (t) => {
  const stdio = ["ignore", "pipe", "inherit"];
  const server = spawn(process.execPath, [inRoot("examples/react/serve.js")], { stdio });
  const exited = once(server, "exit");
  t.after(() => server.kill() && exited);
  const [printed] = await Promise.race([once(server.stdout, "data"), exited]);
  const url = `${printed}`.trim();

  const context = await browser.newContext();
  const warnings = [];
  context.on(
    "console",
    (line) =>
      /react|snapshot/i.test(line.text()) && line.type() === "error" && warnings.push(line.text()),
  );
  const tabs = [await openTab(t, context, url), await openTab(t, context, url)];

  await button(tabs[0], "Deploy").click();
  await button(tabs[0], "Approve").waitFor();
  await tabs[0].reload();
  await textbox(tabs[1], "Note").fill("Ship it");
  await button(tabs[1], "Approve").click();
  for (const tab of tabs) {
    await see(tab, "Deployed.");
    await see(tab, "Ship it");
  }
  assert.deepEqual(warnings, []);
});
