// Any run equals its snapshot round trip: in what it shows, and in what it does next.
import assert from "node:assert/strict";
import { test } from "node:test";
import { approve, dismiss, reject, respond } from "askance";
import { seeded } from "../simulation/random.js";
import { agentWith } from "./agent.js";

const RUNS = 100;
const ACTS_IN_A_RUN = 8;

const WORDS = ["tea", 'a "b" \\c', "é😀\u2028", "\u0000\r\n", "__proto__", "</script>", "10"];
const NUMBERS = [0, -1, 0.1, 1e21, 5e-324, 2 ** 53 - 1, 1 / 3];

function anyValue(random, depth = 2) {
  const some = () => random.some(WORDS, 0.3).map((key) => [key, anyValue(random, depth - 1)]);
  return random.pick([
    () => random.pick(WORDS),
    () => random.pick([...NUMBERS, null, true, false]),
    () => (depth > 0 ? Object.fromEntries(some()) : {}),
    () => (depth > 0 ? some().map(([, value]) => value) : []),
  ])();
}

const ARGUMENTS = {
  pay: (random) => ({ amount: random.pick(NUMBERS) }),
  erase: (random) => ({ file: random.pick(["a", "b"]) }),
  echo: (random) => ({ value: anyValue(random) }),
  ship: (random) => ({ item: random.pick(WORDS) }),
  login: () => ({ user: "root" }),
  clerk: (random) => ({ input: random.pick(WORDS) }),
  ask_user: () => ({ question: "Why?" }),
  ask_user_question: () => ({ questions: [{ question: "Size?", options: ["S", "L"] }] }),
  get_user_input: () => ({ fields: [{ field_name: "address" }] }),
};

/** Its reply follows from the seed and from every character that it is sent, but for ids. */
const modelOf = (seed) => (request) => {
  const fold = (hash, character) => (hash * 31 + character.codePointAt(0)) | 0;
  const random = seeded([...withoutIds(request.messages)].reduce(fold, seed));
  if (random.chance(0.04)) throw new Error("The model is down.");
  const toolCalls = Array.from({ length: random.pick([0, 1, 1, 2, 3]) }, (_, index) => {
    const { name } = random.pick(request.tools);
    const args = random.chance(0.05) ? '{"broken' : (ARGUMENTS[name]?.(random) ?? {});
    return { id: `call_${index}`, name, arguments: args };
  });
  return {
    text: random.pick(WORDS),
    toolCalls,
    usage: { input: random.between(1, 100), output: 3 },
    providerData: { origin: "test", value: anyValue(random) },
  };
};

function anyAnswer(request, random) {
  const note = random.chance(0.3) ? random.pick(WORDS) : undefined;
  if (random.chance(0.1)) return dismiss(request, { note });
  if (request.kind === "confirmation") {
    if (random.chance(0.3)) return reject(request, { note });
    const extras = [{}, { remember: true }, { args: ARGUMENTS.pay(random) }];
    return approve(request, { note, ...(request.tool === "pay" && random.pick(extras)) });
  }
  const inputs = {
    user_input: request.tool === "login" ? { password: "sesame" } : { address: "1 Main St" },
    question: { "Size?": { values: ["L"] } },
    external_tool: { result: anyValue(random) },
    unknown_outcome: { action: random.pick(["retry", "succeeded", "failed"]) },
  };
  return respond(request, inputs[request.kind] ?? random.pick(WORDS), { note });
}

function anyAct({ id, pending }, random) {
  const answers = random.some(pending, 0.7).map((request) => anyAnswer(request, random));
  const [message, whenPaused] = [random.pick(WORDS), random.pick(["supersede", "queue"])];
  const acts = {
    resume: (agent) => agent.resume(id, answers),
    answer: (agent) => agent.answer(id, answers),
    send: (agent) => agent.send(id, message, { whenPaused }),
    stop: (agent) => agent.stop(id),
    cancel: (agent) => agent.cancel(id, { reason: message }),
    sweep: (agent) => agent.sweep(),
  };
  const send = pending.length > 0 ? 1 : 10;
  return acts[random.weighted({ resume: 8, answer: 2, send, sweep: 1, stop: 0.5, cancel: 0.2 })];
}

/** Numbers the engine's random ids in the order in which they appear. */
function withoutIds(value) {
  const seen = [];
  const numbered = (id) => `#${seen.includes(id) ? seen.indexOf(id) : seen.push(id) - 1}`;
  return JSON.stringify(value).replace(/(?<=")[0-9a-z]{20}(?=\\?")/g, numbered);
}

/** As an editor or a database's JSON column might hand it back. */
function reformatted(snapshot) {
  const reversed = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
  return `\uFEFF${JSON.stringify(JSON.parse(snapshot, reversed), null, 2).replaceAll("\n", "\r\n")}`;
}

async function checkRun(seed, kinds) {
  const random = seeded(seed);
  let time = 1_700_000_000_000;
  const settings = {
    model: modelOf(seed),
    now: () => time,
    order: random.pick(["eager", "strict"]),
    limits: { steps: random.between(2, 8) },
    expiry: random.chance(0.3) ? { afterMs: 1000, then: "continue" } : undefined,
    compact: random.chance(0.3) ? { atTokens: 80, summarize: () => "So far." } : undefined,
  };
  function party() {
    const executed = [];
    const agent = agentWith({ ...settings, executed });
    async function after(act) {
      executed.length = 0;
      const result = await act(agent).catch((error) => error.code ?? Promise.reject(error));
      return JSON.parse(
        withoutIds({ result, executed, snapshot: JSON.parse(await agent.snapshot("run")) }),
      );
    }
    return { agent, after };
  }

  const original = party();
  await original.agent.run("Go.", { id: "run", metadata: { value: anyValue(random) } });
  for (let acts = 0; acts < ACTS_IN_A_RUN; acts++) {
    const run = await original.agent.get("run");
    const snapshot = await original.agent.snapshot(run);
    for (const { kind } of run.pending) kinds.add(kind);
    kinds.add(run.status);

    const copy = party();
    assert.deepEqual(await copy.agent.restore(snapshot), run);
    assert.equal(await copy.agent.snapshot(run), snapshot);
    assert.deepEqual(await original.agent.restore(reformatted(snapshot)), run);
    if (acts === seed % ACTS_IN_A_RUN) {
      assert.deepEqual(await party().agent.restore(reformatted(snapshot)), run);
    }

    time += random.between(0, 600);
    const act = anyAct(run, random);
    assert.deepEqual(await copy.after(act), await original.after(act));
    if (run.status === "cancelled") break;
  }
}

test(`${RUNS} seeded runs equal their round trips, at every pause and in what follows`, async () => {
  const kinds = new Set();
  for (let seed = 1; seed <= RUNS; seed++) {
    await checkRun(seed, kinds).catch((cause) => {
      throw new Error(`Seed ${seed}: ${cause.message}`, { cause });
    });
  }
  assert.equal(kinds.size, 7 + 5, `only these kinds and statuses were met: ${[...kinds]}`);
});
