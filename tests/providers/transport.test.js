// Streaming, retries, timeouts and aborts, over real sockets.
import assert from "node:assert/strict";
import { getEventListeners, once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { AskanceError, openaiChat } from "askance";
import { chunk, fail, HELLO, listen, saying, sse } from "../support/loopback.js";

const at = (url, options) => openaiChat({ model: "m", baseUrl: url, ...options });

test("deltas arrive while the response is still open", async (t) => {
  let proceed;
  const { url } = await listen(t, (response) => {
    const rest = [sse(chunk({ content: "Hel" })), saying("lo")];
    proceed = () => response.write(rest.shift() ?? "");
    response.write(sse(chunk({ reasoning_content: "Hm" })));
  });
  const deltas = [];
  const reply = await at(url)(HELLO, { emit: (delta) => deltas.push(delta) && proceed() });
  assert.deepEqual(deltas, [
    { type: "reasoning_delta", text: "Hm" },
    { type: "text_delta", text: "Hel" },
    { type: "text_delta", text: "lo" },
  ]);
  assert.equal(reply.text, "Hello");
});

test("plain JSON answers a streaming request, whatever its content type", async (t) => {
  const { url } = await listen(t, (response) => {
    response.setHeader("content-type", "text/event-stream");
    response.end(JSON.stringify({ choices: [{ message: { content: "Hi" } }] }));
  });
  const deltas = [];
  assert.equal((await at(url)(HELLO, { emit: (delta) => deltas.push(delta) })).text, "Hi");
  assert.deepEqual(deltas, [{ type: "text_delta", text: "Hi" }]);
});

const BREAKS = {
  "is cut": (response) => response.destroy(),
  "just ends": (response) => response.end(),
  "reports an overload": (response) => response.end(sse({ error: { code: 503, message: "Busy" } })),
};

for (const [how, breakOff] of Object.entries(BREAKS)) {
  test(`a stream that ${how} drops its draft and is retried`, async (t) => {
    let first;
    const { url } = await listen(t, (response, _, earlier) => {
      if (earlier > 0) return response.end(saying("Whole"));
      first = response;
      const call = { index: 0, id: "a", function: { name: "pay", arguments: "{}" } };
      response.write(sse(chunk({ tool_calls: [call] }), chunk({ content: "Half" })));
    });
    const told = [];
    const emit = ({ type, text }) => told.push(text ?? type) === 1 && breakOff(first);
    const reply = await at(url)(HELLO, { emit });
    assert.deepEqual(told, ["Half", "draft_dropped", "Whole"]);
    assert.deepEqual([reply.text, reply.toolCalls], ["Whole", []]);
  });
}

const STALLS = {
  "no response": () => {},
  "half a stream": (response) => response.write(sse(chunk({ content: "Half" }))),
  "nothing but pings": (response) => {
    const pings = setInterval(() => response.write(": wait\n\nevent: ping\ndata: {}\n\n"), 5);
    response.on("close", () => clearInterval(pings));
  },
};

for (const [what, stall] of Object.entries(STALLS)) {
  test(`${what} times out, and the connection is closed`, async (t) => {
    const { url, requests } = await listen(t, stall);
    const asked = at(url, { timeoutMs: 200, maxRetries: 0 })(HELLO);
    await assert.rejects(asked, { code: "network", message: /nothing for 200 ms/ });
    await Promise.all(requests.map(({ closed }) => closed));
  });
}

test("each delta starts the time limit anew", async (t) => {
  const { url } = await listen(t, (response) => {
    const pieces = [sse(chunk({ content: "a" })), sse(chunk({ content: "b" })), saying("c")];
    proceed = () => response.write(pieces.shift() ?? "");
    proceed();
  });
  const limits = t.mock.method(globalThis, "setTimeout");
  const started = [];
  let proceed;
  const emit = () => {
    started.push(limits.mock.calls.filter((call) => call.arguments[1] === 123_456).length);
    proceed();
  };
  await at(url, { timeoutMs: 123_456 })(HELLO, { emit });
  assert(started[0] < started[1] && started[1] < started[2], String(started));
});

test("retries are counted, and the last failure is the one told", async (t) => {
  const { url, requests } = await listen(t, (response, _, n) => fail(response, 429, `No ${n}`));
  const emit = () => assert.fail("there was no draft to drop");
  const error = await at(url)(HELLO, { emit }).catch((thrown) => thrown);
  assert(error instanceof AskanceError);
  assert.deepEqual([error.code, error.message], ["rate_limit", "No 2 (HTTP 429)"]);
  await assert.rejects(at(url, { maxRetries: 0 })(HELLO), { message: /No 3/ });
  assert.equal(requests.length, 4);
});

test("Infinity means no limit", async (t) => {
  const { url } = await listen(t, (response, _, earlier) => {
    return earlier < 5 ? fail(response, 503, "Busy") : response.end(saying("Hi"));
  });
  assert.equal((await at(url, { maxRetries: Infinity, timeoutMs: Infinity })(HELLO)).text, "Hi");
});

test("an error whose body breaks off keeps its status", async (t) => {
  const { url } = await listen(t, (response) => {
    response.writeHead(401).write("Who are", () => response.socket.end());
  });
  await assert.rejects(at(url)(HELLO), { code: "authentication" });
});

test("a server that is not there is a network failure that says why", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  await once(server.close(), "close");
  await assert.rejects(at(url, { maxRetries: 0 })(HELLO), { code: "network", message: /REFUSED/ });
});

test("a line without end hits the limit, and is not retried", async (t) => {
  const { url, requests } = await listen(t, (response) => {
    const flood = () => response.write("x".repeat(1 << 20));
    response.on("drain", flood).write("data: ");
    flood();
  });
  await assert.rejects(at(url)(HELLO), { code: "limit_exceeded", message: /8 MiB/ });
  assert.equal(requests.length, 1);
  await requests[0].closed;
});

test("an abort ends the call with its reason, wherever the call is", async (t) => {
  const abortedAt = async (answer, options) => {
    const controller = new AbortController();
    const abort = () => controller.abort("enough");
    const { url, requests } = await listen(t, (response) => answer(response, abort));
    const asked = at(url, options?.(abort))(HELLO, { signal: controller.signal, emit: abort });
    assert.equal(await asked.catch((reason) => reason), "enough");
    await Promise.all(requests.map(({ closed }) => closed));
    assert.deepEqual(getEventListeners(controller.signal, "abort"), []);
    return requests.length;
  };
  assert.equal(await abortedAt(assert.fail, (abort) => ({ apiKey: () => new Promise(abort) })), 0);
  assert.equal(await abortedAt((_, abort) => abort()), 1);
  assert.equal(await abortedAt((response) => response.write(sse(chunk({ content: "Half" })))), 1);

  const realTimeout = setTimeout;
  const inBackoff = (response, abort) => {
    t.mock.method(globalThis, "setTimeout", (wake, ms, ...rest) => {
      if (ms === 59_000) queueMicrotask(abort);
      return realTimeout(wake, ms, ...rest);
    });
    fail(response, 429, "Wait", { "retry-after-ms": "59000" });
  };
  assert.equal(await abortedAt(inBackoff), 1);
});

test("a listener that throws, or an odd fetch, harms no later call", async (t) => {
  const { url } = await listen(t, (response) => response.end(saying("Hi")));
  const emit = () => assert.fail("Broken listener");
  await assert.rejects(at(url)(HELLO, { emit }), /Broken listener/);

  t.mock.method(globalThis, "fetch", () => Promise.reject("offline"), { times: 1 });
  await assert.rejects(at(url, { maxRetries: 0 })(HELLO), { code: "network", message: /offline/ });

  // Some server frameworks put a class of their own in its place.
  const { Response } = globalThis;
  t.after(() => Object.assign(globalThis, { Response }));
  globalThis.Response = class {};
  assert.equal((await at(url)(HELLO)).text, "Hi");
});

test("calls at the same time keep to themselves", async (t) => {
  const { url } = await listen(t, async (response, { body }) => {
    for (const byte of Buffer.from(saying(body.messages[0].content))) {
      await new Promise((written) => response.write(Buffer.of(byte), written));
    }
  });
  const model = at(url);
  const words = Array.from({ length: 30 }, (_, n) => `🌍 ${n}`);
  const ask = async (content) => (await model({ messages: [{ role: "user", content }] })).text;
  assert.deepEqual(await Promise.all(words.map(ask)), words);
});
