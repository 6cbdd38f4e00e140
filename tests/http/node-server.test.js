// @hono/node-server as the docs use it. By default it replaces the global Request and Response,
// so this file has a process to itself.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { serve } from "@hono/node-server";
import { createAgent, memoryStore } from "askance";
import { createHandler, signLink } from "askance/http";
import { asking, desk, options, SECRET, YES } from "./desk.js";

test("links answer, and say why they cannot, with the server's own globals", async (t) => {
  const store = memoryStore();
  const config = desk(() => {}, { store });
  const reported = [];
  const handler = createHandler(config, { ...options, onError: ({ code }) => reported.push(code) });
  const server = serve({ fetch: handler, hostname: "127.0.0.1", port: 0 });
  t.after(() => server.close().closeAllConnections());
  await once(server, "listening");

  const signer = { secret: SECRET, baseUrl: `http://127.0.0.1:${server.address().port}` };
  const run = await createAgent({ ...config, owner: "ann" }).run(asking("lead"));
  const sign = (actor) =>
    signLink(signer, { run, request: run.pending[0], actor, roles: ["lead"] });
  const form = new URLSearchParams({ choice: "approve" });
  async function statusesOf(link) {
    const uses = [{}, { method: "HEAD" }, { method: "POST", body: form }];
    uses.push({ method: "POST", body: JSON.stringify(YES) });
    const statuses = [];
    for (const use of uses) statuses.push((await fetch(link, use)).status);
    return statuses;
  }

  const link = await sign("lead-1");
  assert.deepEqual(await statusesOf(link.slice(0, -1)), [403, 403, 403, 403]);
  assert.deepEqual(await statusesOf(await sign("ann")), [404, 404, 404, 404]);
  const load = t.mock.method(store, "load", () => Promise.reject(new Error("Down.")));
  assert.deepEqual(await statusesOf(link), [503, 503, 503, 503]);
  load.mock.restore();
  assert.deepEqual(await statusesOf(link), [200, 200, 200, 409]);
  assert.deepEqual([...new Set(reported)], ["store_failed"]);
});
