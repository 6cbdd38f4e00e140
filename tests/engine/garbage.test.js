// Garbage in every argument and every callback's result: an AskanceError or a tool error at worst.
import assert from "node:assert/strict";
import { inspect } from "node:util";
import {
  AskanceError,
  approve,
  askUser,
  askUserQuestion,
  createAgent,
  dismiss,
  getUserInput,
  memoryStore,
  needsInput,
  reject,
  respond,
  tool,
  toolContent,
} from "askance";
import { calls, faultsIn, GATED, inWorld, object, throwing } from "../support/engine.js";

const SEED = Number(process.env.SEED ?? 1);
const cycle = {};
cycle.self = cycle;
const GARBAGE = [
  ...[undefined, null, true, false, 0, -1, 1.5, 2 ** 53, 1e308, Number.NaN, Infinity, 7n],
  ...["", " ", "text", "\0", "\ud800", "__proto__", "{", Symbol("s"), () => {}],
  ...[[], [null], [[]], Array(2), {}, { id: 1 }, JSON.parse('{"__proto__":{"a":1}}'), cycle],
  ...[Object.create(null), new Date(Number.NaN), new Map(), new Error("e"), new Uint8Array(1), /a/],
  { toJSON: throwing(new Error("no JSON")) },
  { toJSON: () => undefined },
];

/** Every path into a value's plain objects and lists, its own included. */
function placesIn(value, path = []) {
  const isPlain = Array.isArray(value) || value?.constructor === Object;
  return [
    path,
    ...(isPlain ? Object.keys(value) : []).flatMap((key) => placesIn(value[key], [...path, key])),
  ];
}

function replaced(value, [key, ...rest], garbage) {
  if (key === undefined) return garbage;
  return Object.assign(Array.isArray(value) ? [...value] : { ...value }, {
    [key]: replaced(value?.[key], rest, garbage),
  });
}

function seeded(state) {
  return (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
}

/**
 * Calls `attempt` with a function that spoils one place in a value of this shape. Every place gets
 * `null` and a seeded choice of the rest; with SEED=0, all of it.
 */
async function spoiling(shape, attempt, control = attempt) {
  // Unspoiled it must work, or every refusal below would prove nothing.
  await control((value = shape) => value);
  const pick = seeded(SEED);
  const attempts = placesIn(shape).flatMap((path) => {
    const chosen =
      SEED === 0
        ? GARBAGE
        : [null, ...Array.from({ length: 4 }, () => GARBAGE[pick(GARBAGE.length)])];
    return chosen.map((garbage) => ({ path, garbage }));
  });
  const faults = new Map();
  const tryOne = async ({ path, garbage }) => {
    try {
      const run = await attempt((value = shape) => replaced(value, path, garbage));
      if (run?.status === "completed") assert.deepEqual(faultsIn(run.messages), []);
    } catch (error) {
      if (!(error instanceof AskanceError))
        faults.set(path.join("."), `${inspect(garbage).slice(0, 30)}: ${error}`);
    }
  };
  await Promise.all(attempts.map(tryOne));
  assert.deepEqual(Object.fromEntries(faults), {}, `SEED=${SEED}: ${inspect(faults)}`);
}

const nothing = () => {};
const input = object({ a: { type: "string", pattern: "a" } }, []);
const expiry = { afterMs: 1e6, then: "cancel" };
const TOOL = {
  name: "pay",
  description: "",
  input,
  execute: () => "ok",
  ...GATED,
  allowEdit: true,
  allowRemember: true,
  idempotent: true,
  expiry,
};
const DRIVE = {
  context: 1,
  signal: undefined,
  onEvent: nothing,
  onSaved: nothing,
  onInputRequired: nothing,
  idempotencyKey: "k",
};
const CONTENT = [
  { type: "text", text: "Hi." },
  { type: "image", data: "AA", mediaType: "image/png" },
];
const scripted =
  (first) =>
  ({ messages }) =>
    messages.some(({ role }) => role === "assistant") ? { text: "1" } : first;
const agentWith = (config) =>
  createAgent({ model: scripted(calls("pay")), tools: [tool(TOOL)], ...config });
/** Whatever was saved must open again, in another store too. */
const reopened = (agent, run) =>
  agent
    .snapshot(run)
    .then((text) => createAgent().restore(text))
    .catch((error) => assert.fail(`saved, but ${error}`));
const finish = async (agent, options) =>
  reopened(agent, await agent.run("Go.", { onInputRequired: approve, ...options }));

const ANSWER = {
  id: "the request",
  input: { approved: true, args: { a: "a" }, remember: true },
  note: "n",
  answeredBy: "u",
};
const HISTORY = [
  { role: "user", content: CONTENT },
  {
    role: "assistant",
    content: "",
    toolCalls: [{ id: "a", name: "pay", arguments: "{}" }],
    providerData: { origin: "o", value: 1 },
  },
  { role: "tool", toolCallId: "a", name: "pay", content: "ok", outcome: "ok" },
];
const START = [HISTORY, { ...DRIVE, id: "new", metadata: { a: 1 } }];

for (const [method, args] of Object.entries({
  run: START,
  start: START,
  answer: ["r", [ANSWER]],
  resume: [{ id: "r" }, ANSWER, { ...DRIVE, message: CONTENT }],
  send: ["r", { role: "user", content: CONTENT }, { ...DRIVE, whenPaused: "queue" }],
  stop: ["r"],
  cancel: ["r", { reason: "r" }],
  get: ["r"],
  delete: ["r"],
  snapshot: ["r"],
  restore: ["the snapshot"],
  list: [{ status: "running", limit: 1, cursor: undefined }],
  sweep: [{ limit: 1, context: 1, run: undefined }],
  events: ["r", { after: "0-0", signal: undefined }],
  watch: ["r", nothing],
})) {
  inWorld(`garbage in the arguments of ${method}`, () =>
    spoiling(args, async (spoil) => {
      const agent = agentWith();
      const run = await agent.run("Go.", { id: "r" });
      const answer = { ...ANSWER, id: run.pending[0].id };
      const real = {
        answer: ["r", [answer]],
        resume: [args[0], answer, args[2]],
        restore: [await agent.snapshot(run)],
      };
      const given = spoil(real[method]);
      try {
        const result = await agent[method](...[given].flat());
        if (method === "watch") result();
        if (method === "events") await result.next().finally(() => result.return());
        if (method === "start") await result.result();
        return result?.messages && (await reopened(agent, result));
      } catch (error) {
        assert.deepEqual(await agent.get("r"), run);
        throw error;
      }
    }),
  );
}

inWorld("garbage in the configuration", () => {
  const config = {
    model: scripted(calls("pay")),
    tools: [TOOL],
    instructions: "",
    store: memoryStore(),
    owner: "o",
    limits: { steps: 3 },
    expiry,
    order: "strict",
    output: { type: "number" },
    compact: { atTokens: 1e6, summarize: () => "s" },
    authorize: () => true,
    notify: nothing,
    onEvent: nothing,
    leaseMs: 1e6,
    pollMs: 1e6,
    now: Date.now,
  };
  return spoiling(config, async (spoil) => {
    const agent = createAgent(spoil({ ...config, store: memoryStore() }));
    await agent.sweep();
    return finish(agent);
  });
});

inWorld("garbage given to the builders", async () => {
  const options = { name: "pay", description: "", expiry };
  for (const build of [tool, askUser, askUserQuestion, getUserInput, agentWith().asTool]) {
    await spoiling(options, async (spoil) => agentWith({ tools: [build(spoil())] }).run("Go."));
  }
  for (const build of [
    approve,
    reject,
    dismiss,
    (request, signature) => respond(request, 1, signature),
  ]) {
    await spoiling([{ id: "" }, { note: "" }], async (spoil) => build(...[spoil()].flat()));
  }
});

const reply = {
  text: "Hi.",
  ...calls(["pay", { a: "a" }]),
  usage: { input: 1, output: 1 },
  finish: "stop",
  providerData: { origin: "o", value: 1 },
};
const validating = (validate) => ({
  "~standard": { validate, jsonSchema: { input: () => input } },
});
const withTool = (options) => ({ tools: [tool({ ...TOOL, ...options })] });

for (const [what, shape, configWith] of [
  ["a model's reply", reply, (give) => ({ model: (request) => scripted(give())(request) })],
  [
    "a model's delta",
    { type: "text_delta", text: "a" },
    (give) => ({ model: (_, { emit }) => emit(give()) ?? {} }),
  ],
  ["a tool's result", { a: 1 }, (execute) => withTool({ execute })],
  ["a tool's content", CONTENT, (give) => withTool({ execute: () => toolContent(give()) })],
  [
    "a tool's pause",
    { message: "?", schema: {}, state: 1, declinable: true },
    (give) => withTool({ execute: (_, { resumed }) => resumed ?? needsInput(give()) }),
  ],
  [
    "a predicate's verdict",
    { message: "?", details: 1 },
    (requiresConfirmation) => withTool({ requiresConfirmation }),
  ],
  ["a validator's value", { value: { a: "a" } }, (give) => withTool({ input: validating(give) })],
  [
    "a validator's issues",
    { issues: [{ message: "no", path: [{ key: "a" }] }] },
    (give) => ({ output: validating(give), limits: { steps: 3 } }),
  ],
  ["a summary", "s", (summarize) => ({ compact: { atTokens: 1, summarize } })],
  ["authorize's verdict", true, (authorize) => ({ authorize })],
  ["notify's result", true, (notify) => ({ notify })],
  ["the time", 1, (now) => ({ now })],
]) {
  inWorld(`garbage as ${what}, returned or thrown`, async () => {
    await spoiling(shape, (spoil) => finish(agentWith(configWith(() => spoil()))));
    await spoiling(0, (spoil) => finish(agentWith(configWith(throwing(spoil())))), nothing);
  });
}

inWorld("garbage as the answer of onInputRequired", () =>
  spoiling(ANSWER, (spoil) =>
    finish(agentWith(), { onInputRequired: ({ id }) => spoil({ ...ANSWER, id }) }),
  ),
);

for (const [asker, args] of [
  [
    askUserQuestion(),
    {
      questions: [
        { question: "?", header: "h", multiSelect: true, options: [{ label: "a", value: "a" }] },
      ],
    },
  ],
  [getUserInput(), { fields: [{ field_name: "a", field_type: "int", field_description: "d" }] }],
  [
    askUser(),
    {
      question: "?",
      inputSchema: { ...input, $defs: { a: { enum: [1] } }, not: { $ref: "#/$defs/a" } },
    },
  ],
]) {
  inWorld(`garbage in a call of ${asker.name}`, () =>
    spoiling(args, (spoil) => {
      const model = scripted({ toolCalls: [{ name: asker.name, arguments: spoil() }] });
      return finish(agentWith({ model, tools: [asker] }), { onInputRequired: dismiss });
    }),
  );
}

async function pausedTwice() {
  const store = memoryStore();
  const agent = agentWith({ store, model: scripted(calls("pay", "pay")) });
  const { pending } = await agent.run("Go.", { id: "r" });
  await agent.resume("r", approve(pending[0]));
  return { store, agent, answers: pending.map((request) => approve(request)) };
}

inWorld("garbage in a snapshot", async () => {
  const { agent, answers } = await pausedTwice();
  const plain = (_, value) => (typeof value === "bigint" || value === cycle ? 1 : value);
  await spoiling(JSON.parse(await agent.snapshot("r")), async (spoil) => {
    const text = await Promise.resolve()
      .then(() => JSON.stringify(spoil(), plain))
      .catch(() => "");
    const away = agentWith();
    await away.resume(await away.restore(text), answers);
  });
});

inWorld("garbage from a store", async () => {
  const { store, answers } = await pausedTwice();
  const stored = await store.load("r");
  const shape = { ...stored, log: stored.log.map(() => ({ id: "", records: [0] })) };
  const broken = (methods) =>
    agentWith({ store: { ...store, save: async () => true, ...methods } });
  await spoiling(shape, async (spoil) => {
    await broken({ load: async () => spoil(stored) }).answer("r", answers);
  });
  await spoiling(true, (spoil) => broken({ save: async () => spoil() }).answer("r", answers));
  await spoiling({ runs: [{ id: "r" }] }, (spoil) => broken({ list: async () => spoil() }).sweep());
});
