// Over HTTP/1.1, Chromium has six connections to a server for all of its tabs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { connect, createHandler } from "askance/http";
import { openBrowser } from "../support/browser.js";
import { listen } from "./server.js";
import { authenticate, shop } from "./shop.js";
import { until } from "./world.js";

const headers = { authorization: "Bearer ann" };

/** Follows a run in both ways, and keeps what it hears. */
async function follow({ url, headers, run }) {
  const { approve, connect } = await import("askance/client");
  const client = connect(url, { headers });
  const heard = { views: [], events: [] };
  Object.assign(window, { heard, approve: () => client.resume(run, approve(run.pending[0])) });
  client.watch(run, (view) => heard.views.push(view));
  (async () => {
    for await (const event of client.events(run)) heard.events.push(event);
  })();
}

test("twelve tabs can each follow a run, and approve it", { timeout: 180_000 }, async (t) => {
  const handler = createHandler(
    shop(() => {}),
    { authenticate, cors: { origins: "*" } },
  );
  const streamed = [];
  const server = await listen((request) => {
    if (request.method === "GET" && request.url.includes("/watch")) streamed.push(request.url);
    return handler(request);
  });
  t.after(server.close);
  const browser = await openBrowser();
  t.after(browser.close);
  const client = connect(server.url, { headers });

  const tabs = [];
  for (let count = 0; count < 12; count++) {
    const run = await client.run("refund");
    const page = await browser.newPage("/", tabs[0]?.page.context());
    await page.evaluate(follow, { url: server.url, headers, run });
    await page.waitForFunction(() => heard.views.length > 0, null, { polling: 50 });
    tabs.push({ run, page });
  }

  for (const { page } of tabs) {
    assert.equal((await page.evaluate(() => approve())).text, "Well, ok.");
  }
  for (const { page, run } of tabs) {
    const hasAll = () =>
      heard.views.at(-1).run.status === "completed" && heard.events.at(-1)?.status === "completed";
    await page.waitForFunction(hasAll, null, { polling: 50 });
    const { views, events } = await page.evaluate(() => heard);
    assert.deepEqual(
      [views.at(-1).run, views.filter(({ error }) => error)],
      [await client.get(run), []],
    );
    const saved = [];
    for await (const event of client.events(run)) {
      if (saved.push(event.id) && event.status === "completed") break;
    }
    assert.deepEqual(
      events.flatMap(({ id }) => id ?? []),
      saved,
    );
  }

  // When the others have gone, the first tab streams again.
  streamed.length = 0;
  for (const { page } of tabs.slice(1)) await page.goto("about:blank");
  await until(() => streamed.some((url) => url.includes(tabs[0].run.id)));
});
