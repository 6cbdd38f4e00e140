import assert from "node:assert/strict";
import { askUser, askUserQuestion, dismiss, respond } from "askance";
import { badAnswer, calls, has, object, refused, results, scenario } from "../support/engine.js";

const options = (...labels) => labels.map((label) => ({ label }));
const QUESTIONS = [
  {
    question: "Target?",
    header: "Host",
    options: [
      { label: "Edge", value: "edge", description: "Near.", preview: "e" },
      { label: "VM" },
    ],
  },
  { question: "Extras?", multiSelect: true, options: options("Logs", "CDN") },
  { question: "Region?", required: false, options: options("Auto") },
];
const asking = (w, questions, settings) =>
  w.agent({
    script: [calls(["ask_user_question", { questions }]), "Done."],
    tools: [askUserQuestion(settings)],
  });
const told = (run) => JSON.parse(results(run)[0].content).answers;
const GOOD = { "Target?": { values: ["edge"] }, "Extras?": { values: ["Logs", "CDN"] } };

scenario(
  "single, multiple and optional questions are answered by text, header, value or label",
  async (w) => {
    const agent = asking(w, QUESTIONS);
    const run = await agent.run("Go.");
    const [request] = run.pending;
    has(request, { kind: "question", message: /Target\?/ });
    has(request.questions[0], { multiSelect: false, required: true, allowFreeText: true });
    assert.deepEqual(request.questions[0].options[0], QUESTIONS[0].options[0]);
    const loosely = { Host: { values: ["Edge"], freeText: "" }, "Extras?": GOOD["Extras?"] };
    const done = await agent.resume(run, respond(request, loosely, { answeredBy: "u1" }));
    has(done.settled[0], { status: "answered", input: GOOD, answeredBy: "u1", answeredAt: w.time });
    assert.deepEqual(told(done), [
      { question: "Target?", labels: ["Edge"], values: ["edge"] },
      { question: "Extras?", labels: ["Logs", "CDN"], values: ["Logs", "CDN"] },
      { question: "Region?", skipped: true },
    ]);
    assert.deepEqual(await agent.resume(run, respond(request, GOOD)), done);
  },
);

scenario("a bad choice is refused by its place", async (w) => {
  const agent = asking(w, QUESTIONS);
  const run = await agent.run("Go.");
  for (const [change, path] of [
    [{ "Target?": undefined }, "/Target?"],
    [{ "Target?": "edge" }, "/Target?"],
    [{ "Target?": { values: ["edge", "VM"] } }, "/Target?/values"],
    [{ "Target?": { values: ["Moon"] } }, "/Target?/values/0"],
    [{ "Other?": { values: [] } }, "/Other?"],
    [{ Host: { values: ["VM"] } }, "/Host"],
  ]) {
    await badAnswer(agent, run, respond(run.pending[0], { ...GOOD, ...change }), [path]);
  }
  await badAnswer(
    agent,
    run,
    respond(run.pending[0], { ...GOOD, "Extras?": { values: ["CDN", "CDN"] } }),
  );
});

scenario("allowFreeText shapes the tool, and is frozen into the request", async (w) => {
  const [open, closed] = [true, false].map((allowFreeText) =>
    asking(w, [QUESTIONS[0]], { allowFreeText }),
  );
  const own = (run) => respond(run.pending[0], { Host: { values: [], freeText: "My laptop" } });
  const [openRun, closedRun] = [await open.run("Go."), await closed.run("Go.")];
  assert.match(w.asked[1].tools[0].description, /Free text is not available/);
  await badAnswer(open, closedRun, own(closedRun), ["/Target?/freeText", "/Target?/values"]);
  has(told(await closed.resume(openRun, own(openRun)))[0], { freeText: "My laptop" });
  const optionless = await asking(w, [{ question: "Why?" }], { allowFreeText: false }).run("Go.");
  has(results(optionless)[0], { outcome: "error", content: /options/ });
});

scenario("colliding texts and headers are made unique", async (w) => {
  const question = (text, header) => ({
    question: text,
    header,
    options: options("a", "b", "c", "d"),
  });
  const agent = asking(w, [
    question("Q", "H"),
    question("Q", "H"),
    question("Q (2)", "Q"),
    question("H", "H"),
  ]);
  for (const name of ["key", "header"]) {
    const run = await agent.run("Go.");
    const picks = run.pending[0].questions.map((asked, index) => [
      asked[name],
      { values: ["abcd"[index]] },
    ]);
    const done = await agent.resume(run, respond(run.pending[0], Object.fromEntries(picks)));
    assert.deepEqual(
      told(done).flatMap(({ values }) => values),
      [..."abcd"],
    );
  }
});

scenario("a dismissal is told as such, and stands", async (w) => {
  const agent = asking(w, QUESTIONS);
  const run = await agent.run("Go.");
  const done = await agent.resume(run, dismiss(run.pending[0]));
  has(results(done)[0], { outcome: "dismissed", content: /chose not to answer/ });
  has(done.settled[0], { status: "dismissed", input: undefined });
  assert.deepEqual(await agent.resume(run, dismiss(run.pending[0])), done);
  await refused(agent.resume(run, respond(run.pending[0], GOOD)), "already_settled");
});

const open = (w, inputSchema) =>
  w.agent({
    script: [calls(["ask_user", { question: "When?", inputSchema }]), "Done."],
    tools: [askUser()],
  });

scenario("ask_user takes prose, even without the request's id", async (w) => {
  const run = await open(w).run("Go.");
  has(run.pending[0], { kind: "provide_input", message: "When?" });
  await badAnswer(open(w), run, respond(run.pending[0], 5), [""]);
  has(results(await open(w).resume(run, { input: ' <b>"May"</b>\n' }))[0], {
    content: ' <b>"May"</b>\n',
  });
});

scenario("ask_user takes any JSON that fits its inputSchema", async (w) => {
  const window = {
    ...object({ start: { $ref: "#/$defs/time" }, hours: { type: "integer", default: 4 } }, [
      "start",
    ]),
    $defs: { time: { type: "string", format: "date-time" } },
  };
  const start = "2030-08-03T22:00:00Z";
  for (const [schema, bad, good, content = JSON.stringify(good)] of [
    [window, { start: "soon" }, { start }, JSON.stringify({ start, hours: 4 })],
    [{ type: "boolean" }, "false", false],
    [{ type: "null" }, 0, null],
    [{ type: "array", items: { type: "number" } }, ["1"], []],
    // The model's patterns are dropped.
    [{ type: "string", pattern: "^(a+)+$" }, 1, "b", "b"],
  ]) {
    const run = await open(w, schema).run("Go.");
    await badAnswer(open(w), run, respond(run.pending[0], bad));
    has(results(await open(w).resume(run, respond(run.pending[0], good)))[0], {
      outcome: "ok",
      content,
    });
  }
});

scenario("an inputSchema that cannot be enforced goes back to the model", async (w) => {
  for (const schema of [
    { type: "text" },
    { $ref: "#" },
    { $ref: "#/nowhere" },
    { minimum: "low" },
  ]) {
    has(results(await open(w, schema).run("Go."))[0], {
      outcome: "error",
      content: /\/inputSchema/,
    });
  }
});
