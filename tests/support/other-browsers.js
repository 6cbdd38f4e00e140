// Firefox and WebKit as Debian builds them, behind the few commands that one test needs.
// `find(script)` gives the element that a script returns, or nothing.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { launch } from "puppeteer-core";
import { serve } from "../../scripts/lib/serve.js";
import { onPath } from "../../scripts/lib/shell.js";

/** Calls `attempt` until it returns something. `what` names it, should it never come. */
export async function waitFor(what, attempt) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(100)) {
    const found = await attempt();
    if (found) return found;
  }
  throw new Error(`Waited a minute for ${what}.`);
}

/** Debian has no geckodriver. Playwright needs a later Firefox, but Puppeteer drives this one. */
export async function openFirefox(url) {
  const { hostname, port } = new URL(url);
  // What Firefox asks of other hosts at its start ends at the test's own server.
  const proxy = ["http", "ssl"].flatMap((scheme) => [
    [`network.proxy.${scheme}`, hostname],
    [`network.proxy.${scheme}_port`, Number(port)],
  ]);
  const browser = await launch({
    browser: "firefox",
    defaultViewport: { width: 1280, height: 900 },
    executablePath: onPath("firefox-esr"),
    extraPrefsFirefox: { "network.proxy.type": 1, ...Object.fromEntries(proxy) },
  });
  const page = await browser.newPage();
  return {
    version: await browser.version(),
    goto: (to) => page.goto(to),
    reload: () => page.reload(),
    evaluate: (script) => page.evaluate(script),
    find: async (script) => (await page.evaluateHandle(script)).asElement(),
    close: () => browser.close(),
  };
}

async function freePort() {
  const server = await serve(tmpdir());
  await server.close();
  return new URL(server.url).port;
}

/** WebKitGTK's MiniBrowser, through the W3C WebDriver protocol. It cannot run without a display. */
export async function openWebKit() {
  const home = mkdtempSync(join(tmpdir(), "askance-webkit-"));
  const screen = ["-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp"];
  const display = spawn("Xvfb", screen, { stdio: ["ignore", "pipe", "ignore"] });
  const number = await waitFor("Xvfb", () => display.stdout.read());
  const port = await freePort();
  const driver = spawn("WebKitWebDriver", [`--port=${port}`, "--host=127.0.0.1"], {
    env: { PATH: process.env.PATH, HOME: home, DISPLAY: `:${Number(String(number))}` },
    stdio: "ignore",
  });
  const exits = [driver, display].map((child) => once(child, "exit"));
  async function stop() {
    for (const child of [driver, display]) child.kill();
    await Promise.all(exits);
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }

  async function command(path, body, method = "POST") {
    const request = { method, body: JSON.stringify(body), signal: AbortSignal.timeout(60_000) };
    const response = await fetch(`http://127.0.0.1:${port}${path}`, request);
    const { value } = await response.json();
    if (!response.ok) throw new Error(`WebKit: ${value.error}: ${value.message}`);
    return value;
  }

  const { sessionId, capabilities } = await waitFor("WebKitWebDriver", () =>
    command("/status", undefined, "GET").catch(() => undefined),
  )
    .then(() => command("/session", { capabilities: {} }))
    .catch((error) => stop().then(() => Promise.reject(error)));
  const send = (path, body, method) => command(`/session/${sessionId}${path}`, body, method);
  const evaluate = (script) => send("/execute/sync", { script: `return ${script}`, args: [] });
  return {
    version: capabilities.browserVersion,
    goto: (url) => send("/url", { url }),
    reload: () => send("/refresh", {}),
    evaluate,
    async find(script) {
      const [id] = Object.values((await evaluate(script)) ?? {});
      return (
        id && {
          click: () => send(`/element/${id}/click`, {}),
          type: (text) => send(`/element/${id}/value`, { text }),
        }
      );
    },
    close: () => send("", undefined, "DELETE").finally(stop),
  };
}
