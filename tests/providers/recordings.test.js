// Real providers' responses through the built package. tests/wire_recordings.rs tries the splits.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { AskanceError, anthropic, openaiChat } from "askance";
import { HELLO, listen } from "../support/loopback.js";

const data = process.env.ASKANCE_TEST_DATA;
const read = (file) => readFileSync(join(data, "recordings", file));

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
    const asked = provider({ model: file, baseUrl: url })(HELLO);
    if (expect.error) {
      await assert.rejects(asked, AskanceError, file);
      continue;
    }
    const { text, toolCalls, finish, usage } = await asked;
    const calls = toolCalls.map((call) => ({
      name: call.name,
      arguments: JSON.parse(call.arguments),
    }));
    const got = { text, toolCalls: calls, truncated: finish === "length", usage };
    assert.deepEqual(got, { usage, ...expect }, file);
  }
});
