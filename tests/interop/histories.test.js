// Other libraries' histories, as people save them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { tool as aiTool, convertToModelMessages, generateText } from "ai";
import { createAgent, tool } from "askance";
import { fromAiSdkMessages, fromAnthropicMessages, fromOpenAiMessages } from "askance/interop";
import { z } from "zod";
import { faultsIn, has, outcomes, refused, roles } from "../support/engine.js";
import { aiSdkModel } from "./peers.js";

const PNG = "iVBORw0KGgo=";
const PDF = "JVBERi0=";
const text = (text) => ({ type: "text", text });
const image = { type: "image", data: PNG, mediaType: "image/png" };
const pdf = { type: "file", mediaType: "application/pdf", data: PDF, name: "a.pdf" };
const call = (id, n) => ({ id, name: "pay", arguments: `{"n":${n}}` });
const result = (toolCallId, outcome, content) => ({
  role: "tool",
  toolCallId,
  name: "pay",
  content,
  outcome,
});

/** What each of `SAVED` says. */
const WANTED = [
  { role: "user", content: [text("Pay these."), image, pdf] },
  { role: "assistant", content: "", toolCalls: [call("a", 1), call("b", 2), call("c", 3)] },
  result("a", "ok", "Paid."),
  result("b", "unknown", "This call's result was not saved, so it may or may not have run."),
  result("c", "ok", "(no output)"),
  { role: "assistant", content: "One is paid." },
  { role: "user", content: "And now?" },
];

const each = (make) => ["a", "b", "c"].map((id, index) => make(id, { n: index + 1 }));
const [PNG_URL, PDF_URL] = [`data:image/png;base64,${PNG}`, `data:application/pdf;base64,${PDF}`];

const SAVED = {
  "Chat Completions": [
    fromOpenAiMessages,
    [
      { role: "system", content: "Be brief." },
      {
        role: "user",
        name: "someone",
        content: [
          text("Pay these."),
          { type: "image_url", image_url: { url: PNG_URL, detail: "low" } },
          { type: "file", file: { file_data: PDF_URL, filename: "a.pdf" } },
        ],
      },
      {
        role: "assistant",
        content: null,
        refusal: null,
        function_call: null,
        tool_calls: each((id, args) => ({
          id,
          type: "function",
          function: { name: "pay", arguments: JSON.stringify(args) },
        })),
      },
      { role: "tool", tool_call_id: "c", content: "" },
      { role: "tool", tool_call_id: "a", content: "Paid." },
      { role: "assistant", content: "One is paid.", tool_calls: null, annotations: [] },
      { role: "user", content: "And now?", createdAt: 1 },
    ],
  ],
  Responses: [
    fromOpenAiMessages,
    [
      { role: "developer", content: "Be brief." },
      {
        type: "message",
        role: "user",
        content: [
          { type: "input_text", text: "Pay these." },
          { type: "input_image", image_url: PNG_URL },
          { type: "input_file", file_data: PDF_URL, filename: "a.pdf" },
        ],
      },
      ...each((call_id, args) => ({
        type: "function_call",
        call_id,
        name: "pay",
        arguments: JSON.stringify(args),
      })),
      { type: "function_call_output", call_id: "a", output: "Paid." },
      { type: "function_call_output", call_id: "c", output: "" },
      { role: "assistant", content: [{ type: "output_text", text: "One is paid." }] },
      { role: "user", content: "And now?" },
    ],
  ],
  Anthropic: [
    (messages) => fromAnthropicMessages({ system: [text("Be brief.")], messages }),
    [
      {
        role: "user",
        content: [
          { ...text("Pay these."), cache_control: { type: "ephemeral" } },
          { type: "image", source: { type: "base64", media_type: "image/png", data: PNG } },
          { type: "document", title: "a.pdf", source: { type: "base64", data: PDF } },
        ],
      },
      {
        role: "assistant",
        content: each((id, input) => ({ type: "tool_use", id, name: "pay", input })),
      },
      {
        role: "user",
        content: [
          { type: "tool_result", tool_use_id: "a", content: [text("Paid.")] },
          { type: "tool_result", tool_use_id: "c" },
        ],
      },
      { role: "assistant", content: "One is paid.", stop_reason: "end_turn" },
      { role: "user", content: "And now?" },
    ],
    "fromAnthropicMessages",
  ],
  "the AI SDK's model messages": [
    fromAiSdkMessages,
    [
      { role: "system", content: "Be brief." },
      {
        role: "user",
        content: [
          text("Pay these."),
          { type: "image", image: Buffer.from(PNG, "base64") },
          {
            type: "file",
            data: { type: "data", data: PDF },
            mediaType: "application/pdf",
            filename: "a.pdf",
          },
        ],
      },
      {
        role: "assistant",
        content: each((toolCallId, input) => ({
          type: "tool-call",
          toolCallId,
          toolName: "pay",
          input,
        })),
      },
      {
        role: "tool",
        content: [
          { type: "tool-result", toolCallId: "a", output: { type: "text", value: "Paid." } },
          { type: "tool-result", toolCallId: "c", result: "" },
        ],
      },
      { role: "assistant", content: [text("One is paid.")] },
      { role: "user", content: "And now?" },
    ],
  ],
  "the AI SDK's UI messages": [
    fromAiSdkMessages,
    [
      { id: "0", role: "system", parts: [text("Be brief.")] },
      {
        id: "1",
        role: "user",
        parts: [
          text("Pay these."),
          { type: "file", mediaType: "image/png", url: PNG_URL },
          { type: "file", mediaType: "application/pdf", url: PDF_URL, filename: "a.pdf" },
        ],
      },
      {
        id: "2",
        role: "assistant",
        parts: [
          { type: "step-start" },
          ...each((toolCallId, input) => ({
            type: "tool-pay",
            toolCallId,
            input,
            ...{
              a: { state: "output-available", output: "Paid." },
              b: { state: "approval-responded", approval: { id: "x", approved: true } },
              c: { state: "output-available" },
            }[toolCallId],
          })),
          { type: "step-start" },
          text("One is paid."),
        ],
      },
      { id: "3", role: "user", parts: [text("And now?")] },
    ],
  ],
};

const model = () => ({ text: "Fine." });

for (const [format, [convert, saved, name = convert.name]] of Object.entries(SAVED)) {
  test(`${format}: it loads, also from JSON, and none of its calls runs`, async () => {
    const wanted = { instructions: "Be brief.", messages: WANTED };
    assert.deepEqual(convert(saved), wanted);
    assert.deepEqual(convert(JSON.parse(JSON.stringify(saved))), wanted);
    let ran = 0;
    const tools = [tool({ name: "pay", execute: () => ran++ })];
    const run = await createAgent({ model, tools }).run(convert(saved).messages);
    assert.deepEqual([run.text, ran], ["Fine.", 0]);
  });

  test(`${format}: given to run as it is, the error names the converter`, async () => {
    const running = createAgent({ model }).run(JSON.parse(JSON.stringify(saved)));
    await refused(running, "invalid_input", new RegExp(`${name} from "askance/interop"`));
  });
}

test("a mistake in a history of our own names no converter", async () => {
  const running = createAgent({ model }).run(WANTED.slice(0, 3));
  await refused(running, "invalid_input", /no result for the call "b"\.$/);
});

test("a reply that is a list of texts names all the converters", async () => {
  const saved = [{ role: "assistant", content: [text("Hi.")] }, WANTED.at(-1)];
  const running = createAgent({ model }).run(saved);
  await refused(running, "invalid_input", /fromAiSdkMessages or fromAnthropicMessages or from/);
});

test("an empty list of parts does not hide the content beside it", () => {
  const { messages } = fromAiSdkMessages([{ role: "user", content: "Refund.", parts: [] }]);
  assert.deepEqual(messages, [{ role: "user", content: "Refund." }]);
});

test("a cited phrase stays in its sentence, and another format's calls are named", () => {
  const cited = { ...text("30 days"), citations: [{ type: "char_location" }] };
  const content = [text("It says "), cited, text("."), text("Anything else?")];
  assert.deepEqual(fromAnthropicMessages([{ role: "assistant", content, tool_calls: [{}] }]), {
    messages: [{ role: "assistant", content: "It says 30 days.\n\nAnything else?" }],
    omitted: [{ index: 0, what: "tool_calls, which fromOpenAiMessages reads" }],
  });
});

test("what cannot be carried over is named", () => {
  const { messages, omitted } = fromAnthropicMessages([
    { role: "user", content: [text("Look."), { type: "image", source: { file_id: "f" } }] },
    { role: "assistant", content: [{ type: "thinking", thinking: "Hm." }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "gone", content: "1" }] },
    { role: "note", content: "Mine." },
  ]);
  assert.deepEqual(messages, [{ role: "user", content: "Look." }]);
  assert.deepEqual(omitted, [
    { index: 0, what: 'a part of type "image"' },
    { index: 1, what: 'a part of type "thinking"' },
    { index: 2, what: 'a result for "gone", which answers no call' },
    { index: 3, what: 'a message with the role "note"' },
  ]);
});

test("ids that repeat or are missing, and results that came late, find their calls", () => {
  const asks = (...ids) => ({
    role: "assistant",
    tool_calls: ids.map((id) => ({ id, function: { name: "pay", arguments: "{}" } })),
  });
  const { messages } = fromOpenAiMessages([
    asks("x"),
    asks("x", "x"),
    { role: "user", content: "Well?" },
    { role: "tool", tool_call_id: "x", content: "first" },
    { role: "tool", tool_call_id: "x", content: { paid: true } },
    { role: "assistant", content: null, function_call: { name: "pay", arguments: "{}" } },
    { role: "function", name: "pay", content: "old" },
  ]);
  assert.deepEqual(faultsIn(messages), []);
  assert.deepEqual(outcomes({ messages }), ["unknown", "ok", "ok", "ok"]);
  const told = messages.filter(({ outcome }) => outcome === "ok").map(({ content }) => content);
  assert.deepEqual(told, ["first", '{"paid":true}', "old"]);
});

test("what the AI SDK itself wrote of an approval loads, answered or not", async () => {
  const tools = { pay: aiTool({ inputSchema: z.object({}), needsApproval: true, execute() {} }) };
  const asked = [{ role: "user", content: "Pay." }];
  const reply = await generateText({ model: aiSdkModel("pay", {}), tools, messages: asked });
  const saved = [...asked, ...reply.response.messages];
  assert.deepEqual(outcomes(fromAiSdkMessages(saved)), ["unknown"]);

  const { approvalId } = reply.content.find(({ type }) => type === "tool-approval-request");
  const no = { type: "tool-approval-response", approvalId, approved: false, reason: "Too much." };
  const denied = fromAiSdkMessages([...saved, { role: "tool", content: [no] }]);
  assert.equal(roles(denied), "user assistant tool");
  has(denied.messages[2], { outcome: "rejected", content: /Too much/ });
  assert.equal(denied.omitted, undefined);
});

test("UI messages give what the AI SDK's own model messages of them give", async () => {
  const part = (toolCallId, more) => ({ type: "tool-pay", toolCallId, input: { n: 1 }, ...more });
  const parts = [
    text("Paying."),
    part("a", { state: "output-available", output: { paid: true } }),
    part("b", { state: "output-error", errorText: "No funds." }),
    { type: "step-start" },
    text("Done."),
  ];
  const page = [
    { role: "user", parts: [text("Pay.")] },
    { role: "assistant", parts },
  ];
  assert.deepEqual(fromAiSdkMessages(page), fromAiSdkMessages(await convertToModelMessages(page)));
  assert.deepEqual(outcomes(fromAiSdkMessages(page)), ["ok", "error"]);
});

test("what is no history is refused, with its place", () => {
  for (const convert of [fromAiSdkMessages, fromAnthropicMessages, fromOpenAiMessages]) {
    assert.throws(() => convert("Hello."), { code: "invalid_input", message: /takes a list/ });
    for (const wrong of [null, {}, { role: "user", content: 5 }]) {
      assert.throws(() => convert([{ role: "user", content: "Hi." }, wrong]), {
        code: "invalid_input",
        message: /cannot read messages\[1\]/,
      });
    }
  }
});
