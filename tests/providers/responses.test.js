// What is particular to OpenAI's two APIs. history.test.js and runs.test.js cover what is shared.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openaiChat, openaiResponses } from "askance";
import { fail, HELLO, listen, saying, sse } from "../support/loopback.js";
import { following, strictApi } from "../support/strict-apis.js";
import { responseStream } from "../support/strict-responses.js";

const tools = [{ name: "look", inputSchema: { type: "object" } }];
const LOOK = { text: "One moment.", calls: [["look", { at: "sky" }]] };
const outline = ({ body }) => body.input.slice(1).map((item) => [item.id, item.phase]);
const NONE = [undefined, undefined];

/** A model whose server sends these events, with the prefix of their types left out. */
async function streaming(t, ...events) {
  const named = events.map((event) => ({ ...event, type: `response.${event.type}` }));
  const { url, requests } = await listen(t, (response) => response.end(sse(...named)));
  return { model: openaiResponses({ model: "m", baseUrl: url, maxRetries: 0 }), requests };
}

test("a request stores nothing, and goes to /responses however baseUrl is written", async (t) => {
  const { url, requests } = await listen(t, (response) => response.end(responseStream(LOOK)));
  for (const path of ["/v1", "/v1/responses/"]) {
    const model = openaiResponses({ model: "m", baseUrl: url + path, apiKey: "key" });
    assert.equal((await model({ ...HELLO, instructions: "Be brief." })).model, "the-snapshot");
    const { path: asked, headers, body } = requests.at(-1);
    assert.deepEqual([asked, headers.authorization], ["/v1/responses", "Bearer key"]);
    assert.deepEqual(body, {
      model: "m",
      instructions: "Be brief.",
      input: HELLO.messages,
      stream: true,
      store: false,
      include: ["reasoning.encrypted_content"],
    });
  }
  const overriding = openaiResponses({ model: "m", baseUrl: url, body: { input: "Hi" } });
  await assert.rejects(overriding(HELLO), { code: "invalid_config" });
});

test("a turn goes back as it came, or else without reasoning and ids", async (t) => {
  const { model, requests, refusals } = await strictApi(t, "responses", [LOOK]);
  const reply = await model({ ...HELLO, tools });
  await model(following(reply, tools));
  const asItCame = [["rs_0", undefined], ["msg_0", "commentary"], ["fc_0_0", undefined], NONE];
  assert.deepEqual(outline(requests[1]), asItCame);

  await model(following({ ...reply, text: "Edited." }, tools));
  assert.deepEqual(outline(requests[2]), [NONE, NONE, NONE]);
  assert.equal(requests[2].body.input[1].content, "Edited.");

  const [reasoning] = reply.providerData.value.blocks;
  reasoning.encrypted_content = null;
  await model(following(reply, tools));
  assert.deepEqual(outline(requests[3]), [[undefined, "commentary"], NONE, NONE]);
  assert.deepEqual(refusals, []);

  reasoning.encrypted_content = "sealed under another account's key";
  assert.equal((await model(following(reply, tools))).text, "Done.");
  assert.deepEqual(outline(requests.at(-1)), outline(requests[3]));
});

test("messages stay apart, whichever events a server leaves out", async (t) => {
  const output = ["commentary", "final_answer"].map((phase, index) => {
    const content = [{ type: "output_text", text: `Part ${index}.` }];
    return { type: "message", role: "assistant", id: `msg_${index}`, phase, content };
  });
  const done = output.map((item) => ({ type: "output_item.done", item }));
  const half = { type: "output_text.delta", output_index: 0, delta: "Pa" };
  const end = (items) => ({ type: "completed", response: { output: items } });
  for (const events of [
    [end(output)],
    [...done, end([])],
    [done[0], end(output)],
    [half, end(output)],
  ]) {
    const { model, requests } = await streaming(t, ...events);
    const reply = await model(HELLO);
    assert.equal(reply.text, "Part 0.\n\nPart 1.");
    await model(following(reply));
    assert.deepEqual(requests[1].body.input.slice(1, 3), output);
  }
});

test("a response that failed has a code, and one that a filter cut is a refusal", async (t) => {
  const codes = { rate_limit_exceeded: "rate_limit", server_error: "model_failed" };
  for (const [given, code] of Object.entries(codes)) {
    const response = { error: { code: given, message: "Sorry" } };
    const { model } = await streaming(t, { type: "failed", response });
    await assert.rejects(model(HELLO), { code, message: "Sorry" });
  }
  const response = { incomplete_details: { reason: "content_filter" } };
  const { model } = await streaming(t, { type: "incomplete", response });
  assert.equal((await model(HELLO)).finish, "refusal");
});

test("Chat Completions gets tools without reasoning, or the error says what to use", async (t) => {
  const { url, requests } = await listen(t, (response, { body }) => {
    if (body.reasoning_effort !== "none") {
      return fail(response, 400, "Function tools with reasoning_effort are not supported");
    }
    if (body.model === "gpt-6-luna") return response.end(saying("Hi."));
    fail(response, 400, "Unsupported value: 'reasoning_effort' does not support 'none'");
  });
  const ask = (model, body) => openaiChat({ model, baseUrl: url, body })({ ...HELLO, tools });
  assert.equal((await ask("gpt-6-luna")).text, "Hi.");
  await assert.rejects(ask("gpt-6.2-sol"), /use openaiResponses/);
  await assert.rejects(ask("gpt-6-luna", { reasoning_effort: "high" }), /use openaiResponses/);
  assert.equal(requests.length, 5);
});
