// A server's habits are not held against the model, and what a call cost is told in full.
import assert from "node:assert/strict";
import { test } from "node:test";
import { anthropic, openaiChat } from "askance";
import { chunk, fail, HELLO, listen, saying, sse } from "../support/loopback.js";
import { following, KINDS, messageStream, strictApi } from "../support/strict-apis.js";

const tools = [{ name: "look", inputSchema: { type: "object" } }];
const called = (text, outcome) => [
  ...HELLO.messages,
  { role: "assistant", content: "", toolCalls: [{ id: "a", name: "look", arguments: text }] },
  { role: "tool", toolCallId: "a", name: "look", content: "All blue.", outcome },
];

for (const kind of KINDS) {
  test(`${kind} is asked once more when it answers the user with nothing`, async (t) => {
    const { model, requests } = await strictApi(t, kind, [{}, { text: "Hi." }, {}, {}, {}]);
    const reply = await model(HELLO);
    assert.deepEqual([reply.text, reply.usage], ["Hi.", { input: 10, output: 14 }]);
    assert.deepEqual([(await model(HELLO)).text, requests.length], ["", 4]);
    const afterResult = await model({ messages: called("{}", "ok"), tools });
    assert.deepEqual([afterResult.text, requests.length], ["", 5]);
  });

  test(`${kind} sees the arguments that could not be read, and calls without tools`, async (t) => {
    const { model, requests, refusals } = await strictApi(t, kind);
    await model({ messages: called(`{at: ${"é".repeat(9999)} sky`, "error"), tools });
    assert.match(JSON.stringify(requests[0].body), /you wrote: \{at: é{1,999} \[…\] é+ sky/);
    await model({ messages: called('{"at":"sky"}', "ok"), tools: [] });
    assert.match(JSON.stringify(requests[1].body), /look.*sky.*All blue/);
    assert.deepEqual(refusals, []);
  });
}

test("a server that takes no calls without tools is told them in words", async (t) => {
  const { url, requests } = await listen(t, (response, { body }) => {
    if (!body.messages[1].tool_calls) return response.end(saying("Hi."));
    fail(response, 400, "The toolConfig field must be defined when using toolUse");
  });
  await openaiChat({ model: "m", baseUrl: url })({ messages: called("{}", "ok"), tools: [] });
  const told = requests[1].body.messages.slice(1).map(({ content }) => content);
  assert.deepEqual(told, ["(Called look with {})", "Result of look:\n\nAll blue."]);
});

test("reasoning in the text is streamed as reasoning, however it is split", async (t) => {
  const cases = [
    ["\n<think>Hm < é</think>\n\nHi.", "Hm < é", "Hi."],
    ["[THINK]Hm[/THINK]Hi.", "Hm", "Hi."],
    ["Hm\n</think>\n\nHi.", "Hm\n", "Hi."],
    ["<think>Hm</thi", "Hm</thi", ""],
    ...["<thin", "<b>Hi</b>", "Use <think>a</think>\n", "```\n</think>\n```"].map((all) => [
      all,
      "",
      all,
    ]),
  ];
  for (const [written, thought, text] of cases) {
    for (const pieces of [[written], [...written]]) {
      const body = sse(...pieces.map((content) => chunk({ content }))) + saying("");
      const { url } = await listen(t, (response) => response.end(body));
      let told = [];
      const emit = (delta) => (told = delta.type === "draft_dropped" ? [] : [...told, delta]);
      const reply = await openaiChat({ model: "m", baseUrl: url })(HELLO, { emit });
      const all = (kind) => told.flatMap((d) => (d.type === kind ? d.text : [])).join("");
      assert.deepEqual(
        [all("reasoning_delta"), all("text_delta"), reply.text],
        [thought, text, text],
      );
    }
  }
});

test("Mistral gets its thinking back with the signature", async (t) => {
  const thinking = { type: "thinking", thinking: [{ type: "text", text: "Hm" }] };
  const chunks = [thinking, { type: "thinking", thinking: [], signature: "signed" }];
  const body = sse(...chunks.map((part) => chunk({ content: [part] }))) + saying("Hi.");
  const { url, requests } = await listen(t, (response) => response.end(body));
  const model = openaiChat({ model: "magistral", baseUrl: url });
  await model(following(await model(HELLO)));
  assert.deepEqual(requests[1].body.messages[1].content[0], { ...thinking, signature: "signed" });
});

test("a reply names its model, and the tokens that are priced apart", async (t) => {
  const chat = {
    prompt_tokens: 10,
    completion_tokens: 7,
    prompt_tokens_details: { cached_tokens: 4, cache_write_tokens: 5 },
    completion_tokens_details: { reasoning_tokens: 6 },
  };
  const claude = {
    input_tokens: 1,
    output_tokens: 7,
    cache_read_input_tokens: 4,
    cache_creation_input_tokens: 5,
    output_tokens_details: { thinking_tokens: 6 },
  };
  const usage = { input: 10, output: 7, cacheRead: 4, cacheWrite: 5, reasoning: 6 };
  for (const [provider, body] of [
    [openaiChat, { choices: [{ message: { content: "Hi." } }], usage: chat }],
    [anthropic, { content: [{ type: "text", text: "Hi." }], usage: claude }],
  ]) {
    for (const model of ["m-2026", undefined]) {
      const { url } = await listen(t, (response) =>
        response.end(JSON.stringify({ ...body, model })),
      );
      const reply = await provider({ model: "m", baseUrl: url })(HELLO);
      assert.deepEqual([reply.model, reply.usage], [model ?? "m", usage]);
    }
  }
});

test("anthropic caches if told to, and asks for fewer tokens where it must", async (t) => {
  const { url, requests } = await listen(t, (response, { body }) => {
    if (body.max_tokens > 8192) return fail(response, 400, "max_tokens: too many for this model");
    response.end(messageStream([[{ type: "text", text: "Hi." }]], "end_turn"));
  });
  const ask = (options) => anthropic({ model: "m", baseUrl: url, ...options })(HELLO);
  await ask({ cache: true });
  assert.deepEqual(
    requests.map(({ body }) => body.max_tokens),
    [32_000, 8192],
  );
  assert.deepEqual(requests[1].body.cache_control, { type: "ephemeral" });
  await assert.rejects(ask({ maxTokens: 9000 }), /too many/);
  await assert.rejects(ask({ cache: "yes" }), { code: "invalid_config" });
});
