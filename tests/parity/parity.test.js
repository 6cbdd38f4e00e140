// The same inputs to the native host and to the wasm host give the same runs.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { AskanceError, askUser, createAgent, needsInput, tool, UnknownOutcome } from "askance";
import { seeded } from "../simulation/random.js";
import { buildExample } from "../support/cargo.js";

const SCRIPTS = 150;
const program = buildExample("parity");

const schema = {
  type: "object",
  properties: { amount: { type: "number" }, unit: { pattern: "^\\p{Lu}+$", default: "EUR" } },
};
const TOOLS = [
  { name: "free" },
  { name: "gated", requiresConfirmation: "always", allowEdit: true, allowRemember: true },
  { name: "large", requiresConfirmation: "predicate" },
  { name: "filled", userInputFields: ["amount"] },
  { name: "external", execute: "external" },
].map((own) => ({ input: { schema }, execute: "function", ...own }));
const ASK = { name: "ask_user", execute: "ask_user" };

const ENDINGS = [
  undefined,
  undefined,
  { value: "\uFEFF" },
  { value: { rows: ["é", "😀", null] } },
  { failed: { code: "model_failed", message: "It broke." } },
  { unknown: "It timed out." },
  { needsInput: { message: "Which?", state: { seat: 1 } } },
];
const ANSWERS = [
  ...[true, true, false].map((approved) => ({ input: { approved } })),
  { input: { approved: true, remember: true }, note: "Fine." },
  { input: { approved: true, args: { amount: 7 } } },
  { input: { amount: 3 } },
  { input: { result: "Found." } },
  { input: { action: "retry" } },
  { input: "By the window." },
  { dismiss: true },
];

function scriptOf(random) {
  const times = (most, make) => Array.from({ length: random.between(1, most) }, make);
  const replies = (names) => [
    ...times(4, (_, turn) => ({
      toolCalls: times(3, (_, index) => {
        const name = random.pick(names);
        const args = { ask_user: { question: "Why?" }, clerk: { input: "Do it." } }[name] ?? {
          amount: random.pick([5, "500", 12.5, "many"]),
          ends: random.pick(ENDINGS),
          padding: random.chance(0.2) ? "x".repeat(9000) : undefined,
        };
        return { id: `call_${turn}_${index}`, name, arguments: JSON.stringify(args) };
      }),
      model: "small",
      usage: { input: 0, output: 9, cacheRead: turn, reasoning: 2 },
    })),
    { text: "Done." },
  ];
  const names = [...TOOLS, ASK].map(({ name }) => name);
  const history = times(3, () => [
    { role: "user", content: "Grüße, 世界. ".repeat(random.between(1, 30)) },
    { role: "assistant", content: "Hello." },
  ]).flat();
  const step = () => ({
    verb: random.weighted({
      resume: 14,
      answer: 3,
      send: 2,
      sweep: 1,
      stop: 0.4,
      cancel: 0.2,
      delete: 0.2,
    }),
    answers: times(2, () => random.pick(ANSWERS)),
    queue: random.chance(0.5),
  });
  const steps = times(14, step).map((made) =>
    made.verb === "send" ? { ...made, message: "More.", key: random.pick([undefined, "k"]) } : made,
  );
  return {
    compactAtTokens: random.pick([undefined, 100]),
    replies: [replies([...names, "clerk"]), replies(names)],
    steps: [{ verb: "run", history: history.slice(0, -1), metadata: { n: 1 } }, ...steps],
    window: random.pick([undefined, 700, 5000]),
  };
}

// In strict order, so that no two tools race.
function inRust({ compactAtTokens, ...script }) {
  const clerk = { model: true, order: "strict", tools: [...TOOLS, ASK] };
  const input = { schema: TASK_SCHEMA };
  const tools = [...clerk.tools, { name: "clerk", input, execute: { agent: clerk } }];
  const config = { order: "strict", compactAtTokens, tools };
  const options = { input: JSON.stringify({ ...script, config }), maxBuffer: 2 ** 28 };
  return JSON.parse(execFileSync(program, options));
}

const TASK_SCHEMA = createAgent().asTool({ name: "clerk" }).input;

async function inWasm({ compactAtTokens, replies, steps, snapshot, window }) {
  const executed = [];
  function read(messages) {
    if (!window) return messages;
    const shown = messages.map(({ content }) => content);
    if (Buffer.byteLength(JSON.stringify(shown)) > window) {
      throw new AskanceError("context_overflow", "Too long.");
    }
    executed.push(shown);
    return messages;
  }
  const execute =
    (name) =>
    (args, { resumed }) => {
      executed.push([name, args]);
      const { ends = { value: args } } = args;
      if (resumed) return resumed;
      if (ends.failed) throw new Error(ends.failed.message);
      if (ends.unknown) throw new UnknownOutcome(ends.unknown);
      return ends.needsInput ? needsInput(ends.needsInput) : ends.value;
    };
  const gates = { always: true, predicate: ({ amount }) => amount > 100 };
  const tools = TOOLS.map((spec) =>
    tool({
      ...spec,
      input: schema,
      requiresConfirmation: gates[spec.requiresConfirmation],
      execute: spec.execute === "function" ? execute(spec.name) : undefined,
    }),
  );
  const settings = (depth) => ({
    order: "strict",
    model({ messages }) {
      const reply =
        replies[depth][read(messages).filter(({ role }) => role === "assistant").length];
      if (!reply) throw new Error("The script has ended.");
      return reply;
    },
  });
  const clerk = createAgent({ ...settings(1), tools: [...tools, askUser()] });
  const agent = createAgent({
    ...settings(0),
    tools: [...tools, askUser(), clerk.asTool({ name: "clerk" })],
    compact: compactAtTokens && {
      atTokens: compactAtTokens,
      summarize: (messages) => `${read(messages).length} messages.`,
    },
  });
  if (snapshot) await agent.restore(snapshot);

  const outcomes = [];
  for (const { verb, history, metadata, message, queue, key, answers = [] } of steps) {
    const { pending = [] } = (await agent.get("run")) ?? {};
    const given = pending.slice(0, answers.length).map(({ id }, at) => ({ ...answers[at], id }));
    const args = {
      run: [history, { id: "run", metadata }],
      answer: ["run", given],
      resume: ["run", given],
      send: ["run", message, { whenPaused: queue ? "queue" : "supersede", idempotencyKey: key }],
      sweep: [{ run: "run" }],
    }[verb] ?? ["run"];
    const error = await agent[verb](...args).then(
      () => null,
      ({ code }) => code,
    );
    const stored = await agent.snapshot("run").catch(() => null);
    outcomes.push({ error, snapshot: stored, executed: executed.splice(0) });
  }
  return outcomes;
}

/** Without the times, and with the random ids numbered in the order in which they appear. */
function comparable(outcomes) {
  const ids = [];
  const numbered = (id) => `#${ids.includes(id) ? ids.indexOf(id) : ids.push(id) - 1}`;
  return outcomes.map(({ error, executed, snapshot }) => {
    // A sweep of a run that is gone is no error to the npm package's caller.
    if (!snapshot) return { executed };
    const plain = snapshot
      .replace(/(?<=")([0-9a-z]{20}|[0-9a-f]{32})(?=\\?")/g, numbered)
      .replace(/(?<=":|[[,])1\d{12}\b/g, "0")
      .replace(/(?<="durationMs":)\d+/g, "0");
    return { error, executed, snapshot: JSON.parse(plain) };
  });
}

test(`${SCRIPTS} seeded scripts give the same errors, executions and stored runs`, async () => {
  const seen = new Set();
  for (let seed = 1; seed <= SCRIPTS; seed++) {
    const script = scriptOf(seeded(seed));
    const outcomes = comparable(await inWasm(script));
    assert.deepEqual(comparable(inRust(script)), outcomes, `seed ${seed}`);
    for (const { error, snapshot } of outcomes) {
      const records = snapshot?.log.flatMap(({ records }) => records) ?? [];
      const told = records.flatMap((record) => [...Object.keys(record), record.settled?.kind]);
      for (const what of [
        error,
        snapshot?.head.status,
        ...(snapshot?.head.requires ?? []),
        snapshot?.head.thread.clips && "clips",
        ...told,
      ])
        seen.add(what);
    }
  }
  const wanted = `completed failed cancelled invalid_answer run_ended child compacted parked_calls
    confirmation user_input provide_input tool_input external_tool unknown_outcome model clips`;
  assert.deepEqual(
    wanted.split(/\s+/).filter((what) => !seen.has(what)),
    [],
  );
});

test("each host goes on alike from a snapshot that the other wrote", async () => {
  for (let seed = 1; seed <= 20; seed++) {
    const { steps, ...script } = scriptOf(seeded(seed));
    for (const [writer, reader] of [
      [inRust, inWasm],
      [inWasm, inRust],
    ]) {
      const [{ snapshot }, ...rest] = await writer({ ...script, steps });
      const continued = await reader({ ...script, snapshot, steps: steps.slice(1) });
      assert.deepEqual(comparable(continued), comparable(rest), `seed ${seed}`);
    }
  }
});
