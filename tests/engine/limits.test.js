// Each stated limit, at its bound and past it.
import assert from "node:assert/strict";
import {
  approve,
  askUser,
  askUserQuestion,
  createAgent,
  getUserInput,
  needsInput,
  respond,
  tool,
} from "askance";
import {
  calls,
  GATED,
  has,
  inWorld,
  object,
  outcomes,
  refused,
  results,
  scenario,
} from "../support/engine.js";

const MB = 2 ** 20;
const text = (length) => "x".repeat(length);
const many = (length, make) => Array.from({ length }, (_, index) => make(`n${index}`));
const nested = (depth, wrap = (a) => ({ a }), core = 1) => many(depth, String).reduce(wrap, core);

/** How the model's call of this tool ended: `true` if it was taken, or else the error. */
async function verdict(w, made, args) {
  const run = await w
    .agent({ script: [calls([made.name, args]), "Done."], tools: [made] })
    .run("Go.");
  return outcomes(run)[0] === "error" ? results(run)[0].content : true;
}

for (const [what, bound, made, args, reason = new RegExp(bound)] of [
  [
    "questions",
    100,
    askUserQuestion(),
    (n) => ({ questions: many(n, (question) => ({ question })) }),
  ],
  [
    "options",
    1000,
    askUserQuestion(),
    (n) => ({ questions: [{ question: "?", options: many(n, (label) => ({ label })) }] }),
  ],
  ["fields", 200, getUserInput(), (n) => ({ fields: many(n, (field_name) => ({ field_name })) })],
  ["levels of arguments", 100, tool({ name: "t", execute: () => "" }), nested],
  [
    "bytes of arguments",
    8 * MB,
    tool({ name: "t", execute: () => "" }),
    (n) => ({ a: text(n - '{"a":""}'.length) }),
    /8 MB/,
  ],
  [
    "bytes of a result",
    16 * MB,
    tool({ name: "t", execute: ({ n }) => text(n) }),
    (n) => ({ n }),
    /ran.*16 MB/,
  ],
  [
    "levels of a tool's state",
    100,
    tool({ name: "t", execute: ({ n }) => needsInput({ message: "?", state: nested(n) }) }),
    (n) => ({ n }),
  ],
]) {
  inWorld(`past ${bound} ${what}, the model gets a tool error`, async (w) => {
    assert.equal(await verdict(w, made, args(bound)), true);
    assert.match(await verdict(w, made, args(bound + 1)), reason);
  });
}

const asking = (w) =>
  w.agent({ script: [calls("host"), "Done."], tools: [tool({ name: "host" })] });
const answering = (build) => async (agent, n) => {
  const run = await agent.run("Go.");
  return agent.answer(run, respond(run.pending[0], ...build(n)));
};

for (const [what, bound, attempt, code = "limit_exceeded"] of [
  ["bytes of an id", 256, (agent, n) => agent.run("Go.", { id: text(n) }), "invalid_input"],
  [
    "bytes of a key",
    256,
    (agent, n) => agent.run("Go.", { idempotencyKey: text(n) }),
    "invalid_input",
  ],
  ["bytes of a message", 16 * MB, (agent, n) => agent.run(text(n))],
  ["bytes of metadata", MB, (agent, n) => agent.run("Go.", { metadata: { a: text(n - 5) } })],
  ["levels of metadata", 100, (agent, n) => agent.run("Go.", { metadata: nested(n) })],
  ["bytes of an answer", 16 * MB, answering((n) => [{ result: text(n - 10) }])],
  ["levels of an answer", 100, answering((n) => [{ result: nested(n - 1) }])],
  ["bytes of a note", MB, answering((n) => [{ result: 1 }, { note: text(n) }])],
]) {
  inWorld(`past ${bound} ${what}, the call is ${code}`, async (w) => {
    await attempt(asking(w), bound);
    await refused(attempt(asking(w), bound + 1), code);
  });
}

inWorld("nesting far past the limit is refused the same way, without a trap", async (w) => {
  const agent = asking(w);
  for (const depth of [290, 100_000]) {
    await refused(answering((n) => [{ result: nested(n) }])(agent, depth), "limit_exceeded");
    await refused(agent.run("Go.", { metadata: nested(depth) }), "limit_exceeded");
    const brackets = `${"[".repeat(depth)}${"]".repeat(depth)}`;
    assert.match(await verdict(w, w.tool("t"), `{"a":${brackets}}`), /nest|deep/);
    assert.match(await verdict(w, w.tool("t", { execute: () => nested(depth * 2) }), {}), /ran/);
    await refused(
      agent.restore(`{"askance":1,"head":${brackets},"log":[{"records":${brackets}}]}`),
      /^(invalid_snapshot|limit_exceeded)$/,
    );
  }
});

inWorld("past 256 calls in a turn or 16 MB of text, the run fails and nothing runs", async (w) => {
  const start = (reply) => w.agent({ script: [reply, "Done."], tools: [w.tool("t")] }).run("Go.");
  for (const reply of [calls(...Array(257).fill("t")), () => ({ text: text(16 * MB + 1) })]) {
    has((await start(reply)).error, { code: "limit_exceeded" });
  }
  assert.deepEqual(w.ran, []);
  assert.deepEqual(outcomes(await start(calls(...Array(256).fill("t")))), Array(256).fill("ok"));
});

const schemaOf = (depth) => nested(depth, (a) => object({ a }), { type: "number" });
const wrapped = (w, agent, depth) =>
  nested(
    depth,
    (child) =>
      w.agent({
        script: [calls(["sub", { input: "Go." }]), "Done."],
        tools: [child.asTool({ name: "sub" })],
      }),
    agent,
  );

inWorld("past 8 sub-agents or 160 levels of schema, it is invalid_config", async (w) => {
  await refused(wrapped(w, w.agent({ script: [] }), 9).run("Go."), "invalid_config", /8/);
  await refused(
    w.agent({ tools: [w.tool("t", { input: schemaOf(80) })] }).list(),
    "invalid_config",
    /160/,
  );
});

scenario("the deepest arguments and schema survive a pause in the deepest sub-agent", async (w) => {
  const args = { ...nested(79), b: nested(98) };
  const deepest = w.tool("t", { ...GATED, allowEdit: true, input: schemaOf(79) });
  const agent = wrapped(w, w.agent({ script: [calls(["t", args]), "Done."], tools: [deepest] }), 8);
  const run = await agent.run("Go.");
  assert.equal(run.pending[0].path.length, 8);
  await agent.answer(run, approve(run.pending[0], { args: { ...args, c: 1 } }));
  has(await agent.resume(run), { text: "Done." });
  assert.deepEqual(w.executions[0].args, { ...args, c: 1 });
});

inWorld("a schema from the model cannot hang the checking of an answer", async (w) => {
  const level = (index) => ({ anyOf: [1, 2].map(() => ({ $ref: `#/$defs/${index + 1}` })) });
  const $defs = {
    ...Array.from({ length: 60 }, (_, index) => level(index)),
    60: { type: "number" },
  };
  const agent = w.agent({
    script: [
      calls(["ask_user", { question: "?", inputSchema: { $ref: "#/$defs/0", $defs } }]),
      "Done.",
    ],
    tools: [askUser()],
  });
  const run = await agent.run("Go.");
  await refused(agent.resume(run, respond(run.pending[0], "text")), "invalid_answer");
  has(await agent.resume(run, respond(run.pending[0], 1)), { text: "Done." });
});

inWorld("a snapshot over 64 MB is restored and finished; one over 256 MB is refused", async (w) => {
  const tools = [w.tool("read", { execute: () => text(14 * MB) }), w.tool("pay", GATED)];
  const script = [...Array(5).fill(calls("read")), calls("pay"), "Done."];
  const run = await w.agent({ script, tools }).run("Go.");
  const snapshot = await w.agent().snapshot(run);
  assert.ok(snapshot.length > 64 * MB);
  const away = createAgent({ model: w.model(script), tools });
  const done = await away.resume(await away.restore(snapshot), approve(run.pending[0]));
  assert.deepEqual([done.text, results(done)[4].content.length], ["Done.", 14 * MB]);
  await refused(
    away.restore(snapshot + " ".repeat(256 * MB + 1 - snapshot.length)),
    "limit_exceeded",
    /256 MB/,
  );
});
