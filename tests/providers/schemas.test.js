// Each reader gets the schemas of tools and of the output in a form that it takes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { anthropic, createAgent, openaiChat, tool } from "askance";
import { z } from "zod";
import { REAL_TOOLS } from "../mcp/real-tools.js";
import { fail, HELLO, listen, saying } from "../support/loopback.js";
import { following, KINDS, messageStream, strictApi } from "../support/strict-apis.js";
import { objectsIn } from "../support/strict-content.js";

const text = { type: "string" };
const card = z.object({ kind: z.literal("card"), number: z.string() });
const cash = z.object({ kind: z.literal("cash"), note: z.string().optional() });
const SCHEMAS = {
  union: z.toJSONSchema(z.discriminatedUnion("kind", [card, cash])),
  intersection: {
    allOf: [{ properties: { a: text } }, { properties: { b: text }, required: ["b"] }],
  },
  reference: {
    $ref: "#/$defs/node",
    $defs: { node: { type: "object", properties: { next: { $ref: "#/$defs/node" } } } },
  },
  intoBranch: {
    anyOf: [{ properties: { a: text } }, { properties: { b: { $ref: "#/anyOf/0/properties/a" } } }],
  },
  cycle: { anyOf: [{ $ref: "#" }, { $ref: "#" }, { $ref: "#" }] },
  unsaid: {
    properties: {
      map: { type: ["object", "null"], propertyNames: text },
      list: { type: "array" },
      pair: { type: "array", items: [text, { type: "number" }] },
    },
  },
  keys: { properties: { $top: text, 城市: { $ref: "#/properties/$top" }, ["k".repeat(70)]: text } },
};
const TOOLS = Object.entries(SCHEMAS).map(([name, inputSchema]) => ({ name, inputSchema }));

for (const kind of KINDS) {
  test(`${kind} takes every shape of schema`, async (t) => {
    const { model, refusals } = await strictApi(t, kind);
    assert.deepEqual([(await model({ ...HELLO, tools: TOOLS })).text, refusals], ["Done.", []]);
  });
}

for (const [server, load] of Object.entries(REAL_TOOLS)) {
  test(`every reader takes the tools of ${server}`, async (t) => {
    const { tools } = await load(t);
    for (const kind of KINDS) {
      const { model, requests, refusals } = await strictApi(t, kind);
      const run = await createAgent({ model, tools }).run("Hello");
      const offered = requests[0].body.tools.length;
      assert.deepEqual([run.text, refusals, offered], ["Done.", [], tools.length], kind);
    }
  });
}

test("a union is told as its forms, and is still enforced", async (t) => {
  const calls = [
    ["pay", { kind: "card" }],
    ["pay", { kind: "cash" }],
  ];
  const { model, requests } = await strictApi(t, "anthropic", [{ calls }]);
  const pay = tool({ name: "pay", input: SCHEMAS.union, execute: () => "Paid." });
  const run = await createAgent({ model, tools: [pay] }).run("Pay.");
  assert.deepEqual(
    run.messages.flatMap(({ outcome }) => outcome ?? []),
    ["error", "ok"],
  );
  const { properties, required, description } = requests[0].body.tools[0].input_schema;
  assert.deepEqual([Object.keys(properties), required], [["kind", "number", "note"], ["kind"]]);
  assert.match(description, /\{ kind: "card", number \}\n\{ kind: "cash", note\? \}/);
});

test("one branch's demand of a shared property is not told of all", async (t) => {
  const { model, requests } = await strictApi(t, "anthropic");
  const anyOf = [{ properties: { mode: { const: "all" } } }, { required: ["id"] }];
  const properties = { mode: text, id: text };
  await model({ ...HELLO, tools: [{ name: "get", inputSchema: { properties, anyOf } }] });
  assert.deepEqual(requests[0].body.tools[0].input_schema.properties, properties);
});

for (const kind of ["anthropic", "anthropic via AI SDK"]) {
  test(`${kind} knows a key by its alias, and the tool by its name`, async (t) => {
    const rows = { type: "array", items: { properties: { "a b": text } } };
    const inputSchema = { properties: { $top: text, _top: text, rows }, required: ["$top"] };
    const tools = [{ name: "list", inputSchema }];
    const written = {};
    const { model, requests } = await strictApi(t, kind, [
      { text: "Hi" },
      { calls: [["list", written]] },
    ]);
    await model({ ...HELLO, tools });
    const { properties, required } = requests[0].body.tools[0].input_schema;
    const [inner] = Object.keys(properties.rows.items.properties);
    Object.assign(written, { [required[0]]: "1", _top: "2", rows: [{ [inner]: "3" }] });

    const reply = await model({ ...HELLO, tools });
    const real = { $top: "1", _top: "2", rows: [{ "a b": "3" }] };
    assert.deepEqual(JSON.parse(reply.toolCalls[0].arguments), real);
    await model(following(reply, tools));
    assert.deepEqual(requests[2].body.messages[1].content.at(-1).input, written);
  });
}

test("tools beyond the limit of Chat Completions can still be called", async (t) => {
  const tools = Array.from({ length: 140 }, (_, n) => ({ name: `t${n}`, inputSchema: {} }));
  const written = { name: "t139", arguments: { n: 1 } };
  const turn = { calls: [["call_another_tool", written]] };
  for (const [alias, refused] of [
    [undefined, 0],
    ["house-model", 2],
  ]) {
    const { model, requests, refusals } = await strictApi(t, "openai", [turn], alias);
    const reply = await model({ ...HELLO, tools });
    assert.deepEqual([reply.toolCalls[0].name, reply.toolCalls[0].arguments], ["t139", '{"n":1}']);
    await model(following(reply, tools));
    const { function: called } = requests.at(-1).body.messages[1].tool_calls[0];
    assert.deepEqual([called.name, JSON.parse(called.arguments)], turn.calls[0]);
    assert.equal(refusals.length, refused);
  }
});

test("a schema that is refused for an unknown reason is told in words", async (t) => {
  const { url, requests } = await listen(t, (response, { body }) => {
    if (![...objectsIn(body.tools)].some(({ format }) => format)) response.end(saying("Hi."));
    else fail(response, 400, "Invalid schema: unknown format");
  });
  const tools = [{ name: "open", inputSchema: { properties: { at: { ...text, format: "iri" } } } }];
  assert.equal((await openaiChat({ model: "m", baseUrl: url })({ ...HELLO, tools })).text, "Hi.");
  const { properties, description } = requests[1].body.tools[0].function.parameters;
  assert.deepEqual(properties, { at: text });
  assert.match(description, /"format":"iri"/);
});

const properties = { age: { type: "number", minimum: 0 } };
const output = { type: "object", properties, required: ["age"] };
const closed = { ...output, properties: { age: { type: "number" } }, additionalProperties: false };
const FORMATS = {
  openai: (body) => body.response_format?.json_schema,
  responses: (body) => body.text?.format,
  anthropic: (body) => body.output_config?.format,
  "anthropic via AI SDK": (body) => body.output_config?.format,
};

for (const [kind, formatOf] of Object.entries(FORMATS)) {
  test(`${kind} is held to the output's schema where it can be`, async (t) => {
    const { model, requests, refusals } = await strictApi(t, kind);
    const sent = async (schema) => {
      await model({ ...HELLO, tools: TOOLS, output: schema });
      return formatOf(requests.at(-1).body);
    };
    assert.deepEqual((await sent(output)).schema, closed);
    assert.equal(await sent({ type: "array", items: text }), undefined);
    const [optional, open] = [{ type: "object", properties }, { type: "object" }];
    const isClaude = kind.startsWith("anthropic");
    assert.equal((await sent(optional)).strict, isClaude ? undefined : false);
    assert.deepEqual((await sent(open))?.schema, isClaude ? undefined : open);
    assert.deepEqual(refusals, []);
  });
}

test("a format never takes a model's tools away, nor fails a call", async (t) => {
  for (const status of [400, 500]) {
    const { url, requests } = await listen(t, (response, { body }) => {
      return body.response_format ? fail(response, status, "No.") : response.end(saying("{}"));
    });
    const model = openaiChat({ model: "qwen3", baseUrl: url, maxRetries: 0 });
    assert.equal((await model({ ...HELLO, output, tools: TOOLS })).text, "{}");
    assert.equal((await model({ ...HELLO, output })).text, "{}");
    assert.deepEqual(
      requests.map(({ body }) => "response_format" in body),
      [false, true, false],
    );
  }
});

test("a format joins the user's fields, and yields to them", async (t) => {
  const reply = messageStream([[{ type: "text", text: "{}" }]], "end_turn");
  const { url, requests } = await listen(t, (response) => response.end(reply));
  for (const output_config of [{ effort: "low" }, { format: "mine" }, null]) {
    await anthropic({ model: "m", baseUrl: url, body: { output_config } })({ ...HELLO, output });
  }
  assert.deepEqual(
    requests.map(({ body }) => body.output_config),
    [
      { effort: "low", format: { type: "json_schema", schema: closed } },
      { format: "mine" },
      undefined,
    ],
  );
});
