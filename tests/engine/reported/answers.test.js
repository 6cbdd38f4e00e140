// Rejection, silence and expiry; questions and input fields.
import assert from "node:assert/strict";
import { approve, askUser, askUserQuestion, dismiss, reject, respond } from "askance";
import { z } from "zod";
import {
  badAnswer,
  calls,
  GATED,
  has,
  outcomes,
  refused,
  reported,
  results,
  waiting,
} from "../../support/engine.js";

const asking = (w, args, options) =>
  w.agent({
    script: [calls(["ask_user_question", args]), "Done."],
    tools: [askUserQuestion()],
    ...options,
  });
const QUESTION = { question: "Where?", options: [{ label: "Here" }, { label: "There" }] };

reported("Rejected call is retried for ever", async (w) => {
  const spellings = ['{"a":1,"b":2}', '{ "b": 2, "a": 1.0 }'];
  const script = () => calls(["delete", spellings[w.asked.length % 2]]);
  const agent = w.agent({ script, tools: [w.tool("delete", GATED)], limits: { steps: 4 } });
  const run = await agent.run("Go.");
  const failed = await agent.resume(run, reject(run.pending[0]));
  assert.deepEqual([failed.error.code, failed.settled.length], ["step_limit", 1]);
  assert.deepEqual(outcomes(failed), Array(4).fill("rejected"));
  assert.deepEqual(waiting(await agent.send(run, "I changed my mind.")), ["confirmation delete"]);
  assert.deepEqual(w.ran, []);
});

reported("The reason is lost, or replaces the rejection", async (w) => {
  const agent = w.agent({ script: [calls("delete"), "Fine."], tools: [w.tool("delete", GATED)] });
  const run = await agent.run("Go.");
  await agent.answer(run, reject(run.pending[0], { note: "wrong file" }));
  has((await agent.resume(run)).settled[0], { input: { approved: false }, note: "wrong file" });
  has(results(w.asked[1])[0], { outcome: "rejected", content: /rejected.*wrong file/s });
});

reported("Waiting is reported to the model as a tool result", async (w) => {
  const agent = w.agent({ script: [calls("delete")], tools: [w.tool("delete", GATED)] });
  const run = await agent.run("Go.");
  await agent.resume(run);
  await agent.send(run, "Hello?", { whenPaused: "queue" });
  await agent.sweep();
  assert.deepEqual([w.asked.length, results(await agent.get(run))], [1, []]);
});

reported("Timeout or skip becomes permission", async (w) => {
  const patient = asking(w, { questions: [QUESTION] });
  const run = await patient.run("Go.");
  w.time += 10 * 365 * 86_400_000;
  assert.deepEqual(await patient.resume(run), run);
  assert.deepEqual(outcomes(await patient.resume(run, dismiss(run.pending[0]))), ["dismissed"]);

  const expiry = { afterMs: 1000, then: "cancel" };
  const late = await asking(w, { questions: [QUESTION] }, { expiry }).run("Go.");
  w.time += 1000;
  const answer = respond(late.pending[0], { "Where?": { values: ["Here"] } });
  await refused(patient.resume(late, answer), "already_settled", /expired/);
  const ended = await patient.get(late);
  assert.deepEqual([ended.status, outcomes(ended)], ["cancelled", ["expired"]]);
});

reported("`questions` arrives as a JSON string", async (w) => {
  const text = JSON.stringify;
  const clean = await asking(w, { questions: [QUESTION] }).run("Go.");
  for (const args of [
    { questions: text([QUESTION]) },
    { questions: [text(QUESTION)] },
    { questions: [{ ...QUESTION, options: text(QUESTION.options) }] },
    { questions: [{ ...QUESTION, options: text(["Here", "There"]) }] },
    { questions: [{ ...QUESTION, multiSelect: "false", header: null }] },
    { questions: QUESTION },
    QUESTION,
    text(text({ questions: [QUESTION] })),
  ]) {
    const run = await asking(w, args).run("Go.");
    assert.deepEqual(run.pending[0]?.questions, clean.pending[0].questions, text(args));
  }
  const cut = await asking(w, { questions: '[{"question": "Whe' }).run("Go.");
  has(results(cut)[0], { outcome: "error", content: /\/questions/ });
});

reported("Cosmetic limits reject a good question", async (w) => {
  const questions = [
    { question: "One?", header: "Thirteen long", options: [{ label: "Only" }] },
    { question: "Six?", options: [..."abcdef"].map((label) => ({ label })) },
  ];
  const [one, six] = (await asking(w, { questions }).run("Go.")).pending[0].questions;
  assert.deepEqual([one.header, one.options.length, six.options.length], ["Thirteen long", 1, 6]);
  const bad = await asking(w, { questions: [QUESTION, { question: "?", options: [{}] }] }).run(
    "Go.",
  );
  has(results(bad)[0], { outcome: "error", content: /\/questions\/1\/options\/0\/label/ });
});

reported("Auto-approve submits empty answers", async (w) => {
  const script = [
    calls(["ask_user_question", { questions: [QUESTION] }], ["ask_user", { question: "Why?" }]),
  ];
  const agent = w.agent({ script, tools: [askUserQuestion(), askUser()] });
  const run = await agent.run("Go.");
  const [where, why] = run.pending;
  for (const answer of [
    approve(where),
    approve(why),
    respond(where, {}),
    respond(where, { "Where?": { values: [] } }),
    respond(where, { "Where?": { values: [], freeText: " \n" } }),
    respond(why, ""),
    respond(why, " \t\u00a0"),
  ]) {
    await badAnswer(agent, run, answer);
  }
});

reported("Choices are encoded ambiguously", async (w) => {
  const options = ["Hello, world", "Same", "Same"].map((label) => ({ label }));
  const agent = asking(w, { questions: [{ question: "Which?", multiSelect: true, options }] });
  const run = await agent.run("Go.");
  const all = run.pending[0].questions[0].options.map(({ value }) => value);
  assert.equal(new Set(all).size, 3);
  const choice = { values: [all[0], all[2]], freeText: "and, more" };
  const done = await agent.resume(run, respond(run.pending[0], { "Which?": choice }));
  assert.deepEqual(JSON.parse(results(done)[0].content).answers, [
    { question: "Which?", labels: ["Hello, world", "Same"], ...choice },
  ]);
});

reported("Form defaults and types go wrong", async (w) => {
  const input = z.object({ to: z.email(), priority: z.number().default(3) });
  const agent = w.agent({
    script: [calls("mail"), "Done."],
    tools: [w.tool("mail", { input, userInputFields: ["to"] })],
  });
  const run = await agent.run("Go.");
  await badAnswer(agent, run, respond(run.pending[0], {}), ["/to"]);
  await agent.resume(run, respond(run.pending[0], { to: "a@example.com" }));
  assert.deepEqual(w.executions[0].args, { to: "a@example.com", priority: 3 });
});

reported("Secret answers reach the model and logs", async (w) => {
  const login = w.tool("login", {
    input: z.object({ password: z.string() }),
    secretFields: ["password"],
  });
  const agent = w.agent({ script: [calls("login"), "Done."], tools: [login] });
  const run = await agent.run("Go.");
  const done = await agent.resume(run, respond(run.pending[0], { password: "hunter2" }));
  assert.deepEqual(
    [w.executions[0].args, done.settled[0].input],
    [{ password: "hunter2" }, { password: "[secret]" }],
  );
  assert.doesNotMatch(JSON.stringify([w.asked, w.events, await agent.snapshot(run)]), /hunter2/);
});
