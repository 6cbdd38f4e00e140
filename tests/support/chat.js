// The built chat page in Chromium, and a model endpoint on loopback that a test speaks for.
import { on, once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { after, before } from "node:test";
import { inRoot, SITE } from "../../scripts/lib/project.js";
import { openBrowser } from "./browser.js";
import { button, openTab, see, textbox } from "./page.js";

/** Starts a browser for this file's tests. Returns a function that opens the page in it. */
export function useChat() {
  let site;
  before(async () => {
    site = await openBrowser({ folder: inRoot(SITE) });
  });
  after(() => site.close());

  return async (t, { screen, initScript } = {}) => {
    const context = await site.browser.newContext({
      viewport: { width: 1280, height: 800 },
      ...screen,
    });
    if (initScript) await context.addInitScript(initScript);
    return openTab(t, context, site.url);
  };
}

export const secondTab = (t, page) => openTab(t, page.context(), page.url());

export const suggest = (page, prompt) => page.getByRole("button", { name: prompt }).click();

export const shelf = (page, name) => page.getByRole("region", { name }).getByRole("listitem");

export async function say(page, text) {
  await textbox(page, "Message").fill(text);
  await button(page, "Send").click();
}

/** Follows a link in the side panel, and waits for its view. */
export async function goTo(page, name) {
  await page.getByRole("navigation").getByRole("link", { name }).click();
  await page.getByRole("heading", { name, level: 1 }).waitFor();
}

export async function exported(page) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Export").click(),
  ]);
  return readFile(await download.path(), "utf8");
}

export async function deleteOnlyRun(page) {
  await button(page, "Delete").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await see(page, "None yet");
}

export const importFile = (page, text) =>
  page
    .locator("nav [type=file]")
    .setInputFiles({ name: "run.json", mimeType: "application/json", buffer: Buffer.from(text) });

export const API_KEY = "sk-test-4f1c9a";

/** Points the page's settings at a new endpoint. Each call of the result awaits one request. */
export async function useEndpoint(t, page, provider = "OpenAI-compatible") {
  const server = createServer((request, response) => {
    response.setHeader("access-control-allow-origin", "*");
    response.setHeader("access-control-allow-headers", "*, authorization");
    if (request.method === "OPTIONS") response.end();
    else server.emit("call", request, response);
  });
  const calls = on(server, "call");
  // A hook that fails skips the later ones, so the server must not keep the process alive.
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  t.after(() => server.close().closeAllConnections());

  await button(page, "Settings").click();
  await page.getByLabel("Provider").selectOption(provider);
  await page.getByLabel("Base URL").fill(`http://127.0.0.1:${server.address().port}/v1`);
  await textbox(page, "Model").fill("test-model");
  await page.getByLabel("API key").fill(` ${API_KEY} `);
  await button(page, "Save").click();

  return async () => {
    const [request, response] = (await calls.next()).value;
    const chunk = (choice) => {
      if (!response.headersSent) response.setHeader("content-type", "text/event-stream");
      response.write(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`);
    };
    return {
      headers: request.headers,
      body: await json(request),
      /** Streams some text, as OpenAI does, and leaves the reply open. */
      write: (content) => chunk({ delta: { content } }),
      think: (reasoning) => chunk({ delta: { reasoning } }),
      end(content, finish_reason = "stop") {
        chunk({ delta: { content }, finish_reason });
        response.end("data: [DONE]\n\n");
      },
      /** Replies with one call of a tool. */
      calls(name, args) {
        const call = {
          index: 0,
          id: "call_0",
          function: { name, arguments: JSON.stringify(args) },
        };
        chunk({ delta: { tool_calls: [call] }, finish_reason: "tool_calls" });
        response.end("data: [DONE]\n\n");
      },
      raw: (status, text) => response.writeHead(status).end(text),
      json(status, body) {
        response.writeHead(status, { "content-type": "application/json" });
        response.end(JSON.stringify(body));
      },
    };
  };
}
