// A Worker has 128 MB, and the wasm may take half. `large-input.js` measures any other case.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createAgent, tool } from "askance";
import { inChild, MB, watchWasmMemory } from "./child.js";

const wasmMemory = watchWasmMemory();

/** An input, what fills it, its share of the limit, and the MB that it must stay under. */
const CASES = [
  ["message", "escapes", 1, 64],
  ["reply", "accented", 1, 64],
  ["prose answer", "accented", 1, 64],
  ["question answer", "ascii", 1, 64],
  ["fields answer", "ascii", 1, 64],
  ["external result", "keys", 1, 64],
  ["text result", "chinese", 1, 64],
  ["image result", "ascii", 1, 64],
  ["redacted text", "ascii", 1, 64],
  ["redacted JSON", "ascii", 1, 64],
  ["needsInput state", "accented", 1, 64],
  ["gated arguments", "rows", 1, 64],
  ["edited arguments", "ascii", 1, 64],
  ["Zod arguments", "ascii", 1, 64],
  ["OpenAI call", "accented", 1, 64],
  ["100 chats", "accented", 1, 8],
  // These stay outside the wasm, so a small one shows it as well as a large one.
  ["history", "ascii", 0.2, 8],
  ["snapshot", "ascii", 0.1, 8],
];

describe("wasm memory", { concurrency: 2 }, () => {
  for (const [input, filling, share, most] of CASES) {
    test(`${input}, of ${filling}, stays under ${most} MB`, async (t) => {
      const { ending, mb } = await inChild("large-input.js", [input, filling, share]);
      t.diagnostic(`${mb} MB`);
      assert.equal(ending, "completed");
      assert.ok(mb < most);
    });
  }
});

test("an input past a limit is refused before it enters the wasm", async () => {
  const agent = createAgent({ model: () => ({ text: "Done." }) });
  const run = await agent.run("Go.");
  const refusal = (message) => ({ code: "limit_exceeded", message });
  await assert.rejects(agent.send(run, "a".repeat(17 * MB)), refusal(/limit of 16 MB/));
  await assert.rejects(agent.send(run, "字".repeat(6 * MB)), refusal(/limit of 16 MB/));
  const metadata = { readings: Array(200_001).fill(0) };
  await assert.rejects(agent.run("Go.", { metadata }), refusal(/limit of 200000/));

  const model = ({ messages }) =>
    messages[1] ? { text: "Done." } : { toolCalls: [{ name: "read" }] };
  const tools = [tool({ name: "read", execute: () => "字".repeat(6 * MB) })];
  const { messages } = await createAgent({ model, tools }).run("Go.");
  assert.match(messages[2].content, /The tool ran.*limit of 16 MB/);
  assert.ok(wasmMemory()[0] < 4);
});

test("a stored run and its snapshot may hold more values than one input", async () => {
  const call = { name: "keep", arguments: { data: Array(150_000).fill(0) } };
  const tools = [tool({ name: "keep", input: { type: "object", properties: { data: {} } } })];
  const agent = createAgent({ model: () => ({ toolCalls: [call, call] }), tools });
  const restored = await createAgent({ tools }).restore(
    await agent.snapshot(await agent.run("Go.")),
  );
  assert.deepEqual(
    restored.pending.map(({ args }) => args.data.length),
    [150_000, 150_000],
  );
});
