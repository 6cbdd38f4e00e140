import assert from "node:assert/strict";
import { approve, dismiss, getUserInput, respond } from "askance";
import { z } from "zod";
import {
  badAnswer,
  calls,
  GATED,
  has,
  object,
  outcomes,
  results,
  scenario,
  waiting,
} from "../support/engine.js";

const mailing = (w, args, options) =>
  w.agent({
    script: [calls(["mail", args]), "Sent."],
    tools: [w.tool("mail", { userInputFields: ["to"], ...options })],
  });
const TO = { to: "a@example.com" };
const input = z.object({ to: z.email().describe("The recipient."), body: z.string() });

for (const [kind, schema] of [
  ["Zod", input],
  [
    "JSON Schema",
    object({
      to: { type: "string", format: "email", description: "The recipient." },
      body: { type: "string" },
    }),
  ],
]) {
  scenario(`a person's field is not the model's to see or set: ${kind}`, async (w) => {
    const agent = mailing(w, { to: "model@example.com", body: "Hi" }, { input: schema });
    const run = await agent.run("Go.");
    const [request] = run.pending;
    has(w.asked[0].tools[0].inputSchema, {
      properties: { body: { type: "string" } },
      required: ["body"],
    });
    has(request, {
      kind: "user_input",
      args: { body: "Hi" },
      fields: [{ name: "to", description: "The recipient.", required: true }],
    });
    await badAnswer(agent, run, respond(request, { to: "nobody" }), ["/to"]);
    await badAnswer(agent, run, respond(request, { ...TO, body: "Mine" }), ["/body"]);
    await agent.resume(run, respond(request, TO));
    assert.deepEqual(w.executions[0].args, { ...TO, body: "Hi" });
  });

  scenario(`the model's part is checked before a person is troubled: ${kind}`, async (w) => {
    const run = await mailing(w, {}, { input: schema }).run("Go.");
    has(results(run)[0], { outcome: "error", content: /\/body/ });
    assert.doesNotMatch(results(run)[0].content, /\/to/);
    assert.deepEqual(run.settled, []);
  });
}

scenario("fields come first, and the gate sees them", async (w) => {
  const agent = mailing(
    w,
    { body: "Hi" },
    { input, requiresConfirmation: ({ to }) => ({ message: `Mail ${to}?` }) },
  );
  const run = await agent.run("Go.");
  const gated = await agent.resume(run, respond(run.pending[0], TO));
  has(gated.pending[0], {
    kind: "confirmation",
    message: "Mail a@example.com?",
    args: { ...TO, body: "Hi" },
  });
  assert.deepEqual(w.ran, []);
  assert.deepEqual(outcomes(await agent.resume(run, approve(gated.pending[0]))), ["ok"]);
});

scenario("a rule across fields refuses the answer, and the request stays open", async (w) => {
  const refined = input.refine(({ to, body }) => !body.includes(to), {
    path: ["to"],
    message: "is in the body",
  });
  const agent = mailing(w, { body: "About a@example.com" }, { input: refined });
  const run = await agent.run("Go.");
  await badAnswer(agent, run, respond(run.pending[0], TO), ["/to"]);
  has(await agent.resume(run, respond(run.pending[0], { to: "b@example.com" })), { text: "Sent." });
});

scenario("a person's field may be optional, or have a default", async (w) => {
  const lax = z.object({ to: z.string().default("team"), cc: z.string().optional() });
  const agent = mailing(w, { to: "model" }, { input: lax, userInputFields: ["to", "cc"] });
  const run = await agent.run("Go.");
  assert.deepEqual(
    run.pending[0].fields.map(({ required }) => required),
    [false, false],
  );
  await agent.resume(run, respond(run.pending[0], {}));
  assert.deepEqual(w.executions[0].args, { to: "team" });
});

scenario("a schema's output need not be JSON", async (w) => {
  const dated = z.object({ to: z.iso.date().transform((text) => new Date(text)) });
  const agent = mailing(w, {}, { input: dated, ...GATED });
  const run = await agent.run("Go.");
  const gated = await agent.resume(run, respond(run.pending[0], { to: "2030-01-02" }));
  await agent.resume(run, approve(gated.pending[0]));
  assert.deepEqual(
    [gated.pending[0].args, w.executions[0].args],
    [{ to: "2030-01-02" }, { to: new Date("2030-01-02") }],
  );
});

scenario("dismissed fields run nothing", async (w) => {
  const agent = mailing(w, { body: "Hi" }, { input });
  const run = await agent.run("Go.");
  const done = await agent.resume(run, dismiss(run.pending[0], { note: "not now" }));
  has(results(done)[0], { outcome: "dismissed", content: /^Not run.*not now/s });
  assert.deepEqual(w.ran, []);
});

const ask = (...fields) => calls(["get_user_input", { fields }]);

scenario("the model chooses typed fields, over several rounds", async (w) => {
  const good = { str: "a", int: 1, float: 1.5, bool: false, list: [1], dict: { a: 1 } };
  const bad = { str: 1, int: 1.5, float: "1.5", bool: "false", list: {}, dict: [] };
  const typed = Object.keys(good).map((type) => ({ field_name: type, field_type: type }));
  const script = [
    ask(...typed),
    ask({ field_name: "city", field_description: "Where to?" }),
    "Thanks.",
  ];
  const agent = w.agent({ script, tools: [getUserInput()] });
  const run = await agent.run("Go.");
  await badAnswer(
    agent,
    run,
    respond(run.pending[0], bad),
    Object.keys(bad)
      .map((name) => `/${name}`)
      .sort(),
  );
  const next = await agent.resume(run, respond(run.pending[0], good));
  assert.deepEqual(next.pending[0].fields, [
    { name: "city", type: "str", description: "Where to?", required: true },
  ]);
  await badAnswer(agent, next, respond(next.pending[0], { city: "  " }), ["/city"]);
  const done = await agent.resume(run, respond(next.pending[0], { city: "Oslo" }));
  assert.deepEqual(
    results(done).map(({ content }) => JSON.parse(content)),
    [good, { city: "Oslo" }],
  );
});

scenario("any name is a field's name", async (w) => {
  const names = ["__proto__", "constructor", "a/b~c", "名前", "$ref"];
  const agent = w.agent({
    script: [ask(...names.map((field_name) => ({ field_name }))), "Thanks."],
    tools: [getUserInput()],
  });
  const run = await agent.run("Go.");
  await badAnswer(agent, run, respond(run.pending[0], {}), [
    "/$ref",
    "/__proto__",
    "/a~1b~0c",
    "/constructor",
    "/名前",
  ]);
  const given = Object.fromEntries(names.map((name) => [name, "x"]));
  assert.equal(
    results(await agent.resume(run, respond(run.pending[0], given)))[0].content,
    JSON.stringify(given),
  );
});

scenario("slips in the model's fields are mended, and faults go back to it", async (w) => {
  const start = (...fields) =>
    w.agent({ script: [ask(...fields), "Sorry."], tools: [getUserInput()] }).run("Go.");
  const mended = await start(
    "a",
    { field_name: "b", field_type: "Integer" },
    { field_name: "c", field_type: "List[str]" },
  );
  assert.deepEqual(
    [waiting(mended), mended.pending[0].fields.map(({ type }) => type)],
    [["user_input get_user_input"], ["str", "int", "list"]],
  );
  for (const fields of [[], ["a", "a"], [" "], [{ field_name: "a", field_type: "colour" }]]) {
    has(results(await start(...fields))[0], { outcome: "error", content: /\/fields/ });
  }
});
