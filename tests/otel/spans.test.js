// The spans of a drive, a model call and a tool.
import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { AskanceError, approve, needsInput } from "askance";
import { otel } from "askance/otel";
import { calls, GATED, has, inWorld, outcomes, refused, throwing } from "../support/engine.js";
import { idOf, traced } from "./sdk.js";

const treeOf = (spans) =>
  spans.map(({ name, parentSpanContext }) => {
    const parent = spans.find((span) => idOf(span) === parentSpanContext?.spanId);
    return `${name} < ${parent?.name}`;
  });

inWorld("a drive holds its model calls and tools, and they hold their own spans", async (w) => {
  const { tracer, telemetry, spans } = traced();
  const query = async (name) => {
    await new Promise(setImmediate);
    tracer.startSpan(name).end();
  };
  const tools = [
    w.tool("look", { description: "Looks.", execute: () => query("SELECT") }),
    w.tool("mail", {
      async *execute() {
        yield await query("SMTP");
      },
    }),
  ];
  const usage = { input: 100, output: 20, cacheRead: 60, cacheWrite: 10, reasoning: 5 };
  const first = { ...calls("look", "mail"), text: "Wait.", usage, model: "m-1-0401" };
  const script = [() => query("POST").then(() => first), { text: "Done.", usage }];
  const model = Object.assign(w.model(script), { provider: "acme", modelId: "m-1" });
  await tracer.startActiveSpan("request", async (span) => {
    await w.agent({ name: "shop", telemetry, tools, model }).run("Go.", { id: "r" });
    span.end();
  });

  assert.deepEqual(treeOf(spans()), [
    "POST < chat m-1",
    "chat m-1 < invoke_agent shop",
    "SELECT < execute_tool look",
    "execute_tool look < invoke_agent shop",
    "SMTP < execute_tool mail",
    "execute_tool mail < invoke_agent shop",
    "chat m-1 < invoke_agent shop",
    "invoke_agent shop < request",
    "request < undefined",
  ]);
  const [[drive], [chat], [look]] = ["invoke", "chat", "execute"].map(spans);
  assert.deepEqual(
    [drive.kind, chat.kind, look.kind],
    [SpanKind.INTERNAL, SpanKind.CLIENT, SpanKind.INTERNAL],
  );
  assert.deepEqual(drive.attributes, {
    "gen_ai.operation.name": "invoke_agent",
    "gen_ai.agent.name": "shop",
    "gen_ai.conversation.id": "r",
    "gen_ai.usage.input_tokens": 200,
    "gen_ai.usage.output_tokens": 40,
    "askance.method": "start",
    "askance.run.status": "completed",
  });
  const { "gen_ai.response.time_to_first_chunk": seconds, ...rest } = chat.attributes;
  assert.ok(seconds >= 0);
  assert.deepEqual(rest, {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": "acme",
    "gen_ai.request.model": "m-1",
    "gen_ai.conversation.id": "r",
    "gen_ai.response.model": "m-1-0401",
    "gen_ai.response.finish_reasons": ["tool_call"],
    "gen_ai.usage.input_tokens": 100,
    "gen_ai.usage.output_tokens": 20,
    "gen_ai.usage.cache_read.input_tokens": 60,
    "gen_ai.usage.cache_write.input_tokens": 10,
    "gen_ai.usage.reasoning.output_tokens": 5,
  });
  assert.deepEqual(look.attributes, {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "look",
    "gen_ai.tool.type": "function",
    "gen_ai.tool.description": "Looks.",
    "gen_ai.tool.call.id": "call_0",
    "gen_ai.conversation.id": "r",
  });
  assert.equal(w.events.find(({ type }) => type === "text_delta").text, "Wait.");
});

inWorld("runs that overlap keep their own traces", async (w) => {
  const { telemetry, spans } = traced();
  const tools = [w.tool("look", { execute: () => new Promise(setImmediate) })];
  const agent = w.agent({ telemetry, tools, script: [calls("look"), "Done."] });
  await Promise.all(Array.from({ length: 50 }, () => agent.run("Go.")));
  const pairs = spans().map(
    (span) => `${span.attributes["gen_ai.conversation.id"]} ${span.spanContext().traceId}`,
  );
  assert.deepEqual([pairs.length, new Set(pairs).size], [200, 50]);
});

inWorld("a sub-agent's spans have a path, and a summary's is marked", async (w) => {
  const { telemetry, spans } = traced();
  const child = w.agent({ tools: [w.tool("look")], script: [calls("look"), "Found."] });
  const first = {
    ...calls(["search", { input: "Find it." }]),
    model: "m-2",
    usage: { input: 99, output: 1 },
  };
  await w
    .agent({
      telemetry,
      tools: [child.asTool({ name: "search" })],
      script: ({ messages }) => (messages[0].content === "Go." ? first : "Done."),
      compact: { atTokens: 50, summarize: () => "So far." },
    })
    .run("Go.");
  assert.deepEqual(
    spans().map(({ name, attributes }) => [
      name,
      attributes["askance.path"] ?? attributes["askance.compaction"],
    ]),
    [
      ["chat m-2", undefined],
      ["chat", "search"],
      ["execute_tool look", "search"],
      ["chat", "search"],
      ["chat", true],
      ["chat", undefined],
      ["invoke_agent", undefined],
    ],
  );
});

inWorld("a failure has a type, and a pause is none", async (w) => {
  const { telemetry, spans } = traced();
  const tools = [
    w.tool("broken", { execute: throwing(new RangeError("No.")) }),
    w.tool("asking", { execute: () => needsInput({ message: "Code?" }) }),
    w.tool("hung", { timeoutMs: 1, execute: () => new Promise(() => {}) }),
  ];
  const script = [calls("broken", "asking", "hung"), new AskanceError("rate_limit", "Later.")];
  const agent = w.agent({ telemetry, tools, script });
  await agent.send(await agent.run("Go."), "Never mind.");
  await refused(agent.resume("nothing"), "unknown_run");

  const errors = spans().map(({ name, attributes, status }) => {
    assert.equal(
      status.code,
      attributes["error.type"] ? SpanStatusCode.ERROR : SpanStatusCode.UNSET,
    );
    return `${name}: ${attributes["error.type"]}`;
  });
  assert.deepEqual(errors.sort(), [
    "chat: rate_limit",
    "chat: undefined",
    "execute_tool asking: undefined",
    "execute_tool broken: RangeError",
    "execute_tool hung: aborted",
    "invoke_agent: rate_limit",
    "invoke_agent: undefined",
    "invoke_agent: unknown_run",
  ]);
  has(spans("execute_tool asking")[0].attributes, { "askance.tool.needs_input": true });
});

const fail = throwing(new Error("The tracer is broken."));
const BROKEN = {
  "throws at once": { startActiveSpan: fail },
  "throws after it has called back": {
    startActiveSpan: (_, __, work) => fail(work(trace.getTracer("").startSpan(""))),
  },
  "gives spans that throw": {
    startActiveSpan: (_, __, work) => work(new Proxy({}, { get: () => fail })),
  },
  "gives no span": { startActiveSpan: (_, __, work) => work() },
  "never calls back": { startActiveSpan() {} },
  "calls back late": { startActiveSpan: (_, __, work) => queueMicrotask(work) },
  "is switched off": trace.getTracer("no provider"),
};

for (const [how, tracer] of Object.entries(BROKEN)) {
  inWorld(`a run is not harmed by a tracer that ${how}`, async (w) => {
    const logged = mock.method(console, "error", () => {});
    const tools = [w.tool("pay", GATED), w.tool("broken", { execute: throwing(new Error("No.")) })];
    const telemetry = otel(tracer, { content: true });
    const agent = w.agent({ telemetry, tools, script: [calls("pay", "broken"), "Done."] });
    const paused = await agent.run("Go.");
    const run = await agent.resume(paused, approve(paused.pending[0]));
    logged.mock.restore();
    assert.deepEqual(
      [outcomes(run), w.ran, w.asked.length],
      [["ok", "error"], ["broken", "pay"], 2],
    );
    assert.equal(logged.mock.callCount(), /throw|no span/.test(how) ? 1 : 0);
    assert.doesNotMatch(await agent.snapshot(run), /"trace"/);
  });
}

test("otel names what is wrong with its arguments", () => {
  const { tracer } = traced();
  assert.throws(() => otel(trace), { code: "invalid_config", message: /takes a tracer/ });
  assert.throws(() => otel(tracer, { contents: true }), /no option "contents"/);
  assert.throws(() => otel(tracer, { content: "false" }), /true or false/);
});

inWorld("a bare tracer is refused as telemetry", async (w) => {
  const agent = w.agent({ telemetry: traced().tracer });
  await refused(agent.list(), "invalid_config", /otel\(tracer\)/);
});
