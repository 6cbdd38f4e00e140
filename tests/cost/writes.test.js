// What a turn writes must grow as the turn does, and not as its square.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { approve, createAgent, memoryStore, tool } from "askance";

const OPEN = { type: "object", additionalProperties: true };
const LARGE = "x".repeat(20_000);

/** A store that counts. `bytes` are of heads and entries, and `summaries` are apart. */
function meter(afterSave = () => {}) {
  const inner = memoryStore();
  const written = { bytes: 0, summaries: 0, saves: 0 };
  const save = (change) => {
    written.bytes += change.head.length + JSON.stringify(change.append).length;
    written.summaries += JSON.stringify(change.summary).length;
    written.saves++;
    afterSave(change);
    return inner.save(change);
  };
  return { written, store: { ...inner, save } };
}

/** One turn of `count` calls of the tool. `answer` takes it from a pause to its end. */
async function turn(count, called, { args = {}, answer, ...options } = {}) {
  const { written, store } = meter();
  const toolCalls = Array(count).fill({ name: called.name, arguments: args });
  const model = ({ messages }) => (messages.length === 1 ? { toolCalls } : { text: "Done." });
  const agent = createAgent({ store, model, tools: [called], ...options });
  const first = await agent.run("Go.");
  const run = answer ? await answer(agent, first) : first;
  assert.equal(run.status, "completed");
  assert.equal(run.messages.filter(({ outcome }) => outcome === "ok").length, count);
  return written;
}

/** Gives `count` callers `value` one at a time, each after the last is saved, and the first last. */
function oneByOne(count, value) {
  const waiting = [];
  async function release() {
    while (waiting.length > 0) {
      await nextTurn();
      waiting.pop()(value);
    }
  }
  return () => new Promise((resolve) => waiting.push(resolve) === count && release());
}

const work = (execute, options) => tool({ name: "work", input: OPEN, execute, ...options });
const gated = work(() => "ok", { requiresConfirmation: true });
const helper = (model) => createAgent({ model }).asTool({ name: "helper", description: "Helps." });
const allAtOnce = (agent, run) =>
  agent.resume(
    run,
    run.pending.map((request) => approve(request)),
  );

async function inTurn(agent, run) {
  for (const request of run.pending) await agent.answer(run, approve(request));
  return agent.resume(run);
}

const TURNS = {
  "tiny results that end together": (n) =>
    turn(
      n,
      work(() => "ok"),
    ),
  "large results that end together": (n) =>
    turn(
      n,
      work(() => LARGE),
    ),
  "tiny results that end one by one": (n) => turn(n, work(oneByOne(n, "ok"))),
  "large results that end one by one": (n) => turn(n, work(oneByOne(n, LARGE))),
  "large arguments, ending one by one": (n) =>
    turn(n, work(oneByOne(n, "ok")), { args: { LARGE } }),
  "sub-agents that end together": (n) =>
    turn(
      n,
      helper(() => ({ text: "ok" })),
      { args: { input: "Help." } },
    ),
  "sub-agents that end one by one": (n) =>
    turn(n, helper(oneByOne(n, { text: "ok" })), { args: { input: "Help." } }),
  "sub-agents with large tasks and results": (n) =>
    turn(n, helper(oneByOne(n, { text: LARGE })), { args: { input: LARGE } }),
  "a list of answers": (n) => turn(n, gated, { answer: allAtOnce }),
  "a list of answers, with authorize": (n) =>
    turn(n, gated, { answer: allAtOnce, authorize: () => true }),
  "a list of answers, with notify": (n) => turn(n, gated, { answer: allAtOnce, notify() {} }),
  "notices that end one by one": (n) => turn(n, gated, { answer: allAtOnce, notify: oneByOne(n) }),
  "answers that come one by one": (n) => turn(n, gated, { answer: inTurn }),
};

for (const [name, writtenBy] of Object.entries(TURNS)) {
  test(`a turn of 250 writes at most 20 times what 25 do: ${name}`, async (t) => {
    const few = await writtenBy(25);
    const many = await writtenBy(250);
    t.diagnostic(JSON.stringify({ few, many }));
    assert.ok(many.bytes <= 20 * few.bytes, `${many.bytes / few.bytes} times`);
  });
}

test("of many notices, those delivered are struck out although the rest hang", async () => {
  let [delivered, outbox] = [0];
  const { store } = meter(({ head }) => (outbox = JSON.parse(head).outbox?.length));
  const toolCalls = Array(100).fill({ name: "work" });
  const notify = () => delivered++ < 10 || new Promise(() => {});
  const agent = createAgent({
    store,
    model: () => ({ toolCalls }),
    tools: [gated],
    notify,
    pollMs: 5,
  });
  const patience = AbortSignal.timeout(20_000);
  const leaving = new AbortController();
  const call = agent.run("Go.", { signal: leaving.signal });
  while (outbox !== 90 && !patience.aborted) await sleep(5);
  const left = outbox;
  leaving.abort();
  await call;
  assert.equal(left, 90);
});

test("renewing a lease does not write a slow tool's arguments again", async (t) => {
  const renewals = [];
  const { store } = meter(({ head, append }) => append.length === 0 && renewals.push(head.length));
  const slow = work(async () => {
    while (renewals.length < 10) await sleep(5);
  });
  const toolCalls = [{ name: "work", arguments: { data: "x".repeat(1_000_000) } }];
  const model = ({ messages }) => (messages.length === 1 ? { toolCalls } : { text: "Done." });
  const run = await createAgent({ store, model, tools: [slow], leaseMs: 100 }).run("Go.");
  t.diagnostic(`heads of ${renewals} bytes`);
  assert.equal(run.status, "completed");
  assert.ok(Math.max(...renewals) < 2000);
});
