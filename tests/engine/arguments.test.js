// What a tool is given: exactly what was approved, however its schema computes it.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { approve, askUser, needsInput, respond } from "askance";
import { z } from "zod";
import { calls, GATED, has, outcomes, refused, results, scenario } from "../support/engine.js";

const paying = (w, options, ...args) =>
  w.agent({
    script: [calls(...args.map((given) => ["pay", given])), "Done."],
    tools: [w.tool("pay", { ...GATED, ...options })],
  });
const onInputRequired = (request) =>
  request.kind === "confirmation" ? approve(request) : { token: "hunter2" };
const withId = (more) => z.object({ id: z.string().default(() => randomUUID()), ...more });

scenario("a computed default does not make the tool another one in the next process", async (w) => {
  const run = await paying(w, { input: withId() }, {}).run("Go.");
  await paying(w, { input: withId() }, {}).resume(run, approve(run.pending[0]));
  assert.deepEqual(w.executions[0].args, run.pending[0].args);
});

for (const [kind, options] of [
  ["plain", { input: withId() }],
  ["with a date", { input: withId({ at: z.string().transform((text) => new Date(text)) }) }],
  ["with a secret", { input: withId({ token: z.string() }), secretFields: ["token"] }],
]) {
  scenario(
    `a computed default is new for each call, and is the one approved: ${kind}`,
    async (w) => {
      const args = { at: "2030-01-01" };
      const { settled } = await paying(w, options, args, args).run("Go.", { onInputRequired });
      const approved = settled
        .filter(({ kind }) => kind === "confirmation")
        .map(({ args }) => args.id);
      assert.deepEqual(
        w.executions.map(({ args }) => args.id),
        approved,
      );
      assert.equal(new Set(approved).size, 2);
    },
  );
}

scenario("a transform is applied once, with or without a person's fields", async (w) => {
  const input = z.object({
    cents: z.number().transform((euros) => euros * 100),
    token: z.string(),
  });
  for (const userInputFields of [[], ["token"]]) {
    await paying(w, { input, userInputFields }, { cents: 2, token: "hunter2" }).run("Go.", {
      onInputRequired,
    });
    assert.deepEqual(w.executions.at(-1).args, { cents: 200, token: "hunter2" });
  }
});

const UNSAVABLE = {
  "a date": { more: { due: z.iso.date().transform((text) => new Date(text)) } },
  "a secret": { more: { token: z.string().toUpperCase() }, secretFields: ["token"] },
};

for (const [kind, { more, secretFields }] of Object.entries(UNSAVABLE)) {
  const extra = more.due ? { due: new Date("2030-01-01") } : { token: "HUNTER2" };

  scenario(`beside ${kind}, transforms are shown, and run as they were approved`, async (w) => {
    let account = "old";
    const input = z.object({
      payee: z.string().transform(async () => account),
      env: z.enum(["dev", "prod"]).catch("prod"),
      ...more,
    });
    const given = { payee: "acme", env: "staging", due: "2030-01-01" };
    const agent = paying(w, { input, secretFields }, given);
    const run = await agent.run("Go.");
    assert.deepEqual(run.pending[0].args, { ...given, payee: "old", env: "prod" });
    account = "new";
    await agent.resume(run, undefined, { onInputRequired });
    assert.deepEqual(w.executions[0].args, { payee: "old", env: "prod", ...extra });
  });

  scenario(`beside ${kind}, an edit that a transform changes is confirmed again`, async (w) => {
    const input = z.object({ cents: z.number().transform((euros) => euros * 100), ...more });
    const due = "2030-01-01";
    const agent = paying(w, { input, secretFields, allowEdit: true }, { cents: 2, due });
    const run = await agent.run("Go.");
    const args = { cents: 3, ...(more.due && { due }) };
    const again = await agent.resume(run, approve(run.pending[0], { args }));
    has(again.pending[0], { kind: "confirmation", args: { ...args, cents: 300 } });
    await agent.resume(run, undefined, { onInputRequired });
    assert.deepEqual(w.executions[0].args, { cents: 300, ...extra });
  });
}

scenario("a secret hides no transform from the predicate, and reaches none", async (w) => {
  const seen = [];
  const requiresConfirmation = (args) => seen.push(args) && args.env === "prod";
  const input = z
    .object({ env: z.string().toLowerCase(), ...UNSAVABLE["a date"].more, token: z.string() })
    .readonly();
  const options = { input, secretFields: ["token"], requiresConfirmation };
  const run = await paying(w, options, { env: "PROD", due: "2030-01-01" }).run("Go.");
  assert.deepEqual(
    [run.pauseReason, seen],
    ["confirmation", [{ env: "prod", due: new Date("2030-01-01") }]],
  );
});

scenario(
  "a schema that would hide arguments behind a secret, or save one, is refused",
  async (w) => {
    const refusing = (input, reason) =>
      refused(paying(w, { input, secretFields: ["token"] }).list(), "invalid_config", reason);
    const whole = z.object({ token: z.string() }).transform(({ token }) => ({ auth: token }));
    await refusing(whole, /transforms are on its fields/);
    await refusing(z.object({ token: z.string().default("hunter2") }), /no default/);
  },
);

scenario("what is not JSON is shown as it came out, and runs as it was shown", async (w) => {
  let [rate, today] = [100n, "2030-01-01"];
  const line = z.object({ to: z.string(), cents: z.number().transform((n) => BigInt(n) * rate) });
  const input = z.object({
    lines: z.array(line).transform((lines) => lines.toReversed()),
    on: z.string().transform(() => new Date(today)),
    tags: z.array(z.string()).transform((tags) => new Set(tags)),
  });
  const lines = [
    { to: "bob", cents: 5 },
    { to: "ann", cents: 90 },
  ];
  const agent = paying(w, { input }, { lines, on: "today", tags: ["a", "a"] });
  const run = await agent.run("Go.");
  const reversed = (as) => [
    { to: "ann", cents: as(9000) },
    { to: "bob", cents: as(500) },
  ];
  const on = "2030-01-01T00:00:00.000Z";
  assert.deepEqual(run.pending[0].args, { lines: reversed(String), on, tags: ["a"] });
  [rate, today] = [7n, "2030-01-08"];
  await agent.resume(run, approve(run.pending[0]));
  assert.deepEqual(w.executions[0].args, {
    lines: reversed(BigInt),
    on: new Date(on),
    tags: new Set(["a"]),
  });
});

scenario("an object that cannot be made again as it was approved runs nothing", async (w) => {
  let base = "https://old.example";
  const input = z.object({ url: z.string().transform((path) => new URL(path, base)) });
  const agent = paying(w, { input }, { url: "/pay" });
  const run = await agent.run("Go.");
  has(run.pending[0], { args: { url: "https://old.example/pay" } });
  base = "https://new.example";
  const done = await agent.resume(run, approve(run.pending[0]));
  assert.deepEqual([outcomes(done), w.ran], [["error"], []]);
});

scenario("an async refinement runs once, and its failure is the call's alone", async (w) => {
  let checks = 0;
  const id = z.string().refine(() => Promise.reject(new Error(`down ${++checks}`)));
  const input = z.object({ items: z.array(z.object({ id }).optional()) });
  const run = await paying(w, { input }, { items: [{ id: "1" }] }).run("Go.");
  has(results(run)[0], { outcome: "error", content: /down 1/ });
});

scenario("a Zod schema where only JSON Schema is read is refused, not ignored", async (w) => {
  const input = { type: "object", properties: { count: z.number().max(5) } };
  await refused(paying(w, { input }).list(), "invalid_config", /ZodNumber/);
  const execute = () => needsInput({ message: "How many?", schema: input });
  const run = await paying(w, { execute, requiresConfirmation: false }, {}).run("Go.");
  has(results(run)[0], { outcome: "error", content: /plain JSON Schema/ });
});

scenario("a validator that throws or refuses later runs nothing", async (w) => {
  for (const check of [async () => false, () => assert.fail("broken")]) {
    const run = await paying(
      w,
      { input: z.object({}).refine(check), requiresConfirmation: false },
      {},
    ).run("Go.");
    assert.deepEqual([outcomes(run), w.ran], [["error"], []]);
  }
});

scenario("numbers and keys cross the engine unchanged", async (w) => {
  const text =
    '{"n":[0.30000000000000004,5e-324,1.7976931348623157e+308,1e+21,-1.5e-7],"__proto__":{"admin":true},"":"\\u0000"}';
  const value = JSON.parse(text);
  const script = [
    calls(["pay", text], ["ask_user", { question: "?", inputSchema: { type: "object" } }]),
    "Done.",
  ];
  const agent = w.agent({
    script,
    tools: [w.tool("pay", { ...GATED, execute: (args) => args }), askUser()],
  });
  const run = await agent.run("Go.", { metadata: value });
  const done = await agent.resume(run, [approve(run.pending[0]), respond(run.pending[1], value)]);
  has(w.executions[0], { args: value });
  assert.deepEqual(
    [done.metadata, ...results(done).map(({ content }) => JSON.parse(content))],
    [value, value, value],
  );
});
