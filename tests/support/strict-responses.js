// The rules and the stream of OpenAI's Responses API, at an account that may store nothing.
import assert from "node:assert/strict";
import { sse } from "./loopback.js";
import { checkMedia, checkStrictSchema, checkToolSchema } from "./strict-content.js";

const serialOf = (item) => item?.id?.split("_")[1];

export function checkResponses({ input, tools = [], store, text, previous_response_id }) {
  assert(store === false && !previous_response_id, "Nothing may be stored");
  for (const tool of tools) {
    assert.deepEqual([tool.type, tool.strict], ["function", false]);
    checkToolSchema("openai", tool.parameters);
  }
  if (text?.format?.strict) checkStrictSchema(text.format.schema, true);
  checkMedia(input);
  const [ids, open, reasoned] = [new Set(), new Set(), new Set()];
  for (const [at, item] of input.entries()) {
    if (item.type === "reasoning") {
      assert(item.encrypted_content === `sealed ${item.id}`, `Item with id ${item.id} not found`);
      assert(serialOf(input[at + 1]) === serialOf(item), "reasoning without its following item");
      reasoned.add(serialOf(item));
    } else if (item.id) {
      assert(reasoned.has(serialOf(item)), `${item.id} came without its reasoning item`);
    }
    if (item.type === "function_call") {
      assert(/^.{1,64}$/.test(item.call_id) && !ids.has(item.call_id), `bad id ${item.call_id}`);
      assert.match(item.name, /^[\w-]{1,64}$/);
      assert.match(item.arguments, /^\{.*\}$/s);
      ids.add(item.call_id);
      open.add(item.call_id);
    } else if (item.type === "function_call_output") {
      assert(open.delete(item.call_id) && item.output.length > 0, "a result without its call");
    } else if (item.type !== "reasoning") {
      assert(open.size === 0 && item.content.length > 0, "a message that is empty or too early");
      if (item.id) assert(item.phase, "a message without its phase");
    }
  }
  assert.equal(open.size, 0, "No tool output found for a function call");
}

/** A whole stream: reasoning, then the text, then the calls. */
export function responseStream({ text, calls = [], cut, thought = "Let me see." }, serial = 0) {
  const reasoning = {
    type: "reasoning",
    id: `rs_${serial}`,
    summary: [{ type: "summary_text", text: thought }],
    encrypted_content: `sealed rs_${serial}`,
  };
  const message = {
    type: "message",
    id: `msg_${serial}`,
    role: "assistant",
    status: "completed",
    phase: calls.length > 0 ? "commentary" : "final_answer",
    content: [{ type: "output_text", text, annotations: [] }],
  };
  const uses = calls.map(([name, input], index) => {
    const isCut = cut && index === calls.length - 1;
    const written = JSON.stringify(input).slice(0, isCut ? -1 : undefined);
    const ids = { id: `fc_${serial}_${index}`, call_id: `call_${serial}_${index}` };
    const status = isCut ? "incomplete" : "completed";
    const item = { type: "function_call", ...ids, name, arguments: written, status };
    return [item, "function_call_arguments", written];
  });
  const items = [
    [reasoning, "reasoning_summary_text", thought],
    ...(text ? [[message, "output_text", text]] : []),
    ...uses,
  ];
  const response = {
    model: "the-snapshot",
    output: items.map(([item]) => item),
    incomplete_details: cut ? { reason: "max_output_tokens" } : null,
    usage: { input_tokens: 5, output_tokens: 7 },
  };
  const events = items.flatMap(([item, kind, delta], output_index) => {
    const { type, id, call_id, name } = item;
    return [
      { type: "response.output_item.added", output_index, item: { type, id, call_id, name } },
      { type: `response.${kind}.delta`, output_index, item_id: id, delta },
      { type: "response.output_item.done", output_index, item },
    ];
  });
  return sse(...events, { type: cut ? "response.incomplete" : "response.completed", response });
}
