// fromAiSdk with Vercel's own providers, in each version of the specification.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { inspect } from "node:util";
import { fromAiSdk } from "askance";
import { chunk, fail, HELLO, listen, saying, sse } from "../support/loopback.js";
import { following, messageStream, strictApi } from "../support/strict-apis.js";

const KEY = "sk-test-0123456789";
const PACKAGES = { v2: "ai-sdk-5-", v3: "ai-sdk-6-", v4: "@ai-sdk/" };
const tools = [{ name: "look", description: "Looks.", inputSchema: { type: "object" } }];
const thinking = { anthropic: { thinking: { type: "enabled", budgetTokens: 1024 } } };
const LOOK = { text: "One moment.", calls: [["look", { at: "sky" }]] };

for (const [version, prefix] of Object.entries(PACKAGES)) {
  const { createAnthropic } = await import(`${prefix}anthropic`);
  const { createOpenAICompatible } = await import(`${prefix}openai-compatible`);
  const adapt = (create, modelId, settings) => (baseURL, options) => {
    const model = create({ baseURL, apiKey: KEY, name: "test", includeUsage: true })(modelId);
    assert.equal(model.specificationVersion, version);
    return fromAiSdk(model, { settings, ...options });
  };
  const claude = adapt(createAnthropic, "claude-sonnet-4-5", { providerOptions: thinking });
  const chat = adapt(createOpenAICompatible, "m", { temperature: 0.5 });

  describe(version, () => {
    for (const [kind, at] of Object.entries({ anthropic: claude, deepseek: chat })) {
      test(`${kind}: a turn streams, and its reasoning goes back`, async (t) => {
        const { url, requests, refusals } = await strictApi(t, kind, [LOOK]);
        const streamed = { reasoning_delta: "", text_delta: "" };
        const emit = ({ type, text }) => (streamed[type] += text);
        const reply = await at(url)({ ...HELLO, tools }, { emit });
        assert.deepEqual(streamed, { reasoning_delta: "Let me see.", text_delta: "One moment." });
        assert.deepEqual([reply.usage, reply.finish], [{ input: 5, output: 7 }, "stop"]);
        const calls = reply.toolCalls.map((call) => [call.name, JSON.parse(call.arguments)]);
        assert.deepEqual(calls, LOOK.calls);

        assert.equal((await at(url)(following(reply, tools))).text, "Done.");
        assert.match(JSON.stringify(requests[1].body), /Let me see\./);
        assert.deepEqual(refusals, []);
      });

      test(`${kind}: a cut call is set apart`, async (t) => {
        const { url } = await strictApi(t, kind, [{ ...LOOK, cut: true }]);
        const { finish, toolCalls, cutCalls } = await at(url)({ ...HELLO, tools });
        assert.deepEqual([finish, toolCalls, cutCalls.length], ["length", [], 1]);
      });

      test(`${kind}: failures are retried and named, without the key`, async (t) => {
        const { url, requests } = await listen(t, (response, _, earlier) => {
          fail(response, earlier === 0 ? 429 : 401, `Bad key ${KEY}`);
        });
        const error = await at(url)(HELLO).catch((thrown) => thrown);
        assert.deepEqual([error.code, requests.length], ["authentication", 2]);
        assert.equal(error.message, "Bad key [redacted] (HTTP 401)");
        assert.doesNotMatch(inspect(error), /0123456789/);
      });

      test(`${kind}: images arrive`, async (t) => {
        const { url, requests } = await strictApi(t, kind);
        const content = [
          { type: "image", url: "https://images.example/sky.png" },
          { type: "image", data: "aGk=", mediaType: "image/png" },
        ];
        await at(url)({ messages: [{ role: "user", content }] });
        assert.match(
          JSON.stringify(requests[0].body),
          /images\.example\/sky\.png.*image\/png.*aGk=/,
        );
      });
    }

    test("cached tokens are a part of the input, and the model is named", async (t) => {
      const cached = '"input_tokens":1,"cache_read_input_tokens":4,"cache_creation_input_tokens":5';
      const body = messageStream(
        [
          [
            { type: "text", text: "" },
            { type: "text_delta", text: "Hi" },
          ],
        ],
        "end_turn",
      )
        .replaceAll('"input_tokens":5', cached)
        .replace('"id":"msg"', '"id":"msg","model":"the-snapshot"');
      const { url } = await listen(t, (response) => response.end(body));
      const { usage, model } = await claude(url)(HELLO);
      assert.deepEqual(usage, { input: 10, output: 7, cacheRead: 4, cacheWrite: 5 });
      assert.equal(model, "the-snapshot");
    });

    test("warnings go to onWarning, or once to the console", async (t) => {
      const { url } = await listen(t, (response) => response.end(saying("Hi")));
      const at = adapt(createOpenAICompatible, "m", { topK: 1 });
      const warn = t.mock.method(console, "warn", () => {});
      const onWarning = t.mock.fn(() => assert.fail("a listener's fault"));
      for (const model of [at(url), at(url, { onWarning })]) {
        for (const _ of [1, 2]) assert.equal((await model(HELLO)).text, "Hi");
      }
      assert.deepEqual([warn.mock.callCount(), onWarning.mock.callCount()], [1, 2]);
      assert.match(JSON.stringify(onWarning.mock.calls[0].arguments), /topK/);
    });

    test("a stream that just ends is dropped and retried, with the settings", async (t) => {
      const { url, requests } = await listen(t, (response, _, earlier) => {
        response.end(earlier === 0 ? sse(chunk({ content: "Half" })) : saying("Whole"));
      });
      const told = [];
      const reply = await chat(url)(HELLO, { emit: ({ type, text }) => told.push(text ?? type) });
      assert.deepEqual([reply.text, told], ["Whole", ["Half", "draft_dropped", "Whole"]]);
      assert.equal(requests[1].body.temperature, 0.5);
    });

    test("a stream that ends early for good is a network failure", async (t) => {
      const { url } = await listen(t, (response) => response.end(sse(chunk({ content: "Half" }))));
      await assert.rejects(chat(url, { maxRetries: 0 })(HELLO), { code: "network" });
    });

    test("a key is hidden in a query, escaped, at the cut, and when it cannot be sent", async (t) => {
      const key = "sk/SECRET+0123456789";
      for (const [options, echo] of [
        [{ queryParams: { "api-key": key } }, ({ path }) => path],
        [{ apiKey: key }, () => encodeURIComponent(key)],
        [{ apiKey: key }, () => "x".repeat(1985) + key],
        [{ apiKey: `${key}\n# the old one` }],
      ]) {
        const { url } = await listen(t, (response, request) => fail(response, 401, echo(request)));
        const model = createOpenAICompatible({ baseURL: url, name: "test", ...options })("m");
        const error = await fromAiSdk(model)(HELLO).catch((thrown) => thrown);
        assert.equal(error.code, "authentication");
        assert.doesNotMatch(inspect(error), /SECRET/);
      }
    });

    test("a stall times out, and an abort closes the connection", async (t) => {
      const { url, requests } = await listen(t, (response) => {
        response.write(sse(chunk({ content: "Half" })));
      });
      await assert.rejects(chat(url, { timeoutMs: 200, maxRetries: 0 })(HELLO), {
        code: "network",
      });
      const controller = new AbortController();
      const call = { signal: controller.signal, emit: () => controller.abort() };
      await assert.rejects(chat(url)(HELLO, call), { name: "AbortError" });
      await Promise.all(requests.map(({ closed }) => closed));
    });

    test("a tool that the provider ran is sent back, and is not ours to run", async (t) => {
      const search = { type: "server_tool_use", id: "srvtoolu_1", name: "web_search", input: {} };
      const blocks = [
        [search, { type: "input_json_delta", partial_json: '{"query":"sky"}' }],
        [{ type: "web_search_tool_result", tool_use_id: search.id, content: [] }],
        [
          { type: "text", text: "" },
          { type: "text_delta", text: "Blue." },
        ],
      ];
      const { url, requests } = await listen(t, (response) => {
        response.end(messageStream(blocks, "end_turn"));
      });
      const reply = await claude(url)(HELLO);
      assert.deepEqual([reply.text, reply.toolCalls], ["Blue.", []]);
      await claude(url)(following(reply, tools));
      const sent = requests[1].body.messages[1].content.map(({ type }) => type);
      assert.deepEqual(sent, ["server_tool_use", "web_search_tool_result", "text"]);
    });
  });
}

test("a provider's own exception is told once, and not retried", async (t) => {
  const doStream = t.mock.fn(() => Promise.reject(new Error("No such region")));
  const model = fromAiSdk({ specificationVersion: "v3", provider: "p", modelId: "m", doStream });
  await assert.rejects(model(HELLO), { code: "model_failed", message: "No such region" });
  assert.equal(doStream.mock.callCount(), 1);
});

test("a provider of the Responses API stores nothing, unless the settings say so", async (t) => {
  const doStream = t.mock.fn(() => Promise.reject(new Error("Enough")));
  for (const [provider, providerOptions, expected = providerOptions] of [
    ["openai.responses", undefined, { openai: { store: false } }],
    ["azure.responses", undefined, { azure: { store: false } }],
    ["azure.responses", { openai: { user: "u" } }, { openai: { user: "u", store: false } }],
    ["openai.responses", { openai: { store: true } }],
    ["openai.responses", { openai: { conversation: "c" } }],
    ["openai.chat", undefined],
  ]) {
    const model = { specificationVersion: "v3", provider, modelId: "m", doStream };
    await assert.rejects(fromAiSdk(model, { settings: { providerOptions } })(HELLO), /Enough/);
    assert.deepEqual(doStream.mock.calls.at(-1).arguments[0].providerOptions, expected);
  }
});

test("what is not a language model is refused at once", () => {
  for (const model of ["openai/gpt-5", undefined, { specificationVersion: "v1", doStream() {} }]) {
    assert.throws(() => fromAiSdk(model), { code: "invalid_config", message: /v2, v3 or v4/ });
  }
});
