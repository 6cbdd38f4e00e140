// Takes one large input through a whole run, and prints how that ended and the wasm's memory.
// Usage: node large-input.js <input> <filling> [share of the limit]
import { createServer } from "node:http";
import {
  anthropic,
  askUser,
  askUserQuestion,
  createAgent,
  getUserInput,
  needsInput,
  openaiChat,
  respond,
  tool,
  toolContent,
} from "askance";
import { saying } from "../support/loopback.js";
import { MB, watchWasmMemory } from "./child.js";

const VALUES = 200_000;
const [name, filling, share = 1] = process.argv.slice(2);
const wasmMemory = watchWasmMemory();

/** Each makes a value of this size as a string, or with `isJson` as JSON. */
const FILLINGS = {
  ascii: (bytes) => "a".repeat(bytes),
  // One such letter is enough for a naive copy to reserve three bytes for each of the rest.
  accented: (bytes) => `é${"a".repeat(bytes - 2)}`,
  chinese: (bytes) => "字".repeat(bytes / 3),
  escapes: (bytes, isJson) => '"\n'.repeat(bytes / (isJson ? 4 : 2)),
  numbers: () => Array(VALUES * share - 100).fill(1),
  rows: () => Array.from({ length: (VALUES * share - 100) / 2 }, (_, id) => ({ id })),
  keys: () =>
    Object.fromEntries(Array.from({ length: VALUES * share - 100 }, (_, n) => [`k${n}`, 1])),
};
const large = (mb, isJson) => FILLINGS[filling](Math.floor(mb * MB * share) - 1024, isJson);

const OPEN = { type: "object", additionalProperties: true };
const GATED = { input: OPEN, requiresConfirmation: true };
const work = (options) => tool({ name: "work", execute: () => "done", ...options });
const done = () => ({ text: "Done." });

/** The model calls the tool once, and each pause gets the next of `inputs`. */
async function call(called, args = {}, ...inputs) {
  const toolCalls = [{ name: called.name, arguments: args }];
  const model = ({ messages }) => (messages.length === 1 ? { toolCalls } : done());
  const agent = createAgent({ model, tools: [called] });
  let run = await agent.run("Go.");
  for (const input of inputs) run = await agent.resume(run, respond(run.pending[0], input));
  return run;
}

const withSecret = (execute) => {
  const input = { type: "object", properties: { pin: { type: "string" } } };
  return call(work({ input, secretFields: ["pin"], execute }), {}, { pin: "hunter2" });
};

async function zod() {
  const { z } = await import("zod");
  return z.object({ data: z.unknown(), mode: z.string().default("fast") });
}

const history = (mb, chars) =>
  Array.from({ length: Math.floor((mb * MB * share) / chars) | 1 }, (_, index) => ({
    role: index % 2 ? "assistant" : "user",
    content: FILLINGS[filling](chars),
  }));

/** A provider that answers once this many requests are open. */
async function provider(together = 1) {
  const open = [];
  const server = createServer((request, response) => {
    request.resume().on("end", () => {
      if (open.push(response) < together) return;
      const message = {
        type: "message",
        content: [{ type: "text", text: "Done." }],
        stop_reason: "end_turn",
      };
      const body = request.url.endsWith("/messages") ? JSON.stringify(message) : saying("Done.");
      for (const waiting of open.splice(0)) waiting.end(body);
    });
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening).unref());
  return { model: "m", baseUrl: `http://127.0.0.1:${server.address().port}` };
}

const YES = { approved: true };
const INPUTS = {
  "first message": () => createAgent({ model: done }).run(large(16)),
  async message() {
    const agent = createAgent({ model: done });
    return agent.send(await agent.run("Go."), large(16));
  },
  reply: () => createAgent({ model: () => ({ text: large(16) }) }).run("Go."),
  "prose answer": () => call(askUser(), { question: "Well?" }, large(16)),
  "question answer": () => {
    const questions = [
      { question: "Which?", header: "Pick", options: [{ label: "A" }, { label: "B" }] },
    ];
    return call(
      askUserQuestion(),
      { questions },
      { "Which?": { values: [], freeText: large(16) } },
    );
  },
  "fields answer": () =>
    call(getUserInput(), { fields: [{ field_name: "data" }] }, { data: large(16) }),
  "tool fields answer": () => {
    const input = { type: "object", properties: { data: {} } };
    return call(work({ input, userInputFields: ["data"] }), {}, { data: large(16) });
  },
  "external result": () => call(tool({ name: "work" }), {}, { result: large(16, true) }),
  "text result": () => call(work({ execute: () => large(16) })),
  "JSON result": () => call(work({ execute: () => ({ data: large(16, true) }) })),
  "image result": () => {
    const image = { type: "image", mediaType: "image/png", data: large(16) };
    return call(work({ execute: () => toolContent([image]) }));
  },
  "redacted text": () => withSecret(() => `hunter2 100% ${large(16)}`),
  "redacted JSON": () => withSecret(() => ({ pin: "hunter2", data: large(16, true) })),
  "needsInput state": () => {
    const execute = (_, { resumed }) =>
      resumed ? "done" : needsInput({ message: "Well?", state: large(16) });
    return call(work({ execute }), {}, "Yes.");
  },
  "needsInput reply": () => {
    const execute = (_, { resumed }) =>
      resumed ? "done" : needsInput({ message: "Well?", schema: {} });
    return call(work({ execute }), {}, large(16));
  },
  arguments: () => call(work({ input: OPEN }), { data: large(8, true) }),
  "gated arguments": () => call(work(GATED), { data: large(8, true) }, YES),
  "edited arguments": () =>
    call(work({ ...GATED, allowEdit: true }), {}, { ...YES, args: { data: large(8, true) } }),
  "Zod arguments": async () => call(work({ input: await zod() }), { data: large(8, true) }),
  "gated Zod arguments": async () =>
    call(work({ ...GATED, input: await zod() }), { data: large(8, true), mode: "slow" }, YES),
  "gated Zod arguments with a default": async () =>
    call(work({ ...GATED, input: await zod() }), { data: large(8, true) }, YES),
  history: () => createAgent({ model: done }).run(history(100, 1000)),
  async snapshot() {
    const execute = () => large(1, true);
    const turns = 250 * share;
    const model = ({ messages }) =>
      messages.length < 2 * turns ? { toolCalls: [{ name: "work" }] } : done();
    const agent = createAgent({ model, tools: [work({ execute })], limits: { steps: Infinity } });
    return createAgent().restore(await agent.snapshot(await agent.run("Go.")));
  },
  "OpenAI call": async () =>
    createAgent({ model: openaiChat(await provider()) }).run(history(16, 2000)),
  "Anthropic call": async () =>
    createAgent({ model: anthropic(await provider()) }).run(history(16, 2000)),
  async "100 chats"() {
    const agent = createAgent({ model: openaiChat(await provider(100)) });
    const runs = await Promise.all(
      Array.from({ length: 100 }, () => agent.run(history(0.4, 2000))),
    );
    return runs.find(({ status }) => status !== "completed") ?? runs[0];
  },
};

function endingOf(run) {
  const failed = run.messages.find(({ outcome = "ok" }) => outcome !== "ok");
  return run.error?.message ?? failed?.content ?? run.status;
}

const ending = await INPUTS[name]().then(endingOf, ({ code, message }) => `${code}: ${message}`);
console.log(JSON.stringify({ ending: ending.slice(0, 200), mb: Math.max(...wasmMemory()) }));
