// The AI SDK's own tools, in an agent.
import assert from "node:assert/strict";
import { test } from "node:test";
import { jsonSchema, tool } from "ai";
import { approve, createAgent } from "askance";
import { fromAiSdkTools } from "askance/interop";
import { z } from "zod";
import { has } from "../support/engine.js";

const inputSchema = z.object({ amount: z.number().default(1) });

function paying(more, options) {
  const ran = [];
  const execute = ({ amount }) => ran.push(amount) && { paid: amount };
  const tools = fromAiSdkTools({ pay: tool({ inputSchema, execute, ...more }) }, options);
  const agent = createAgent({ tools });
  return { agent, ran, pay: (amount, options) => agent.call("pay", { amount }, options) };
}

test("a schema of any kind checks the arguments", async () => {
  const plain = jsonSchema({ type: "object", properties: { amount: { type: "number" } } });
  for (const schema of [inputSchema, plain, () => plain]) {
    const { pay, ran } = paying({ inputSchema: schema });
    has((await pay("much")).result, { outcome: "error" });
    assert.deepEqual((await pay(2)).result, { outcome: "ok", content: '{"paid":2}' });
    assert.deepEqual(ran, [2]);
  }
});

const verdict = ({ amount }) => (amount > 10 ? "user-approval" : undefined);
const GATES = {
  needsApproval: [{ needsApproval: async ({ amount }) => amount > 10 }],
  "a tool's toolApproval": [{ needsApproval: true }, { toolApproval: { pay: verdict } }],
  "one toolApproval for all": [{}, { toolApproval: ({ toolCall }) => verdict(toolCall.input) }],
};
for (const [name, setup] of Object.entries(GATES)) {
  test(`${name} decides which calls wait for a person`, async () => {
    const { agent, pay, ran } = paying(...setup);
    await pay(1);
    const run = await pay(50);
    assert.deepEqual([run.pauseReason, ran], ["confirmation", [1]]);
    await agent.resume(run, approve(run.pending[0]));
    assert.deepEqual(ran, [1, 50]);
  });
}

test("a denied call never runs, even if it is denied only while it waits", async () => {
  let status = "user-approval";
  const { agent, pay, ran } = paying({}, { toolApproval: () => status });
  const waiting = await pay(1);
  status = { type: "denied", reason: "Frozen." };
  for (const run of [await pay(1), await agent.resume(waiting, approve(waiting.pending[0]))]) {
    has(run.result, { outcome: "error", content: /denied.*Frozen/ });
  }
  assert.deepEqual(ran, []);
});

test("a gate that is constant, misspelt or reads the messages asks a person", async () => {
  for (const setup of [
    [{ needsApproval: true }],
    [{ needsApproval: (_, { messages }) => messages.length > 3 }],
    [{}, { toolApproval: { pay: "user_approval" } }],
  ]) {
    has(await paying(...setup).pay(1), { pauseReason: "confirmation" });
  }
});

test("a generator's last value is the result, and the others are progress", async () => {
  async function* execute(_, { context, abortSignal }) {
    yield context;
    yield { aborted: abortSignal.aborted };
    return "ignored, as by the SDK";
  }
  const reports = [];
  const onEvent = ({ progress }) => progress && reports.push(progress);
  const { result } = await paying({ execute }).pay(1, { context: "mine", onEvent });
  assert.deepEqual([reports, result.content], [["mine"], '{"aborted":false}']);
});

test("a function of the SDK's that throws says whether the tool ran", async () => {
  const fail = () => Promise.reject(new Error("Down."));
  const shaping = paying({ toModelOutput: fail });
  has((await shaping.pay(1)).result, { outcome: "error", content: /The tool ran.*Down/ });

  const { agent, pay, ran } = paying({}, { toolApproval: fail });
  const paused = await pay(1);
  const { result } = await agent.resume(paused, approve(paused.pending[0]));
  has(result, { outcome: "error", content: /did not run.*Down/ });
  assert.deepEqual(ran, []);
});

test("toModelOutput shapes the result", async () => {
  const file = { type: "file", mediaType: "image/png", data: { type: "data", data: "iVBORw==" } };
  const resultOf = async (toModelOutput) => (await paying({ toModelOutput }).pay(3)).result;
  has(await resultOf(({ output }) => ({ type: "text", value: `Paid ${output.paid}.` })), {
    content: "Paid 3.",
  });
  has(await resultOf(() => ({ type: "error-text", value: "No." })), { outcome: "error" });
  has(await resultOf(() => ({ type: "content", value: [file] })), {
    content: [{ type: "image", data: "iVBORw==", mediaType: "image/png" }],
  });
});

test("a tool without execute is the host's to run", async () => {
  has(await paying({ execute: undefined }).pay(1), { pauseReason: "external_tool" });
});

test("what cannot be carried over is refused by name", () => {
  for (const [setup, message] of [
    [[{ type: "provider" }], /"pay" is a provider's own tool/],
    [[{ inputSchema: undefined }], /"pay" has no inputSchema/],
    [[{}, { toolApproval: { pey: "user-approval" } }], /"pey"/],
    [[{}, { toolApprovals: {} }], /no option "toolApprovals"/],
  ]) {
    assert.throws(() => paying(...setup), { code: "invalid_config", message });
  }
});
