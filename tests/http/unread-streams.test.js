// A server may never cancel the response of a client that left before it was written.
import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { approve, createAgent, memoryStore } from "askance";
import { createHandler } from "askance/http";
import { listen } from "./server.js";
import { shop } from "./shop.js";
import { until } from "./world.js";

const HEARTBEAT_MS = 5000;
const message = { id: "m", role: "user", parts: [{ type: "text", text: "hello" }] };
const CHAT = { method: "POST", body: JSON.stringify({ id: "chat", messages: [message] }) };

const timers = () => process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length;

async function paused(tell = () => {}) {
  const config = shop(tell, { store: memoryStore() });
  const agent = createAgent({ ...config, owner: "ann" });
  const handler = createHandler(config, { authenticate: () => ({ owner: "ann" }) });
  const call = (path, init) => handler(new Request(`http://127.0.0.1/v1${path}`, init));
  return { agent, handler, call, run: await agent.run("refund") };
}

async function beats(t, count) {
  for (let beat = 0; beat < count; beat++) {
    await nextTurn();
    t.mock.timers.tick(HEARTBEAT_MS);
  }
  await nextTurn();
}

for (const route of ["events", "watch"]) {
  test(`${route} stops polling for a client that left before the response`, async (t) => {
    const { handler, run } = await paused();
    t.mock.timers.enable({ apis: ["setInterval"] });
    const server = await listen(async (incoming, { outgoing }) => {
      leaving.destroy();
      await once(outgoing, "close");
      return handler(incoming);
    });
    t.after(server.close);
    const leaving = request(`${server.url}/v1/runs/${run.id}/${route}`).on("error", () => {});
    leaving.end();

    await until(timers);
    await until(() => beats(t, 1).then(() => timers() === 0));
  });

  test(`${route} ends after a minute unread, so that its client reconnects`, async (t) => {
    const { call, run } = await paused();
    t.mock.timers.enable({ apis: ["setInterval"] });
    const { body } = await call(`/runs/${run.id}/${route}`);
    const reader = body.getReader();
    await reader.read();
    reader.releaseLock();

    await beats(t, 11);
    assert.equal(timers(), 1);
    await beats(t, 1);
    assert.equal(timers(), 0);
    let rest = "";
    for await (const text of body.pipeThrough(new TextDecoderStream())) rest += text;
    assert.match(rest, /^data: /m);
    assert.doesNotMatch(rest, /^event: end/m);
  });

  test(`${route} goes on for a client that reads slowly`, async (t) => {
    const { agent, call, run } = await paused();
    t.mock.timers.enable({ apis: ["setInterval"] });
    const reader = (await call(`/runs/${run.id}/${route}`)).body.getReader();
    t.after(() => reader.cancel());
    for (let reads = 0; reads < 10; reads++) {
      await beats(t, 11);
      assert.equal((await reader.read()).done, false);
    }

    await agent.resume(run, approve(run.pending[0]));
    await until(async () => {
      const { done, value } = await reader.read();
      assert.equal(done, false);
      return new TextDecoder().decode(value).includes("Well, ok.");
    });
  });
}

test("a chat's unread stream leaves no timer, and is whole if it is read after all", async (t) => {
  const { call } = await paused();
  const [begun, cleared] = [t.mock.fn(() => "heartbeat"), t.mock.fn()];
  t.mock.method(globalThis, "setInterval", begun);
  t.mock.method(globalThis, "clearInterval", cleared);
  const response = await call("/chat", CHAT);

  for (let beat = 0; beat < 12; beat++) begun.mock.calls[0].arguments[0]();
  assert.deepEqual(cleared.mock.calls[0]?.arguments, ["heartbeat"]);
  assert.match(await response.text(), /hello\..*"type":"finish".*\[DONE\]/s);
});

test("an unread chat that follows another driver is not told that the run has ended", async (t) => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const { call } = await paused(() => held);
  t.mock.timers.enable({ apis: ["setInterval", "setTimeout"] });
  const first = await call("/chat", CHAT);
  const second = await call("/chat", CHAT);

  await beats(t, 14);
  assert.doesNotMatch(await second.text(), /"type":"finish"/);
  release();
  assert.match(await first.text(), /"type":"finish"/);
});
