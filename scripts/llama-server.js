// node scripts/llama-server.js [address]: a pause, an approval and a resume against a real model.
// Build first, and start `llama-server --jinja` with a model whose template has tools.
import assert from "node:assert/strict";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { anthropic, approve, createAgent, fromAiSdk, openaiChat, tool } from "askance";
import { Failure, main } from "./lib/shell.js";

const baseUrl = `${(process.argv[2] ?? "http://127.0.0.1:8080").replace(/(\/v1)?\/*$/, "")}/v1`;
const model = "local";
const sdk = createOpenAICompatible({ name: "llama", baseURL: baseUrl, includeUsage: true });
const fields = { temperature: 0, max_tokens: 200 };

/**
 * A small model cannot be relied on to choose, so it is told whether it must call a tool.
 * @type {Record<string, (mustCall: boolean) => import("askance").Model>}
 */
const CLIENTS = {
  openaiChat: (mustCall) =>
    openaiChat({
      model,
      baseUrl,
      body: { ...fields, tool_choice: mustCall ? "required" : "none" },
    }),
  anthropic: (mustCall) =>
    anthropic({
      model,
      baseUrl,
      body: { ...fields, tool_choice: { type: mustCall ? "any" : "none" } },
    }),
  fromAiSdk: (mustCall) => {
    const toolChoice = { type: mustCall ? "required" : "none" };
    return fromAiSdk(sdk(model), {
      settings: { temperature: 0, maxOutputTokens: 200, toolChoice },
    });
  },
};

/** @param {import("askance").Run} run @param {import("askance").RunStatus} status */
function expectStatus(run, status) {
  if (run.status === status) return;
  throw new Failure(`The run is ${run.status}, not ${status}. ${run.error?.message ?? ""}`);
}

/** @param {string} name @param {(mustCall: boolean) => import("askance").Model} client */
async function pauseAndResume(name, client) {
  /** @type {unknown[]} */
  const executed = [];
  const getWeather = tool({
    name: "get_weather",
    description: "Get the weather in a city.",
    input: {
      type: "object",
      properties: { city: { type: "string", enum: ["Paris", "Tokyo"] } },
      required: ["city"],
    },
    requiresConfirmation: true,
    execute: (args) => executed.push(args) && "Sunny, 21 degrees.",
  });

  const before = createAgent({ model: client(true), tools: [getWeather] });
  const paused = await before.run("What is the weather in Paris?");
  expectStatus(paused, "awaiting_input");
  assert.deepEqual(executed, []);

  // Another agent with a store of its own, as in another process.
  const after = createAgent({ model: client(false), tools: [getWeather] });
  await after.restore(await before.snapshot(paused));
  /** @type {string[]} */
  const deltas = [];
  const approvals = paused.pending.map((request) => approve(request));
  const run = await after.resume(paused.id, approvals, {
    onEvent: (event) => event.type === "text_delta" && deltas.push(event.text),
  });
  expectStatus(run, "completed");
  const shown = paused.pending.map(({ args }) => args);
  assert.deepEqual(executed, shown);
  assert.equal(deltas.join(""), run.text);
  assert(deltas.length > 0 && run.usage.output > paused.usage.output);

  const answer = `${JSON.stringify(run.text?.slice(0, 80))} in ${deltas.length} deltas`;
  console.log(`✔ ${name}: approved ${JSON.stringify(shown)}, then ${answer}`);
}

await main(async () => {
  for (const [name, client] of Object.entries(CLIENTS)) await pauseAndResume(name, client);
});
