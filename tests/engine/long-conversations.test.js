// compact and output.
import assert from "node:assert/strict";
import { approve } from "askance";
import { z } from "zod";
import { calls, GATED, has, object, roles, scenario, throwing } from "../support/engine.js";

const costing = (input, reply) => ({ ...reply, usage: { input, output: 0 } });

function compacting(w, replies, summarize) {
  const summarized = [];
  const counted = (messages) => `Summary ${summarized.push(messages)}.`;
  const compact = { atTokens: 100, summarize: summarize ?? counted };
  return {
    summarized,
    agent: w.agent({
      script: () => replies[w.asked.length - 1],
      tools: [w.tool("pay", GATED)],
      compact,
    }),
  };
}

scenario("compaction waits for the open turn, and leaves run.messages whole", async (w) => {
  const { agent, summarized } = compacting(w, [
    costing(100, calls("pay")),
    costing(99, { text: "Paid." }),
  ]);
  const run = await agent.run("Go.");
  assert.deepEqual(summarized, []);
  const done = await agent.resume(run, approve(run.pending[0]), { message: "And then?" });
  assert.deepEqual(summarized, [done.messages.slice(0, 3)]);
  assert.match(w.asked[1].messages[0].content, /Summary 1/);
  assert.deepEqual(
    [w.asked[1].messages.slice(1), roles(done)],
    [[done.messages[3]], "user assistant tool user assistant"],
  );
  has(
    w.events.find(({ type }) => type === "compacted"),
    { summary: "Summary 1." },
  );
});

scenario("a summary is kept, and the next one starts from it", async (w) => {
  const { agent, summarized } = compacting(
    w,
    [100, 10, 100, 10].map((tokens) => costing(tokens, { text: "Reply." })),
  );
  const run = await agent.run("One.");
  for (const message of ["Two.", "Three.", "Four."]) await agent.send(run, message);
  assert.deepEqual(
    w.asked.map(({ messages }) => messages.length),
    [1, 2, 4, 2],
  );
  assert.deepEqual(summarized[1], [
    ...w.asked[2].messages,
    { role: "assistant", content: "Reply." },
  ]);
});

scenario("without usage, the history's length stands in for it", async (w) => {
  const { agent, summarized } = compacting(w, ["word ".repeat(200), "Short."]);
  await agent.send(await agent.run("One."), "Two.");
  assert.equal(summarized.length, 1);
});

scenario("a summary that fails or is empty fails the run, which can resume", async (w) => {
  const replies = [costing(100, { text: "One." }), "Two."];
  const run = await compacting(w, replies).agent.run("Go.");
  has(await compacting(w, replies, throwing(new Error("down"))).agent.send(run, "More."), {
    status: "failed",
  });
  for (const summary of [" ", undefined, {}]) {
    has((await compacting(w, replies, () => summary).agent.resume(run)).error, {
      code: "invalid_reply",
    });
  }
  has(await compacting(w, replies).agent.resume(run), { text: "Two." });
});

for (const [kind, output] of [
  ["Zod", z.object({ total: z.number().min(1), unit: z.string().default("EUR") })],
  [
    "JSON Schema",
    object({ total: { type: "number", minimum: 1 }, unit: { type: "string", default: "EUR" } }, [
      "total",
    ]),
  ],
]) {
  scenario(
    `output is validated, and the model is asked again until it fits: ${kind}`,
    async (w) => {
      const script = [
        calls("pay"),
        "It is five.",
        '{"total": 0}',
        'Here:\n```json\n{"total": 5}\n```',
        calls("pay"),
      ];
      const agent = w.agent({ script, tools: [w.tool("pay", GATED)], output });
      const run = await agent.run("Go.");
      assert.match(w.asked[0].instructions, /"total"/);
      const done = await agent.resume(run, approve(run.pending[0]));
      has(done, { status: "completed", output: { total: 5, unit: "EUR" } });
      assert.match(w.asked[3].messages.at(-1).content, /\/total/);
      assert.deepEqual(await w.agent().get(run), done);
      has(await agent.send(run, "Again."), { status: "awaiting_input", output: undefined });
    },
  );

  scenario(`output that never fits ends at the step limit: ${kind}`, async (w) => {
    const run = await w.agent({ script: () => "{}", output, limits: { steps: 3 } }).run("Go.");
    assert.deepEqual([run.error.code, run.output, w.asked.length], ["step_limit", undefined, 3]);
  });
}

scenario("output may be any JSON, and only JSON", async (w) => {
  for (const [output, value] of [
    [z.null(), null],
    [z.boolean(), false],
    [z.string(), "```"],
    [z.array(z.number()), []],
  ]) {
    has(await w.agent({ script: [JSON.stringify(value)], output }).run("Go."), {
      status: "completed",
      output: value,
    });
  }
  const dated = z.string().transform((text) => new Date(text));
  has((await w.agent({ script: ['"2030-01-01"'], output: dated }).run("Go.")).error, {
    code: "invalid_config",
  });
});
