// Real processes on one SQLite file: racing, and killed.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { approve, reject, respond } from "askance";
import { databasePath } from "../support/sqlite.js";
import { effectsOf, open } from "./agent.js";

const RACERS = 8;
const APPROVALS = 200;
/** No lease runs out by itself, however slow the machine is. */
const leaseMs = 3_600_000;

async function spawn(t, options) {
  const child = fork(new URL("worker.js", import.meta.url), [
    JSON.stringify({ leaseMs, ...options }),
  ]);
  const exit = once(child, "exit");
  const kill = () => {
    child.kill("SIGKILL");
    return exit;
  };
  t.after(kill);
  const next = async () => {
    const [message] = await Promise.race([once(child, "message"), exit]);
    assert.ok(child.exitCode === null && message, "the worker ended");
    return message;
  };
  await next();
  return { kill, call: (...command) => child.send(command) && next() };
}

function opened(t, path, settings) {
  const { agent, close } = open(path, { leaseMs, ...settings });
  t.after(close);
  return agent;
}

async function race(t, count, answerOf) {
  const path = databasePath(t);
  const agent = opened(t, path);
  await agent.list();
  const racers = await Promise.all(Array.from({ length: RACERS }, () => spawn(t, { path })));
  const races = [];
  while (races.length < count) {
    const { id, pending } = await agent.run("Pay.");
    const answers = racers.map((_, index) => answerOf(pending[0], index, races.length));
    const replies = await Promise.all(
      racers.map(({ call }, at) => call("resume", id, answers[at])),
    );
    races.push({ run: await agent.get(id), answers, replies });
  }
  const winners = new Set(races.map(({ run }) => run.settled[0].answeredBy));
  t.diagnostic(`${winners.size} of the ${RACERS} processes won a race`);
  return { races, effects: effectsOf(path).map(({ runId, by }) => [runId, by]) };
}

test(`${RACERS} processes race on each of ${APPROVALS} approvals, and each runs once`, async (t) => {
  const { races, effects } = await race(t, APPROVALS, (request, index) =>
    approve(request, { answeredBy: `process ${index}` }),
  );
  for (const { run, replies } of races) {
    assert.equal(run.text, "Paid.");
    assert.equal(run.messages.length, 4);
    for (const reply of replies) assert.deepEqual(reply.run?.settled ?? reply, run.settled);
  }
  assert.deepEqual(
    effects,
    races.map(({ run }) => [run.id, run.settled[0].answeredBy]),
  );
});

test("where approvals race with rejections, each process is told the truth", async (t) => {
  const { races, effects } = await race(t, 50, (request, index, round) =>
    ((index + round) % 2 ? approve : reject)(request, { answeredBy: `process ${index}` }),
  );
  const isApproved = ({ run }) => run.settled[0].input.approved;
  for (const { run, answers, replies } of races) {
    assert.equal(run.messages[2].outcome, isApproved({ run }) ? "ok" : "rejected");
    assert.deepEqual(
      replies.map(({ refusal }) => refusal),
      answers.map(({ input }) =>
        input.approved === isApproved({ run }) ? undefined : "already_settled",
      ),
    );
  }
  assert.deepEqual(
    effects.map(([runId]) => runId),
    races.filter(isApproved).map(({ run }) => run.id),
  );
});

test(`${RACERS} processes race votes on ${APPROVALS} reviews of quorum 2, and each runs once`, async (t) => {
  const path = databasePath(t);
  const settings = {
    name: "payments",
    requiresReview: { approvers: { roles: ["lead"] }, quorum: 2 },
  };
  const agent = opened(t, path, settings);
  await agent.list();
  const racers = await Promise.all(
    Array.from({ length: RACERS }, () => spawn(t, { path, ...settings })),
  );
  const votersOf = ({ votes }) => votes.map(({ by }) => by).sort();
  const expected = [];
  while (expected.length < APPROVALS) {
    const { id, pending } = await agent.run("Pay.", { actor: "customer" });
    // In every other race, each person votes from two processes.
    const people = racers.map((_, index) => `lead ${index >> (expected.length % 2)}`);
    const replies = await Promise.all(
      racers.map(({ call }, at) =>
        call("resume", id, approve(pending[0], { answeredBy: people[at], roles: ["lead"] })),
      ),
    );
    const run = await agent.get(id);
    const voters = votersOf(run.settled[0]);
    assert.deepEqual([run.text, voters.length, new Set(voters).size], ["Paid.", 2, 2]);
    // Each vote that was acknowledged is on record, and each other was told that it came too late.
    assert.deepEqual(
      replies.map(({ refusal }) => refusal),
      people.map((person) => (voters.includes(person) ? undefined : "already_settled")),
    );
    expected.push([id, voters]);
  }
  assert.deepEqual(
    effectsOf(path).map((effect) => [effect.runId, votersOf(effect)]),
    expected,
  );
  assert.deepEqual(await agent.inbox({ actor: "another", roles: ["lead"] }), { items: [] });
  t.diagnostic(`${new Set(expected.map(([, voters]) => `${voters}`)).size} different pairs won`);
});

/** Kills a process at that moment of a run, and returns an agent for whom its lease has run out. */
async function killedAt(t, hangsAt, settings) {
  const path = databasePath(t);
  const victim = await spawn(t, { path, hangsAt, ...settings });
  let reply = await victim.call("run", "Pay.", { id: "run" });
  if (reply.run) {
    reply = await victim.call("resume", "run", approve(reply.run.pending[0], { answeredBy: "me" }));
  }
  assert.deepEqual(reply, { hangsAt });
  assert.deepEqual(await victim.kill(), [null, "SIGKILL"]);

  const effects = effectsOf(path);
  const early = await opened(t, path, settings).resume("run");
  assert.equal(early.status, "running");
  assert.deepEqual(effectsOf(path), effects);
  const agent = opened(t, path, { ...settings, now: () => Date.now() + 2 * leaseMs });
  assert.deepEqual(await agent.sweep(), ["run"]);
  return { agent, run: await agent.get("run"), effects: () => effectsOf(path) };
}

test("kill -9 in the first model call: the model is asked again", async (t) => {
  const { agent, run, effects } = await killedAt(t, "the first model call");
  assert.equal(run.pauseReason, "confirmation");
  assert.deepEqual(effects(), []);
  assert.equal((await agent.resume(run, approve(run.pending[0]))).text, "Paid.");
  assert.equal(effects().length, 1);
});

for (const moment of ["the result's save, after it lands", "the last model call"]) {
  test(`kill -9 in ${moment}: the run finishes with the saved result`, async (t) => {
    const { run, effects } = await killedAt(t, moment);
    assert.equal(run.text, "Paid.");
    assert.equal(run.settled[0].answeredBy, "me");
    assert.equal(effects().length, 1);
  });
}

for (const [moment, before, action] of [
  ["the tool, before its effect", 0, "retry"],
  ["the tool, after its effect", 1, "succeeded"],
  ["the result's save, before it lands", 1, "succeeded"],
]) {
  test(`kill -9 in ${moment}: a person is asked what happened`, async (t) => {
    const { agent, run, effects } = await killedAt(t, moment);
    assert.equal(run.pauseReason, "unknown_outcome");
    assert.equal(run.settled[0].answeredBy, "me");
    assert.equal(effects().length, before);

    const ended = await agent.resume(run, respond(run.pending[0], { action }));
    assert.equal(ended.status, "completed");
    assert.equal(ended.messages[2].outcome, "ok");
    assert.deepEqual(
      effects().map(({ by }) => by),
      ["me"],
    );
  });
}

test("kill -9 in an idempotent tool: it runs again unasked, with the same key", async (t) => {
  const { run, effects } = await killedAt(t, "the tool, after its effect", { idempotent: true });
  assert.equal(run.text, "Paid.");
  const [first, ...again] = effects();
  assert.deepEqual(again, [first]);
});
