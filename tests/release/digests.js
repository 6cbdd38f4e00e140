// The digests and derived ids that today's build gives to awkward values.
import { approve, createAgent, memoryStore, reject, respond, tool } from "askance";
import { createHandler } from "askance/http";

/** JSON texts, as a model might spell them. */
const VALUES = [
  ...["null", "true", "false", '""', '"1"', "[]", "{}", "[[]]", "[null]", "[1,2]", "[2,1]"],
  ...["0", "-0", "0.0", "1", "1.0", "1e0", "10E-1", "-1", "100", "1e2", "0.1", "12.50"],
  ...["1e21", "1e-7", "5e-324", "1.7976931348623157e308", "9007199254740991"],
  ...['{"a":1,"b":2}', '{ "b": 2, "a": 1 }', '{"a":2,"b":1}', '{"10":0,"9":0,"":0}'],
  ...['{"a":{"y":[{"q":1,"p":2}],"x":null}}', '{"é":1,"😀":2}'],
  ...['"é"', '"\\u00e9"', '"e\\u0301"', '"😀"', '"\\ud83d\\ude00"', '"\\u0000\\n\\"\\\\\\/"'],
  ...['"\\ufeff\\u2028"', '" a "'],
];

const [text, number] = [{ type: "string" }, { type: "number" }];
const SCHEMAS = {
  "no members": { type: "object" },
  plain: { type: "object", properties: { a: text, b: number }, required: ["a", "b"] },
  reordered: { required: ["b", "a"], properties: { b: number, a: text }, type: "object" },
  annotated: {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    $comment: "c",
    title: "t",
    type: "object",
    properties: { a: { ...text, description: "d", examples: ["e"] }, b: { ...number, default: 1 } },
    required: ["a", "b"],
  },
  "members named as annotations": { type: "object", properties: { title: text, default: number } },
  referring: {
    type: "object",
    properties: { a: { anyOf: [{ $ref: "#/$defs/é" }, { const: { title: 1e21 } }] } },
    $defs: { é: { ...text, title: "t", maxLength: 10 } },
  },
};

const OWNERS_AND_KEYS = [
  [undefined, "key"],
  ["null", "key"],
  ["a", "b c"],
  ["a b", "c"],
  ['a","b', "\\"],
  ["\u00e9", "😀"],
  ["e\u0301", "😀"],
];

const calling =
  (...toolCalls) =>
  ({ messages }) =>
    messages.length === 1 ? { toolCalls } : { toolCalls: [{ name: "wait", arguments: {} }] };

const gated = (name, input) =>
  tool({ name, input, requiresConfirmation: true, allowRemember: true, execute: () => "done" });

function agentFor(tools, ...toolCalls) {
  const store = memoryStore();
  const model = calling(...toolCalls);
  const agent = createAgent({ store, model, tools: [...tools, tool({ name: "wait" })] });
  const stored = async ({ id }) => {
    const { head, log } = await store.load(id);
    return { ...JSON.parse(head), keys: log.flatMap(({ key }) => key ?? []) };
  };
  return { agent, stored };
}

/** Two calls are proposed. One is approved for good, and the other is rejected. */
async function ofCalls(input, args, { delegated = false } = {}) {
  const tools = [gated("pay", input), gated("erase", input)];
  const calls = tools.map(({ name }) => ({ name, arguments: args }));
  const clerk = agentFor(tools, ...calls);
  const { agent, stored } = delegated
    ? agentFor([clerk.agent.asTool({ name: "clerk", description: "Pays." })], {
        name: "clerk",
        arguments: { input: "Go." },
      })
    : clerk;
  const run = await agent.run("Go.");
  const [{ schema, proposal }] = (await stored(run)).thread.calls;
  await agent.resume(run, [approve(run.pending[0], { remember: true }), reject(run.pending[1])]);
  const { refused, remembered } = await stored(run);
  return { schema, proposal, refused, remembered: remembered.map(({ tool }) => tool) };
}

/** The key covers the request's id, which is random, so that is fixed by way of a snapshot. */
async function keyOfResume(name, answerTo, message) {
  const input = { type: "object", properties: { password: text }, required: ["password"] };
  const login = tool({ name: "login", input, secretFields: ["password"], execute: () => "done" });
  const make = () => agentFor([login], { name, arguments: {} });
  const [first, { agent, stored }] = [make().agent, make()];
  const paused = await first.run("Go.");
  const id = "0".repeat(20);
  const run = await agent.restore(
    (await first.snapshot(paused)).replaceAll(paused.pending[0].id, id),
  );
  await agent.resume(run, answerTo(id), { message });
  return (await stored(run)).keys;
}

async function idsOf(owner, key) {
  const model = () => ({ text: "Done." });
  const { id } = await createAgent({ model, owner }).run("Go.", { idempotencyKey: key });
  if (owner === undefined) return { agent: id };

  async function idAfter(path, body, headers) {
    const store = memoryStore();
    const handler = createHandler({ model, store }, { authenticate: () => ({ owner }) });
    const request = new Request(`http://localhost/v1/${path}`, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
    });
    await (await handler(request)).text();
    return (await store.list({})).runs[0].id;
  }
  const said = { id: "m", role: "user" };
  const parts = [{ type: "text", text: "Go." }];
  return {
    agent: id,
    http: await idAfter("runs", { input: "Go." }, { "idempotency-key": encodeURIComponent(key) }),
    chat: await idAfter("chat", { id: key, messages: [{ ...said, parts }] }),
    agUi: await idAfter("ag-ui", {
      threadId: key,
      runId: "r",
      messages: [{ ...said, content: "Go." }],
    }),
  };
}

const ANY = { type: "object", properties: { value: {} } };

/** For each name, a function that gives what is stored for it. */
export const DIGESTS = Object.fromEntries([
  ...VALUES.map((value) => [`arguments ${value}`, () => ofCalls(ANY, `{"value":${value}}`)]),
  ...Object.entries(SCHEMAS).map(([name, schema]) => [
    `schema: ${name}`,
    () => ofCalls(schema, '{"a":"x","b":1}'),
  ]),
  ["a sub-agent's calls", () => ofCalls(ANY, '{"value":1}', { delegated: true })],
  ...VALUES.map((value) => [
    `resume with ${value}`,
    () => keyOfResume("wait", (id) => respond(id, { result: JSON.parse(value) }), `${value}!`),
  ]),
  ...Object.entries({
    "a dismissal": ["wait", (id) => ({ id, dismiss: true }), "Next."],
    "a signature": [
      "wait",
      (id) => respond(id, { result: 1 }, { note: "é", answeredBy: "a" }),
      "Next.",
    ],
    "a secret": ["login", (id) => respond(id, { password: "open sesame" }), "Next."],
    parts: ["wait", (id) => respond(id, { result: 1 }), [{ text: "Next.", type: "text" }]],
  }).map(([name, args]) => [`resume with ${name}`, () => keyOfResume(...args)]),
  ...OWNERS_AND_KEYS.map((pair) => [`run id of ${JSON.stringify(pair)}`, () => idsOf(...pair)]),
]);
