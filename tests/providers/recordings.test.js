// Real providers' responses through the built package. tests/wire_recordings.rs tries the splits.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { AskanceError, anthropic, openaiChat, openaiResponses } from "askance";
import { HELLO, listen } from "../support/loopback.js";
import { following } from "../support/strict-apis.js";

const data = process.env.ASKANCE_TEST_DATA;
const read = (file) => readFileSync(join(data, "recordings", file));

// Some recordings are empty turns. After a user's message they would be asked for twice.
const AFTER_A_RESULT = following({ text: "", toolCalls: [{ id: "a", name: "look" }] });

test("each gives its expected result", {
  skip: !data && "ASKANCE_TEST_DATA is unset",
}, async (t) => {
  const index = JSON.parse(read("index.json"));
  assert(index.length >= 74);
  const { url } = await listen(t, (response, { body }) => {
    const { file, status, contentType } = index.find((entry) => entry.file === body.model);
    response.writeHead(status, { "content-type": contentType }).end(read(file));
  });
  for (const { file, api, expect } of index) {
    const provider = api === "anthropic" ? anthropic : openaiChat;
    const asked = provider({ model: file, baseUrl: url })(AFTER_A_RESULT);
    if (expect.error) {
      await assert.rejects(asked, AskanceError, file);
      continue;
    }
    const { text, toolCalls, finish, usage: all } = await asked;
    const usage = { input: all.input, output: all.output };
    const calls = toolCalls.map((call) => ({
      name: call.name,
      arguments: JSON.parse(call.arguments),
    }));
    const got = { text, toolCalls: calls, truncated: finish === "length", usage };
    assert.deepEqual(got, { usage, ...expect }, file);
  }
});

test("each of the Responses API gives its expected result", {
  skip: !data && "ASKANCE_TEST_DATA is unset",
}, async (t) => {
  const index = JSON.parse(read("openai-responses/index.json"));
  assert(index.length >= 40);
  const { url } = await listen(t, (response, { body }) => {
    response.end(read(`openai-responses/${body.model}`));
  });
  for (const { file, expect } of index) {
    const reply = await openaiResponses({ model: file, baseUrl: url })(HELLO);
    const got = {
      texts: reply.text ? [reply.text] : [],
      toolCalls: reply.toolCalls.map(({ name, arguments: text }) => ({
        name,
        arguments: JSON.parse(text),
      })),
      truncated: reply.finish === "length",
      refused: reply.finish === "refusal",
      usage: { cacheRead: 0, reasoning: 0, ...reply.usage },
    };
    assert.deepEqual(got, expect, file);
  }
});
