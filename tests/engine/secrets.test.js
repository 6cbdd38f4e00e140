import assert from "node:assert/strict";
import { inspect } from "node:util";
import { approve, memoryStore, needsInput, respond, toolContent, UnknownOutcome } from "askance";
import { z } from "zod";
import {
  calls,
  GATED,
  has,
  inWorld,
  LEASE_MS,
  object,
  outcomes,
  refused,
  results,
  scenario,
  waiting,
} from "../support/engine.js";

const token = 'hunter2 "é"/&+';
const input = z.object({ host: z.string(), token: z.string().min(8) });
const script = [calls(["login", { host: "h", token: "the model's guess" }]), "Done."];
const give = (run, value = token) => respond(run.pending[0], { token: value });
const login = (w, options) => w.tool("login", { input, secretFields: ["token"], ...options });

/** An agent whose every outlet is recorded, and a check that the secret reached none. */
function watched(w, config) {
  const seen = [];
  const spy = (...values) => seen.push(values) > 0;
  const store = { ...w.store, save: (change) => spy(change) && w.store.save(change) };
  const agent = w.agent({ script, store, authorize: spy, notify: spy, ...config });
  const assertKept = async (run, ...more) => {
    const all = [seen, w.asked, w.events, await agent.snapshot(run), more];
    const shown = inspect(all, { depth: null, maxArrayLength: null, maxStringLength: null });
    assert.equal(shown.match(/.{0,80}hunter2.{0,40}/is)?.[0], undefined);
  };
  return { agent, spy, assertKept };
}

for (const [how, execute] of Object.entries({
  "returns it": ({ token }) => `Bearer ${token}`,
  "nests it": (args) => ({ [args.token]: [args, JSON.stringify(args)] }),
  "puts it in a URL": ({ token }) =>
    `/?a=${encodeURIComponent(token)}&${new URLSearchParams({ token })}`,
  "leaves its encoding to URL": ({ token }) =>
    `${new URL(`http://h/?${token}`)} ${encodeURI(token)}`,
  "encodes it in lower case": ({ token }) => encodeURIComponent(token).toLowerCase(),
  "escapes it as PHP does": ({ token }) =>
    JSON.stringify(token).replace("/", "\\/").replace("é", "\\u00e9"),
  "puts it in a part": ({ token }) => toolContent([{ type: "text", text: token, title: token }]),
  "throws it": ({ token }) => Promise.reject(new Error(`401 for ${token}`)),
  "throws it in UnknownOutcome": ({ token }) => Promise.reject(new UnknownOutcome(token)),
  "pauses with it": ({ token }) =>
    needsInput({ message: token, schema: { title: token }, state: { token } }),
  "returns it in what is not JSON": ({ token }) => ({ toJSON: () => assert.fail(token) }),
})) {
  inWorld(`only execute sees a secret, even if it ${how}`, async (w) => {
    const { agent, assertKept } = watched(w, { tools: [login(w, { execute })] });
    const run = await agent.run("Go.");
    has(run.pending[0], {
      fields: [{ name: "token", required: true, secret: true }],
      args: { host: "h" },
    });
    const next = await agent.resume(run, give(run));
    assert.deepEqual(w.executions[0].args, { host: "h", token });
    assert.match(JSON.stringify([results(next), next.pending]), /\[secret\]/);
    await assertKept(run, next);
  });
}

inWorld("nothing saved is computed from a secret, so none can be guessed from it", async (w) => {
  const config = { script, tools: [login(w)] };
  const run = await w.agent(config).run("Go.");
  const paused = await w.agent().snapshot(run);
  const keysAfter = async (secret) => {
    const agent = w.agent({ ...config, store: memoryStore() });
    await agent.restore(paused);
    await agent.resume(run, give(run, secret), { message: "And hurry." });
    return JSON.parse(await agent.snapshot(run)).log.flatMap(({ key }) => key ?? []);
  };
  const keys = await keysAfter(token);
  assert.equal(keys.length, 1);
  assert.deepEqual(await keysAfter("another secret"), keys);
});

inWorld(
  "a secret stays out of the record in the form that the tool's schema gave it",
  async (w) => {
    const shouting = z.object({ host: z.string(), token: z.string().toUpperCase() });
    const { agent, assertKept } = watched(w, {
      tools: [login(w, { input: shouting, execute: (args) => args })],
    });
    const run = await agent.run("Go.");
    await agent.resume(run, give(run));
    assert.equal(w.executions[0].args.token, token.toUpperCase());
    await assertKept(run);
  },
);

for (const [kind, schema] of [
  [
    "Zod",
    z.object({
      token: z
        .string()
        .refine((given) => given.length > 99, { error: (issue) => `${issue.input} is wrong` }),
    }),
  ],
  ["JSON Schema", object({ token: { type: "string", format: "uuid" } })],
  ["a number", object({ token: { type: "integer" } })],
  ["an enum", object({ token: { enum: ["a"] } })],
]) {
  inWorld(`a refused secret is not in the error: ${kind}`, async (w) => {
    const { agent, assertKept } = watched(w, { tools: [login(w, { input: schema })] });
    const run = await agent.run("Go.");
    const error = await refused(agent.resume(run, give(run)), "invalid_answer", /\/token/);
    await assertKept(run, error);
  });
}

inWorld("a secret in a misshapen answer is not shown to authorize", async (w) => {
  const { agent, assertKept } = watched(w, { tools: [login(w)] });
  const run = await agent.run("Go.");
  for (const misshapen of [token, { Token: token }, [token]]) {
    await assertKept(
      run,
      await refused(agent.resume(run, respond(run.pending[0], misshapen)), "invalid_answer"),
    );
  }
});

inWorld("a gated tool's fields come first, then its approval, and its secret last", async (w) => {
  const requiresConfirmation = (args) => spy(args);
  const { agent, spy, assertKept } = watched(w, {
    tools: [login(w, { userInputFields: ["host"], requiresConfirmation, allowEdit: true })],
  });
  let run = await agent.run("Go.");
  run = await agent.resume(run, respond(run.pending[0], { host: "mine" }));
  await refused(
    agent.resume(run, approve(run.pending[0], { args: { host: "h", token: "smuggled in" } })),
    "invalid_answer",
  );
  run = await agent.resume(run, approve(run.pending[0], { args: { host: "edited" } }));
  await assertKept(await agent.resume(run, give(run)));
  assert.deepEqual(
    w.executions.map(({ args }) => args),
    [{ host: "edited", token }],
  );
});

scenario("a secret goes with resume, not answer, and may be given twice", async (w) => {
  const agent = w.agent({ script, tools: [login(w)] });
  const run = await agent.run("Go.");
  await refused(agent.answer(run, give(run)), "invalid_input", /resume/);
  const done = await agent.resume(run, give(run));
  assert.deepEqual([await agent.resume(run, give(run)), w.ran], [done, ["login"]]);
});

scenario("a secret is asked for again if its driver ends before the tool starts", async (w) => {
  const agent = w.agent({ script, tools: [login(w, GATED)] });
  let run = await agent.run("Go.");
  run = await agent.resume(run, approve(run.pending[0]));
  await agent.resume(run, give(run), { signal: AbortSignal.abort() });
  run = await agent.resume(run);
  assert.deepEqual([waiting(run), w.ran], [["user_input login"], []]);
  assert.deepEqual(outcomes(await agent.resume(run, give(run))), ["ok"]);
});

inWorld(
  "a retry needs the secret again, and the late result of the first try is clean",
  async (w) => {
    const slow = w.latch();
    const tools = [
      login(w, {
        idempotent: true,
        execute: async (args) => (w.ran.length > 1 ? args : [await slow.wait(), args]),
      }),
    ];
    const { agent, assertKept } = watched(w, { tools });
    let run = await agent.run("Go.");
    const stale = w.frozen({ script, tools }).resume(run, give(run));
    await slow.reached;
    w.time += LEASE_MS;
    run = await agent.resume(run);
    assert.deepEqual(waiting(run), ["user_input login"]);
    await agent.resume(run, give(run));
    slow.open("late");
    await assertKept(await stale);
    has(w.events.at(-1), { type: "late_result", content: /late.*\[secret\]/ });
  },
);

inWorld("only the secret is masked among other escapes", async (w) => {
  const execute = () => "50% \\n é%41 \\ud83d\\ude00%2Fhunter2\\ud83d %F0%9F%98%80/hunter%32%e9\\";
  const agent = w.agent({ script, tools: [login(w, { execute })] });
  const run = await agent.run("Go.");
  has(results(await agent.resume(run, give(run, "😀/hunter2")))[0], {
    content: "50% \\n é%41 [secret]\\ud83d [secret]%e9\\",
  });
});

inWorld("a result that waited for the store is clean", async (w) => {
  let isDown = false;
  const store = {
    ...w.store,
    save: (change) => (isDown ? Promise.reject(new Error("down")) : w.store.save(change)),
  };
  const execute = (args) => {
    isDown = true;
    return args;
  };
  const { agent, assertKept } = watched(w, { tools: [login(w, { execute })], store });
  const run = await agent.run("Go.");
  const error = await refused(agent.resume(run, give(run)), "store_failed");
  isDown = false;
  has(results(await agent.resume(run))[0], { outcome: "ok", content: /\[secret\]/ });
  await assertKept(run, error);
});

inWorld("each call has its own secret, in a sub-agent too", async (w) => {
  const sub = w
    .agent({ script, tools: [login(w, { execute: (args) => args })] })
    .asTool({ name: "sub" });
  const { agent, assertKept } = watched(w, {
    script: [calls(...Array(2).fill(["sub", { input: "Log in." }])), "Done."],
    tools: [sub],
  });
  const tokens = ["hunter2-first", "hunter2-second"];
  let asked = 0;
  await assertKept(await agent.run("Go.", { onInputRequired: () => ({ token: tokens[asked++] }) }));
  assert.deepEqual(
    w.executions.map(({ args }) => args.token),
    tokens,
  );
});
