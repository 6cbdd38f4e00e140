// The transport in the other hosts: a page in Chromium, and workerd.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Miniflare } from "miniflare";
import { bundles, inRoot, root, WASM_FILE } from "../../scripts/lib/project.js";
import { openBrowser } from "../support/browser.js";
import { chunk, fail, listen, saying, sse } from "../support/loopback.js";

/** Refuses each message once, then breaks off once, then says it back. */
function reluctantEcho(t) {
  const attempts = new Map();
  return listen(t, (response, { body }) => {
    const [{ content }] = body.messages;
    attempts.set(content, (attempts.get(content) ?? 0) + 1);
    if (attempts.get(content) === 1) return fail(response, 429, "Wait");
    response.end(attempts.get(content) === 2 ? sse(chunk({ content: "Half" })) : saying(content));
  });
}

async function ask({ openaiChat }, baseUrl, content) {
  const told = [];
  const emit = ({ type, text }) => told.push(text ?? type);
  const model = openaiChat({ model: "m", baseUrl });
  const { text } = await model({ messages: [{ role: "user", content }] }, { emit });
  return [...told, text];
}

const expected = (content) => ["Half", "draft_dropped", content, content];

test("a page streams from another origin", async (t) => {
  const { url } = await reluctantEcho(t);
  const site = await openBrowser();
  t.after(() => site.close());
  const page = await site.newPage();
  const told = await page.evaluate(`import("askance").then((m) => (${ask})(m, "${url}", "🌍"))`);
  assert.deepEqual(told, expected("🌍"));
});

test("one workerd isolate streams for many requests at once", async (t) => {
  const { url } = await reluctantEcho(t);
  const { output } = bundles.find(({ subpath, host }) => subpath === "." && host === "workerd");
  const contents = `
    import * as askance from "${output}";
    export default {
      fetch: async (request) => Response.json(await (${ask})(askance, "${url}", await request.text())),
    };`;
  const workerd = new Miniflare({
    cf: false,
    compatibilityDate: "2026-04-01",
    modulesRoot: root,
    modules: [
      { type: "ESModule", path: inRoot("worker.js"), contents },
      { type: "ESModule", path: inRoot(output) },
      { type: "CompiledWasm", path: inRoot(WASM_FILE) },
    ],
  });
  t.after(() => workerd.dispose());
  const address = await workerd.ready;
  const words = Array.from({ length: 40 }, (_, n) => `request ${n}`);
  const post = async (body) => (await fetch(address, { method: "POST", body })).json();
  assert.deepEqual(await Promise.all(words.map(post)), words.map(expected));
});
