import assert from "node:assert/strict";
import { AskanceError, approve, askUser, reject, respond, tool, toolContent } from "askance";
import { z } from "zod";
import {
  badAnswer,
  calls,
  GATED,
  has,
  inWorld,
  outcomes,
  refused,
  results,
  roles,
  scenario,
  throwing,
  until,
  waiting,
} from "../support/engine.js";

const ANSWERS = {
  confirmation: { approved: true },
  provide_input: "Because.",
  external_tool: { result: { n: 1 } },
};

for (const [order, rounds] of [
  ["eager", [["confirmation gated", "provide_input ask_user", "external_tool host"]]],
  ["strict", [["confirmation gated"], ["provide_input ask_user"], ["external_tool host"]]],
]) {
  scenario(
    `a mixed batch, answered last first, gives results in call order: ${order}`,
    async (w) => {
      const tools = [w.tool("gated", GATED), askUser(), w.tool("free"), tool({ name: "host" })];
      const agent = w.agent({
        script: [
          calls("gated", ["ask_user", { question: "Why?" }], "free", "nonesuch", "host"),
          "Done.",
        ],
        tools,
        order,
      });
      const seen = [];
      let run = await agent.run("Go.");
      while (run.status === "awaiting_input") {
        seen.push(waiting(run));
        for (const request of run.pending.toReversed())
          run = await agent.resume(run, respond(request, ANSWERS[request.kind]));
      }
      assert.deepEqual([seen, outcomes(run)], [rounds, ["ok", "ok", "ok", "error", "ok"]]);
      assert.deepEqual(w.ran, order === "eager" ? ["free", "gated"] : ["gated", "free"]);
      assert.match(results(run)[3].content, /nonesuch.*gated, ask_user, free, host/);
      assert.equal(results(run)[4].content, '{"n":1}');
    },
  );

  inWorld(`free calls overlap only when eager: ${order}`, async (w) => {
    const slow = w.latch();
    const tools = [w.tool("slow", { execute: () => slow.wait() }), w.tool("fast")];
    const running = w.agent({ script: [calls("slow", "fast"), "Done."], tools, order }).run("Go.");
    await slow.reached;
    if (order === "eager") await until(() => w.events.some(({ type }) => type === "tool_finished"));
    assert.deepEqual(w.ran, order === "eager" ? ["slow", "fast"] : ["slow"]);
    slow.open("slow done");
    assert.deepEqual(
      results(await running).map(({ content }) => content),
      ["slow done", "fast done"],
    );
  });
}

scenario("the host supplies a result or an error, after any approval", async (w) => {
  const tools = [tool({ name: "host", ...GATED, input: z.object({ n: z.number().default(1) }) })];
  const agent = w.agent({ script: [calls("host"), "Done."], tools });
  for (const [input, outcome, content] of [
    [{ error: "offline" }, "error", "offline"],
    [{ result: null }, "ok", "null"],
    [{ result: "" }, "ok", /./],
  ]) {
    const gated = await agent.run("Go.");
    const run = await agent.resume(gated, approve(gated.pending[0]));
    has(run.pending[0], { kind: "external_tool", args: { n: 1 } });
    for (const bad of [{}, { result: 1, error: "both" }, "text"])
      await badAnswer(agent, run, respond(run.pending[0], bad));
    has(results(await agent.resume(run, respond(run.pending[0], input)))[0], { outcome, content });
  }
});

scenario("answers are taken all or none", async (w) => {
  const agent = w.agent({ script: [calls("a", "a")], tools: [w.tool("a", GATED)] });
  const run = await agent.run("Go.");
  const [first, second] = run.pending;
  const error = await refused(
    agent.answer(run, [approve(first), respond(second, {})]),
    "invalid_answer",
  );
  has(error.issues[0], { request: second.id, path: "/approved", message: /required/ });
  await refused(agent.answer(run, [approve(first), approve("nonesuch")]), "unknown_request");
  await refused(agent.answer(run, [approve(first), reject(first)]), "already_settled");
  assert.deepEqual(await agent.get(run), run);
  has(await agent.answer(run, [approve(first), approve(first)]), { pending: [second] });
});

inWorld("an answer given while a sibling runs is taken up by the live driver", async (w) => {
  const slow = w.latch();
  const config = {
    script: [calls("slow", "gated"), "Done."],
    tools: [w.tool("slow", { execute: () => slow.wait() }), w.tool("gated", GATED)],
  };
  const running = w.elsewhere(config).run("Go.", { id: "r" });
  await slow.reached;
  const { pending } = await w.agent().get("r");
  has(await w.agent(config).resume("r", approve(pending[0])), { status: "running" });
  await until(() => w.ran.includes("gated"));
  slow.open("done");
  has(await running, { text: "Done." });
  assert.deepEqual(w.ran, ["slow", "gated"]);
});

scenario("whatever a tool returns or throws is one non-empty result", async (w) => {
  const parts = [
    { type: "text", text: "See:" },
    { type: "image", data: "AAAA", mediaType: "image/png" },
  ];
  const table = [
    [() => undefined, "ok", /./],
    [() => " ", "ok", /\S/],
    [() => 0, "ok", "0"],
    [() => false, "ok", "false"],
    [() => parts, "ok", JSON.stringify(parts)],
    [() => toolContent(parts), "ok", parts],
    [() => "half \ud83d", "ok", /^half .$/],
    [() => ({ id: 2n ** 64n }), "error", /ran.*BigInt/],
    [() => toolContent([{ type: "video" }]), "error", /ran/],
    [throwing("a string"), "error", "a string"],
    [throwing(undefined), "error", /./],
    [throwing(new Error("")), "error", /./],
    [throwing({ status: 503 }), "error", /503/],
  ];
  const tools = table.map(([execute], index) => w.tool(`t${index}`, { execute }));
  const run = await w
    .agent({ script: [calls(...tools.map(({ name }) => name)), "Done."], tools })
    .run("Go.");
  assert.deepEqual(await w.agent().get(run), run);
  for (const [index, [, outcome, content]] of table.entries())
    has(results(run)[index], { outcome, content });
});

scenario("missing or repeated call ids, and absent arguments, are mended", async (w) => {
  const toolCalls = [
    { name: "a" },
    { id: "x", name: "a", arguments: "" },
    { id: "x", name: "a", arguments: "null" },
    { id: null, name: "a", arguments: null },
  ];
  const run = await w
    .agent({ script: [{ text: null, toolCalls }, "Done."], tools: [w.tool("a")] })
    .run("Go.");
  assert.deepEqual(outcomes(run), Array(4).fill("ok"));
});

scenario("a reply's finish decides how the run goes on", async (w) => {
  const start = (...script) => w.agent({ script }).run("Go.");
  has(await start({ text: "Half", finish: "length" }), {
    status: "completed",
    text: "Half",
    truncated: true,
  });
  assert.equal(
    roles(await start({ text: "One", finish: "continue" }, "Two")),
    "user assistant assistant",
  );
  has(await start({ finish: "refusal", refusal: "No." }), {
    status: "failed",
    error: { code: "refusal", message: "No." },
  });
  has((await start(new AskanceError("rate_limit", "Slow down."))).error, { code: "rate_limit" });
  for (const reply of [null, 5, { text: 5 }, { toolCalls: [{}] }, { tool_calls: [] }]) {
    const run = await w.agent({ model: () => reply }).run("Go.");
    assert.deepEqual([run.error?.code, roles(run)], ["invalid_reply", "user"]);
  }
});
