// Loopback servers that refuse what the real ones are known to refuse.
import assert, { AssertionError } from "node:assert/strict";
import { createHash } from "node:crypto";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { anthropic, fromAiSdk, openaiChat, openaiResponses } from "askance";
import { chunk, fail, HELLO, listen, sse } from "./loopback.js";
import { checkMedia, checkStrictSchema, checkToolSchema } from "./strict-content.js";
import { checkResponses, responseStream } from "./strict-responses.js";

const NAME = /^[\w-]{1,64}$/;
const THOUGHT = "Let me see.";
const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

/** How each vendor writes its reasoning and ids, and what it demands of an assistant message. */
const VENDORS = {
  openai: { model: "gpt-5.5" },
  mistral: {
    model: "mistral-large-latest",
    id: (serial) => `m${String(serial).padStart(8, "0")}`,
    check(message, [result, next]) {
      for (const { id } of message.tool_calls ?? []) assert.match(id, /^[a-zA-Z0-9]{9}$/);
      assert(!(result && next?.role === "user"), "Unexpected role 'user' after role 'tool'");
    },
  },
  deepseek: {
    model: "deepseek-v4-flash",
    field: "reasoning_content",
    thinking: halves(THOUGHT).map((reasoning_content) => ({ reasoning_content })),
    check(message) {
      const expected = isOwn(message, "deepseek") ? [THOUGHT] : ["", THOUGHT];
      const complaint = "The reasoning_content in the thinking mode must be passed back to the API";
      assert(expected.includes(message.reasoning_content), complaint);
    },
  },
  groq: {
    model: "deepseek-r1-distill-llama-70b",
    field: "reasoning",
    thinking: [{ reasoning: THOUGHT }],
  },
  gemini: {
    model: "gemini-3.8-flash",
    extra: { google: { thought_signature: "signed" } },
    check(message) {
      if (!message.tool_calls) return;
      const signature = message.tool_calls[0].extra_content?.google.thought_signature;
      const expected = isOwn(message, "gemini") ? "signed" : "skip_thought_signature_validator";
      assert(signature === expected, "Function call is missing a thought_signature");
    },
  },
  openrouter: {
    model: "anthropic/claude-sonnet-4.6",
    field: "reasoning_details",
    thinking: [...halves(THOUGHT).map((text) => ({ text })), { signature: "signed" }].map(
      (fragment) => ({ reasoning_details: [{ type: "reasoning.text", index: 0, ...fragment }] }),
    ),
    check(message) {
      if (!isOwn(message, "openrouter")) return;
      const detail = { type: "reasoning.text", index: 0, text: THOUGHT, signature: "signed" };
      assert.deepEqual(message.reasoning_details, [detail]);
    },
  },
};

const isOwn = (message, vendor) => message.tool_calls?.[0]?.id.startsWith(vendor);

function checkChat(name, { messages, tools, response_format: format }) {
  const vendor = VENDORS[name];
  assert(name !== "openai" || !(tools?.length > 128), "tools: expected maximum length 128");
  const reader = name === "openrouter" ? "anthropic" : name;
  for (const tool of tools ?? []) checkToolSchema(reader, tool.function.parameters);
  if (format?.json_schema?.strict) checkStrictSchema(format.json_schema.schema, true);
  checkMedia(messages);
  assert(tools === undefined || tools.length > 0, "tools is empty");
  assert.notEqual(messages.at(-1).role, "assistant");
  const ids = new Set();
  const rest = [...messages];
  for (let message = rest.shift(); message; message = rest.shift()) {
    const { role, content, tool_calls: calls, ...others } = message;
    assert.notEqual(role, "tool", "a result without its call");
    assert(calls ? calls.length > 0 : content.length > 0, "an empty message");
    const unknown = Object.keys(others).filter((key) => key !== vendor.field);
    assert.deepEqual(unknown, [], `property '${unknown}' is unsupported`);
    let result;
    for (const { id, type, function: called, extra_content } of calls ?? []) {
      assert(id && id.length <= 40 && !ids.has(id), `bad id ${id}`);
      assert(type === "function" && (vendor.extra || !extra_content), "an unknown field");
      assert.match(called.name, NAME);
      assert.match(called.arguments, /^\{.*\}$/s);
      ids.add(id);
      result = rest.shift();
      assert.deepEqual([result?.role, result?.tool_call_id], ["tool", id]);
      assert.match(result.content, /\S/);
    }
    if (role === "assistant") vendor.check?.(message, [result, rest[0]]);
  }
}

function chatStream(name, serial, { text = "", calls = [], cut }) {
  const { thinking = [], extra, id = (number) => `${name}:${number}` } = VENDORS[name];
  const fragments = calls.flatMap(([tool, input], index) => {
    const [head, tail] = halves(JSON.stringify(input));
    const start = { id: id(serial * 10 + index), type: "function" };
    if (extra && index === 0) start.extra_content = extra;
    return [
      { index, ...start, function: { name: tool, arguments: head } },
      { index, function: { arguments: tail } },
    ];
  });
  const deltas = [
    ...thinking,
    ...halves(text).map((content) => ({ content })),
    ...(cut ? fragments.slice(0, -1) : fragments).map((call) => ({ tool_calls: [call] })),
  ];
  const finish = cut ? "length" : calls.length > 0 ? "tool_calls" : "stop";
  const usage = { choices: [], usage: { prompt_tokens: 5, completion_tokens: 7 } };
  return `${sse(...deltas.map((delta) => chunk(delta)), chunk({}, finish), usage)}data: [DONE]\n\n`;
}

/** A signature holds only under the instructions, tools and messages that it was made under. */
const sign = ({ system, tools }, messages) =>
  createHash("sha256")
    .update(JSON.stringify([system, tools, messages]))
    .digest("base64");

function checkMessages(body) {
  const { messages, system = "none", tools = [] } = body;
  assert(
    Number.isInteger(body.max_tokens) && body.max_tokens > (body.thinking?.budget_tokens ?? 0),
  );
  assert.match(system[0]?.text ?? system, /\S/);
  for (const tool of tools) checkToolSchema("anthropic", tool.input_schema);
  if (body.output_config?.format) checkStrictSchema(body.output_config.format.schema, false);
  checkMedia(messages);
  const ids = new Set();
  let open = [];
  let loopStart;
  for (const [at, { role, content }] of messages.entries()) {
    assert.equal(role, at % 2 ? "assistant" : "user");
    assert(content.length > 0, "an empty message");
    const answered = content.filter(({ type }) => type === "tool_result");
    assert.deepEqual(answered, content.slice(0, open.length));
    assert.deepEqual(
      answered.map((block) => block.tool_use_id),
      open,
    );
    open = [];
    if (role === "user" && answered.length === 0) loopStart = messages[at + 1];
    for (const block of content) {
      if (block.type === "text") assert.match(block.text, /\S/);
      if (block.type === "tool_result") assert(block.content.length > 0, "an empty result");
      if (block.type === "thinking") {
        const holds =
          block.thinking === THOUGHT && block.signature === sign(body, messages.slice(0, at));
        assert(holds, "The thinking block is bound to a different conversation");
      }
      if (block.type === "tool_use") {
        assert(/^[\w-]+$/.test(block.id) && !ids.has(block.id), `bad id ${block.id}`);
        assert.match(block.name, NAME);
        assert.equal(block.input.constructor, Object);
        ids.add(block.id);
        open.push(block.id);
      }
    }
  }
  assert.equal(messages.at(-1).role, "user");
  if (body.thinking && loopStart) assert.equal(loopStart.content[0].type, "thinking");
}

/** Events, each named after its type. A block is its start and then its deltas. */
export function messageStream(blocks, stop_reason) {
  const usage = { input_tokens: 5, output_tokens: 7 };
  const events = [
    { type: "message_start", message: { id: "msg", role: "assistant", content: [], usage } },
    ...blocks.flatMap(([content_block, ...deltas], index) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason }, usage },
    { type: "message_stop" },
  ];
  return events.map((event) => `event: ${event.type}\n${sse(event)}`).join("");
}

function claudeStream(body, serial, { text, calls = [], cut }) {
  const thinking = [
    { type: "thinking", thinking: "" },
    ...halves(THOUGHT).map((words) => ({ type: "thinking_delta", thinking: words })),
    { type: "signature_delta", signature: sign(body, body.messages) },
  ];
  const words = halves(text ?? "").map((half) => ({ type: "text_delta", text: half }));
  const uses = calls.map(([name, input], index) => [
    { type: "tool_use", id: `toolu_${serial}_${index}`, name, input: {} },
    ...halves(JSON.stringify(input)).map((json) => ({
      type: "input_json_delta",
      partial_json: json,
    })),
  ]);
  if (cut) uses.at(-1).pop();
  const blocks = [
    body.thinking && thinking,
    text && [{ type: "text", text: "" }, ...words],
    ...uses,
  ];
  const reason = cut ? "max_tokens" : calls.length > 0 ? "tool_use" : "end_turn";
  return messageStream(blocks.filter(Boolean), reason);
}

const SDK_THINKING = { anthropic: { thinking: { type: "enabled", budgetTokens: 1024 } } };

function client(kind, url, model) {
  const sdk = { baseURL: url, apiKey: "key-for-tests", includeUsage: true };
  const onWarning = () => {};
  if (kind === "responses") return openaiResponses({ model, baseUrl: url });
  if (kind === "anthropic") {
    const body = { thinking: { type: "enabled", budget_tokens: 10_000 } };
    return anthropic({ model, baseUrl: url, body });
  }
  if (kind === "anthropic via AI SDK") {
    return fromAiSdk(createAnthropic(sdk)(model), {
      settings: { providerOptions: SDK_THINKING },
      onWarning,
    });
  }
  return kind.endsWith("via AI SDK")
    ? fromAiSdk(createOpenAICompatible({ ...sdk, name: "strict" })(model), { onWarning })
    : openaiChat({ model, baseUrl: url });
}

export const KINDS = [
  ...Object.keys(VENDORS),
  "responses",
  "anthropic",
  ...["anthropic", "deepseek", "gemini", "mistral"].map((name) => `${name} via AI SDK`),
];

/**
 * A server of this kind and a `model` that calls it. Each of `turns` is
 * `{ text?, calls?: [name, input][], cut? }`; after the last it says "Done.".
 * `refusals` gathers its reasons for every 400. With `alias` the model's name gives no hint.
 */
export async function strictApi(t, kind, turns = [], alias = undefined) {
  const [name] = kind.split(" ");
  const [script, refusals] = [[...turns], []];
  const server = await listen(t, (response, { body }, serial) => {
    try {
      if (name === "anthropic") checkMessages(body);
      else if (name === "responses") checkResponses(body);
      else checkChat(name, body);
    } catch (error) {
      refusals.push(error instanceof AssertionError ? error.message : error.stack);
      return fail(response, 400, error.message);
    }
    const turn = script.shift() ?? { text: "Done." };
    response.setHeader("content-type", "text/event-stream");
    if (name === "anthropic") response.end(claudeStream(body, serial, turn));
    else if (name === "responses") response.end(responseStream(turn, serial));
    else response.end(chatStream(name, serial, turn));
  });
  const usual = name === "responses" ? "gpt-6.2-sol" : "claude-sonnet-4-5";
  const model = client(kind, server.url, alias ?? VENDORS[name]?.model ?? usual);
  return { ...server, model, refusals };
}

/** The request that follows a reply to `HELLO`, with a failed result for each call. */
export function following({ text, toolCalls, providerData }, tools = []) {
  const results = toolCalls.map(({ id, name }) => {
    return { role: "tool", toolCallId: id, name, content: "No.", outcome: "rejected" };
  });
  const said = { role: "assistant", content: text, toolCalls, providerData };
  return { tools, messages: [...HELLO.messages, said, ...results] };
}
