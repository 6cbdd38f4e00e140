// Every address that a block names is turned to a stand-in on loopback.
import assert from "node:assert/strict";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { createAgent, openaiChat } from "askance";
import { listen, saying } from "../../support/loopback.js";
import { messageStream } from "../../support/strict-apis.js";
import { responseStream } from "../../support/strict-responses.js";
import { runFragment } from "../run.js";

const env = { OPENAI_API_KEY: "openai-key", ANTHROPIC_API_KEY: "anthropic-key" };

/** Returns the address, model and key of each request. */
async function standIn(t) {
  const claude = messageStream([[{ type: "text", text: "Hi." }]], "end_turn");
  const asked = [];
  const { url } = await listen(t, (response, { path, headers, body }) => {
    const address = decodeURIComponent(path.slice(1));
    asked.push([address, body.model, headers.authorization ?? headers["x-api-key"]]);
    response.setHeader("content-type", "text/event-stream");
    if (address.endsWith("/responses")) response.end(responseStream({ text: "Hi." }));
    else response.end(address.endsWith("/messages") ? claude : saying("Hi."));
  });
  const { fetch } = globalThis;
  t.mock.method(globalThis, "fetch", async (...given) => {
    const request = new Request(...given);
    const init = { method: "POST", headers: request.headers, body: await request.text() };
    return fetch(`${url}/${encodeURIComponent(request.url)}`, init);
  });
  return asked;
}

async function assertReplies(model) {
  const { text, error } = await createAgent({ model }).run("Hello");
  assert.equal(text, "Hi.", error?.message);
}

const GPT = ["https://api.openai.com/v1/responses", "gpt-6.2-sol", "Bearer openai-key"];

export default {
  "docs/models.md": {
    async fromAiSdk(code, t) {
      const asked = await standIn(t);
      const google = createOpenAICompatible({ name: "google", baseURL: "http://127.0.0.1" });
      const { gpt, local, claude, gemini } = await runFragment(code, t, { env, google });
      for (const model of [gpt, local, claude, gemini]) await assertReplies(model);
      assert.deepEqual(asked, [
        GPT,
        ["http://localhost:11434/v1/chat/completions", "qwen3", undefined],
        ["https://api.anthropic.com/v1/messages", "claude-sonnet-5-6", "anthropic-key"],
        ["http://127.0.0.1/chat/completions", "gemini-3.8-flash", undefined],
      ]);
    },
    async "await model("(code, t) {
      await standIn(t);
      const deltas = [];
      const { reply } = await runFragment(code, t, {
        model: openaiChat({ model: "any", baseUrl: "http://127.0.0.1" }),
        signal: t.signal,
        emit: (delta) => deltas.push(delta),
      });
      assert.deepEqual([reply.text, deltas], ["Hi.", [{ type: "text_delta", text: "Hi." }]]);
    },
  },
};
