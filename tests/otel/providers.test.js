// The built-in models name themselves in their spans.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createAgent, openaiChat } from "askance";
import { fail, listen } from "../support/loopback.js";
import { strictApi } from "../support/strict-apis.js";
import { traced } from "./sdk.js";

/** The name, provider and requested model of the one model call in a run. */
async function labelsOf(model) {
  const { telemetry, spans } = traced();
  await createAgent({ model, telemetry }).run("Hello.");
  const [{ name, attributes }] = spans("chat");
  return [name, attributes["gen_ai.provider.name"], attributes["gen_ai.request.model"]];
}

const PROVIDERS = {
  responses: "openai",
  openai: "openai",
  anthropic: "anthropic",
  "anthropic via AI SDK": "anthropic",
};

for (const [kind, provider] of Object.entries(PROVIDERS)) {
  test(`${kind}: a span has the provider and the requested model`, async (t) => {
    const { model } = await strictApi(t, kind, [], "m-1");
    assert.deepEqual(await labelsOf(model), ["chat m-1", provider, "m-1"]);
  });
}

test("a failed call has them too, and the host may name another provider", async (t) => {
  const { url } = await listen(t, (response) => fail(response, 401, "No key."));
  const model = Object.assign(openaiChat({ model: "m-1", baseUrl: url }), { provider: "groq" });
  assert.deepEqual(await labelsOf(model), ["chat m-1", "groq", "m-1"]);
});
