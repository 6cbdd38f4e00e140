// What the options put on the wire, and that the key goes nowhere else.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { anthropic, openaiChat } from "askance";
import { fail, HELLO, listen, saying, sse } from "../support/loopback.js";
import { messageStream } from "../support/strict-apis.js";

const KEY = "sk-test/0123456789";

/** Gives a function that makes one call, and returns the request as the server saw it. */
async function recorder(t, provider) {
  const { url, requests } = await listen(t, (response) => {
    response.end(provider === anthropic ? messageStream([], "end_turn") : saying("Hi"));
  });
  return async ({ path = "", ...options } = {}, request = HELLO, call = undefined) => {
    await provider({ model: "m", baseUrl: url + path, ...options })(request, call);
    return requests.at(-1);
  };
}

test("by default a request has nothing that a model might refuse", async (t) => {
  const request = { ...HELLO, instructions: "Be brief." };
  const chat = await (await recorder(t, openaiChat))({}, request);
  assert.equal(chat.headers.authorization, undefined);
  assert.deepEqual(chat.body, {
    model: "m",
    messages: [{ role: "system", content: "Be brief." }, ...HELLO.messages],
    stream: true,
    stream_options: { include_usage: true },
  });
  const claude = await (await recorder(t, anthropic))({}, request);
  assert.deepEqual(claude.body, {
    model: "m",
    max_tokens: 32_000,
    stream: true,
    system: "Be brief.",
    messages: [{ role: "user", content: [{ type: "text", text: "Hello" }] }],
  });
});

test("baseUrl may be written in any of the usual ways", async (t) => {
  const [chat, claude] = [await recorder(t, openaiChat), await recorder(t, anthropic)];
  for (const path of ["/v1", "/v1/", "/v1 \n", "/v1/chat/completions"]) {
    assert.equal((await chat({ path })).path, "/v1/chat/completions");
  }
  for (const path of ["", "/", "/v1", "/v1/messages/"]) {
    assert.equal((await claude({ path })).path, "/v1/messages");
  }
  assert.equal(
    (await chat({ path: "/x?api-version=1" })).path,
    "/x/chat/completions?api-version=1",
  );
});

test("a key works however it was pasted or fetched", async (t) => {
  const chat = await recorder(t, openaiChat);
  const keys = [KEY, ` ${KEY}\r\n`, `\ufeff${KEY}\u00a0`, `Bearer ${KEY}`, async () => `${KEY}\n`];
  for (const apiKey of [...keys, ({ context }) => context.key]) {
    const { headers } = await chat({ apiKey }, HELLO, { context: { key: KEY } });
    assert.equal(headers.authorization, `Bearer ${KEY}`);
  }
});

test("Anthropic takes either of its header sets", async (t) => {
  const claude = await recorder(t, anthropic);
  const sent = async (headers) => {
    const all = (await claude({ apiKey: KEY, headers })).headers;
    assert.equal(all["anthropic-dangerous-direct-browser-access"], "true");
    return [all["anthropic-version"], all["x-api-key"], all.authorization];
  };
  assert.deepEqual(await sent(new Headers()), ["2023-06-01", KEY, undefined]);
  const newer = { "Anthropic-Version": "2026-10-21", "x-api-key": null };
  assert.deepEqual(await sent(new Map(Object.entries(newer))), [
    "2026-10-21",
    undefined,
    `Bearer ${KEY}`,
  ]);
});

test("body adds fields, removes them, and adds tools to the run's", async (t) => {
  const [chat, claude] = [await recorder(t, openaiChat), await recorder(t, anthropic)];
  const { body } = await chat({ body: { seed: 1, stream_options: null, tool_choice: "auto" } });
  assert.deepEqual(Object.keys(body), ["model", "messages", "stream", "seed"]);

  const search = { type: "web_search_20250305", name: "web_search" };
  const tools = [{ name: "look", description: "Looks.", inputSchema: { type: "object" } }];
  const sent = await claude({ maxTokens: 9, body: { tools: [search] } }, { ...HELLO, tools });
  const look = { name: "look", description: "Looks.", input_schema: { type: "object" } };
  assert.deepEqual([sent.body.max_tokens, sent.body.tools], [9, [look, search]]);
});

test("a bad option is named, and nothing is sent", async (t) => {
  const { url, requests } = await listen(t, (response) => response.end());
  const faults = [
    [{ model: " " }, /model/],
    [{ baseURL: url }, /Unknown option "baseURL".*baseUrl/],
    [{ baseUrl: "" }, /baseUrl/],
    [{ baseUrl: url.replace("http://", "") }, /baseUrl/],
    [{ baseUrl: url.replace("//", `//me:${KEY.slice(-10)}@`) }, /baseUrl/],
    [{ baseUrl: "/only/in/a/page" }, /baseUrl/],
    [{ apiKey: `${KEY}\nx-admin: 1` }, /apiKey/],
    [{ apiKey: `“${KEY}”` }, /apiKey/],
    [{ apiKey: 7 }, /apiKey/],
    [{ headers: { "x-team": `a\r\n${KEY}` } }, /x-team/],
    [{ headers: { [`Authorization: ${KEY}`]: "" } }, /header name/],
    [{ body: [] }, /body/],
    [{ body: { seed: 1n } }, /JSON/],
    [{ body: { messages: [] } }, /messages/],
    [{ maxRetries: -1 }, /maxRetries/],
    [{ timeoutMs: 0 }, /timeoutMs/],
    [{ timeoutMs: Number.NaN }, /timeoutMs/],
    [{ headers: () => ({}) }, /headers/],
    [{ fetch }, /Unknown option "fetch"/],
  ];
  for (const [options, message] of faults) {
    const asked = openaiChat({ model: "m", baseUrl: url, ...options })(HELLO);
    await assert.rejects(asked, { code: "invalid_config", message });
    assert.doesNotMatch(inspect(await asked.catch((error) => error)), /0123456789/);
  }
  const model = openaiChat({ model: "m", baseUrl: url });
  for (const request of [undefined, {}, { messages: [{ role: "user", content: 1 }] }]) {
    await assert.rejects(model(request), { code: "invalid_config", message: /messages/ });
  }
  const apiKey = () => Promise.reject(new Error("Vault is sealed"));
  const asked = openaiChat({ model: "m", baseUrl: url, apiKey })(HELLO);
  await assert.rejects(asked, { code: "authentication", message: /Vault is sealed/ });
  assert.equal(requests.length, 0);
});

test("a key that the provider echoes is hidden", async (t) => {
  const echoes = [
    (response) => fail(response, 401, `Bad key ${KEY}.`),
    (response) => response.writeHead(401).end(`{"detail":"Bad key ${KEY.replace("/", "\\/")}."}`),
    (response) => response.writeHead(400).end(`<p>Bad key ${KEY}.</p>`),
    (response) => response.end(sse({ error: { message: `Bad key ${KEY}.` } })),
    (response) => response.end(`data: Bad key ${KEY}.\n\n`),
  ];
  for (const echo of echoes) {
    const { url } = await listen(t, echo);
    for (const provider of [openaiChat, anthropic]) {
      const inQuery = { baseUrl: `${url}?v=1&key=${KEY}` };
      for (const given of [{ apiKey: ` ${KEY}\n` }, { headers: { "Api-Key": KEY } }, inQuery]) {
        const model = provider({ model: "m", baseUrl: url, maxRetries: 0, ...given });
        const error = await model(HELLO).catch((thrown) => thrown);
        assert.match(error.message, /Bad key \[redacted\]\./);
        assert.doesNotMatch(inspect(error), /0123456789/);
      }
    }
  }
});

test("a redirect does not take the key elsewhere", async (t) => {
  const elsewhere = await listen(t, (response) => response.end());
  const { url } = await listen(t, (response) => {
    response.writeHead(307, { location: elsewhere.url }).end();
  });
  const asked = anthropic({ model: "m", baseUrl: url, apiKey: KEY })(HELLO);
  await assert.rejects(asked, { code: "invalid_config", message: /redirects/ });
  assert.deepEqual(elsewhere.requests, []);
});
