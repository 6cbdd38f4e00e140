// examples/next with the installed tarball, built by each of Next's bundlers. A build is slow, so
// the probes of the server, the edge runtime and the client are added to that same app.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { approve, connect } from "askance/client";
import { inRoot } from "../../scripts/lib/project.js";
import { launchChromium } from "../support/browser.js";
import { listen, saying } from "../support/loopback.js";
import { CYCLE, npm, output, pack, temporaryFolder } from "./project.js";
import { getNode } from "./runtimes.js";

const NEXT = "node_modules/next/dist/bin/next";
const PROBED = { cycle: CYCLE, reply: "Hello." };
Object.assign(process.env, {
  NEXT_TELEMETRY_DISABLED: "1",
  CRON_SECRET: "for-the-test",
  MODEL: "",
});

const node = getNode(24);
const skip = !node && "Cannot get Node 24: it is not on PATH, and micromamba did not install it.";
const project = temporaryFolder();
if (node) {
  const filter = (path) => !/^(node_modules|\.next|\.env.*|runs\.db.*)$/.test(basename(path));
  cpSync(inRoot("examples/next"), project, { recursive: true, filter });
  cpSync(inRoot("tests/install/next-probes"), project, { recursive: true });
  cpSync(inRoot("tests/install/app/cycle.js"), join(project, "cycle.js"));
  await npm(project, "install", `askance@file:${(await pack()).tarball}`);
}

/** Serves the last build until the test ends, and gives its URL. */
async function start(t) {
  const args = [NEXT, "start", "--hostname", "127.0.0.1", "--port", "0"];
  const server = spawn(node, args, { cwd: project, stdio: ["ignore", "pipe", "inherit"] });
  const exit = once(server, "exit");
  t.after(() => server.kill("SIGKILL") && exit);
  for await (const line of createInterface({ input: server.stdout })) {
    const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(line) ?? [];
    if (url) return url;
  }
  assert.fail("Next ended without serving.");
}

for (const bundler of ["turbopack", "webpack"]) {
  test(`Next.js, built by ${bundler}`, { skip }, async (t) => {
    rmSync(join(project, ".next"), { recursive: true, force: true });
    await output(project, node, NEXT, "build", `--${bundler}`);
    const url = await start(t);
    const provider = await listen(t, (response) => response.end(saying("Hello.")));
    const browser = await launchChromium();
    t.after(() => browser.close());

    for (const runtime of ["nodejs", "edge"]) {
      await t.test(`a route in the ${runtime} runtime`, async () => {
        const response = await fetch(`${url}/api/${runtime}`, {
          method: "POST",
          body: provider.url,
        });
        assert.equal(response.status, 200);
        assert.deepEqual(await response.json(), { runtime, ...PROBED });
      });
    }

    await t.test("a server component, and a client component", async () => {
      const page = await browser.newPage();
      await page.goto(`${url}/client`);
      assert.equal(await page.textContent("output"), CYCLE.atEnd.text);
      await page.waitForFunction("window.probe !== undefined");
      assert.deepEqual(await page.evaluate((at) => window.probe(at), provider.url), PROBED);
    });

    await t.test("the example's page approves after a reload, and loads no wasm", async () => {
      const page = await browser.newPage();
      const [posts, wasm, faults] = [[], [], []];
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("response", (response) => {
        if (response.request().method() === "POST") posts.push(response.status());
        if (response.url().includes(".wasm")) wasm.push(response.url());
      });
      await page.goto(url);
      await page.getByLabel("Message").fill("Refund order 1042");
      await page.getByRole("button", { name: "Send" }).click();
      await page.getByRole("button", { name: "Approve" }).waitFor();
      await page.reload();
      await page.getByRole("button", { name: "Approve" }).click();
      await page.getByText("Agent: Refunded order 1042.").waitFor();
      assert.deepEqual({ posts, wasm, faults }, { posts: [202, 202], wasm: [], faults: [] });
    });

    await t.test("the example's sweep continues a run that nobody drives", async () => {
      const [cookie] = (await fetch(url)).headers.get("set-cookie").split(";");
      const agent = connect(`${url}/api/agent`, { headers: { cookie } });
      const run = await agent.run("Refund order 7");
      await agent.answer(run, approve(run.pending[0]));
      const headers = { authorization: `Bearer ${process.env.CRON_SECRET}` };
      const response = await fetch(`${url}/api/sweep`, { headers });
      assert.deepEqual(await response.json(), { swept: [run.id] });
      assert.equal((await agent.get(run)).text, "Refunded order 7.");
    });
  });
}
