// Content is recorded only on request, and secrets and private notes never.
import assert from "node:assert/strict";
import { approve, needsInput, respond, toolContent } from "askance";
import { z } from "zod";
import { calls, deferred, GATED, inWorld, throwing } from "../support/engine.js";
import { CUSTOMER, desk, LEADS, yes } from "../support/teams.js";
import { traced } from "./sdk.js";

const everything = (spans) =>
  JSON.stringify(
    spans.map(({ name, attributes, events, links, status }) => [
      name,
      attributes,
      events,
      links,
      status,
    ]),
  );
const read = (span, name) => JSON.parse(span.attributes[`gen_ai.${name}`]);
const text = (content) => ({ type: "text", content });

inWorld("by default, no span has what anyone wrote", async (w) => {
  const { telemetry, spans } = traced();
  const tools = [
    w.tool("pay", { ...GATED, execute: () => "PRIVATE" }),
    w.tool("broken", { execute: throwing(new Error("PRIVATE")) }),
  ];
  const script = [
    { ...calls(["pay", { to: "PRIVATE" }], "broken"), text: "PRIVATE" },
    new Error("PRIVATE"),
  ];
  const agent = w.agent({ telemetry, tools, script, instructions: "PRIVATE", owner: "PRIVATE" });
  const run = await agent.run("PRIVATE", { metadata: { a: "PRIVATE" }, context: "PRIVATE" });
  await agent.resume(run, approve(run.pending[0], { note: "PRIVATE", answeredBy: "PRIVATE" }));
  assert.equal(spans().length, 6);
  assert.doesNotMatch(everything(spans()), /PRIVATE/);
});

inWorld("with content, it has the conventions' shapes", async (w) => {
  const { telemetry, spans } = traced({ content: true });
  const image = { type: "image", data: "AAAA", mediaType: "image/png" };
  const tools = [
    w.tool("look", { description: "Looks.", execute: () => ({ found: 1 }) }),
    w.tool("draw", { execute: () => toolContent([image]) }),
    w.tool("hidden", { enabled: () => false }),
  ];
  const script = [calls(["look", { for: "it" }], "draw"), "Done."];
  await w.agent({ telemetry, tools, script, instructions: () => "Be brief." }).run("Go.");

  const [[, chat], [look], [draw]] = ["chat", "execute_tool look", "execute_tool draw"].map(spans);
  const picture = [{ type: "image", mime_type: "image/png" }];
  assert.deepEqual(read(chat, "system_instructions"), [text("Be brief.")]);
  assert.deepEqual(
    read(chat, "tool.definitions").map(({ name }) => name),
    ["look", "draw"],
  );
  assert.deepEqual(read(chat, "input.messages"), [
    { role: "user", parts: [text("Go.")] },
    {
      role: "assistant",
      parts: [
        { type: "tool_call", id: "call_0", name: "look", arguments: { for: "it" } },
        { type: "tool_call", id: "call_1", name: "draw", arguments: {} },
      ],
    },
    {
      role: "tool",
      parts: [{ type: "tool_call_response", id: "call_0", response: '{"found":1}' }],
    },
    { role: "tool", parts: [{ type: "tool_call_response", id: "call_1", response: picture }] },
  ]);
  assert.deepEqual(read(chat, "output.messages"), [
    { role: "assistant", parts: [text("Done.")], finish_reason: "stop" },
  ]);
  assert.deepEqual(read(look, "tool.call.arguments"), { for: "it" });
  assert.deepEqual(read(look, "tool.call.result"), { found: 1 });
  assert.deepEqual(read(draw, "tool.call.result"), picture);
});

for (const [how, leak] of Object.entries({
  "returns it": (token) => `Bearer ${token}`,
  "throws it": (token) => Promise.reject(new Error(token)),
  "pauses with it": (token) => needsInput({ message: token, state: token }),
})) {
  inWorld(`no span has a secret, even if its tool ${how} and another repeats it`, async (w) => {
    const { telemetry, spans } = traced({ content: true });
    const input = z
      .object({ token: z.string() })
      .transform((args) => ({ ...args, copy: args.token }));
    const stash = deferred();
    const execute = ({ copy }) => {
      stash.resolve(copy);
      return leak(copy);
    };
    const tools = [
      w.tool("login", { input, secretFields: ["token"], execute }),
      w.tool("whoami", { ...GATED, execute: () => stash.promise }),
    ];
    const agent = w.agent({ telemetry, tools, script: [calls("login", "whoami"), "Done."] });
    const run = await agent.run("Go.");
    await agent.resume(run, [
      respond(run.pending[0], { token: "hunter2" }),
      approve(run.pending[1]),
    ]);
    assert.deepEqual([await stash.promise, spans("execute_tool").length], ["hunter2", 2]);
    assert.doesNotMatch(everything(spans()), /hunter2/);
  });
}

inWorld("no span has a private note, or what only approvers see", async (w) => {
  const { telemetry, spans } = traced({ content: true });
  const agent = desk(w, { ...LEADS, details: "PRIVATE" }, { telemetry });
  const run = await agent.run("Go.", CUSTOMER);
  await agent.resume(run, yes(run, "lead-1", { note: "Fine by me.", privateNote: "PRIVATE" }));
  assert.match(everything(spans()), /Fine by me/);
  assert.doesNotMatch(everything(spans()), /PRIVATE/);
});
