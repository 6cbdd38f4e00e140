// Rust and JavaScript agree on text: whatever completes can be restored, and names never merge.
import assert from "node:assert/strict";
import {
  approve,
  askUser,
  closureStore,
  createAgent,
  memoryStore,
  respond,
  tool,
  toolContent,
} from "askance";
import { createHandler } from "askance/http";
import { sqliteStore } from "askance/sqlite";
import { calls, GATED, has, inWorld, refused } from "../support/engine.js";
import { drivers } from "../support/sqlite.js";

const TEXTS = [
  ..."\0\t\v\x1c\x85\xa0\u180e\u200b\u2028\u3000\ufeff\uffff",
  "",
  "\ud800",
  "a\udc00",
];
const nested = (depth) => JSON.parse(`${"[".repeat(depth)}1${"]".repeat(depth)}`);
const VALUES = [
  ...[90, 98, 99, 100, 101, 128, 200, 299, 400].map(nested),
  { "\ud800": 1, "\ud801": 2 },
];

const answering = (w, tools, answer) =>
  w.agent({ script: [calls([tools[0].name, { question: "?" }]), "Done."], tools }).run("Go.", {
    onInputRequired: answer,
  });
const returning = (w, result) => answering(w, [w.tool("get", { execute: () => result })]);
const history = (message) => [
  { role: "user", content: "Go." },
  { role: "assistant", content: "", toolCalls: [{ id: "c", name: "get", arguments: "{}" }] },
  { role: "tool", toolCallId: "c", name: "get", outcome: "ok", content: "got", ...message },
];
const done = (w) => w.agent({ script: () => "Done." });

const ANY_VALUE = {
  "a result": returning,
  "an outside result": (w, result) =>
    answering(w, [tool({ name: "get" })], (request) => respond(request, { result })),
  "an edit": (w, value) =>
    answering(w, [w.tool("get", { ...GATED, allowEdit: true, input: {} })], (request) =>
      approve(request, { args: { value } }),
    ),
  arguments: (w, value) =>
    w
      .agent({ script: [calls(["get", { value }]), "Done."], tools: [w.tool("get", GATED)] })
      .run("Go."),
  metadata: (w, value) => done(w).run("Go.", { metadata: { value } }),
  "a history's providerData": (w, value) =>
    done(w).run(history().with(1, { ...history()[1], providerData: { origin: "x", value } })),
  "an output": (w, value) =>
    w.agent({ script: [JSON.stringify(value), "1"], output: {} }).run("Go."),
};
const ANY_TEXT = {
  ...ANY_VALUE,
  "a result's part": (w, text) => returning(w, toolContent([{ type: "text", text }])),
  "an error": (w, text) =>
    answering(w, [w.tool("get", { execute: () => Promise.reject(new Error(text)) })]),
  "an answer": (w, text) => answering(w, [askUser()], (request) => respond(request, text)),
  "a note": (w, note) =>
    answering(w, [w.tool("get", GATED)], (request) => approve(request, { note })),
  "a first message": (w, text) => done(w).run(text),
  "a later message": async (w, text) => done(w).send(await done(w).run("Go."), text),
  "a history's result": (w, content) => done(w).run(history({ content })),
  "a reply": (w, text) => w.agent({ script: [{ text }] }).run("Go."),
  "a sub-agent's task": (w, input) => {
    const tools = [w.agent({ script: [{ text: input }] }).asTool({ name: "clerk" })];
    return w.agent({ script: [calls(["clerk", { input }]), "Done."], tools }).run("Go.");
  },
};
const REFUSALS = ["invalid_input", "invalid_answer", "limit_exceeded"];

for (const [what, places, samples] of [
  ["odd text", ANY_TEXT, TEXTS],
  ["deep or odd JSON", ANY_VALUE, VALUES],
]) {
  for (const [place, make] of Object.entries(places)) {
    inWorld(`a run that takes ${what} as ${place} can be restored`, async (w) => {
      for (const sample of samples) {
        await make(w, sample).catch((error) => assert.ok(REFUSALS.includes(error.code), error));
      }
      const [agent, { runs }] = [w.agent(), await w.agent().list()];
      assert.notEqual(runs.length, 0);
      for (const run of runs) {
        assert.deepEqual(
          await createAgent().restore(await agent.snapshot(run)),
          await agent.get(run),
        );
      }
    });
  }
}

inWorld("compact counts a history that is given to run", async (w) => {
  const compact = { atTokens: 1000, summarize: () => "It got a lot." };
  const agent = w.agent({ script: () => "Done.", compact });
  const long = "x".repeat(4000);
  for (const [content, count] of [
    ["short", 4],
    [long, 2],
    [[{ type: "text", text: long }], 2],
  ]) {
    await agent.run([...history({ content }), { role: "user", content: "And?" }]);
    assert.equal(w.asked.at(-1).messages.length, count);
    has(w.asked.at(-1).messages.at(-1), { content: "And?" });
  }
});

const NAMES = [
  ...[
    "a",
    "A",
    "a ",
    " a",
    "\ufeffa",
    "a\u200b",
    "\xe9",
    "e\u0301",
    "\ufffd",
    "😀",
    "1",
    "01",
    "1.0",
  ],
  ...["a/b", "a%2Fb", "a:b", "a%", "a_", 'a","b', "a'", "null", "undefined", "__proto__"],
];
const OWNERS = [...NAMES, "a\0", "a\0b", "\0", "a\n"];

const STORES = {
  memoryStore,
  closureStore() {
    const texts = new Map();
    const [load, save] = [texts.get.bind(texts), texts.set.bind(texts)];
    return closureStore({ load, save, list: () => texts.keys() });
  },
  ...Object.fromEntries(
    drivers
      .filter(({ skip }) => !skip)
      .map(({ name, open }) => [name, () => sqliteStore(open(":memory:"))]),
  ),
};

for (const [name, open] of Object.entries(STORES)) {
  inWorld(`${name}: different ids and keys name different runs`, async (w) => {
    const agent = w.agent({ script: () => "Done.", store: open() });
    for (const id of NAMES) await agent.run(`Id ${id}`, { id });
    for (const key of OWNERS) await agent.run(`Key ${key}`, { idempotencyKey: key });
    for (const id of NAMES) has((await agent.get(id)).messages[0], { content: `Id ${id}` });
    assert.equal((await agent.list({ limit: 99 })).runs.length, NAMES.length + OWNERS.length);
    assert.equal(await agent.get("a\0"), undefined);
    for (const key of OWNERS) await agent.send("a", "More.", { idempotencyKey: key });
    assert.equal((await agent.get("a")).messages.length, 2 + 2 * OWNERS.length);
  });

  inWorld(`${name}: different owners see only their own runs, through the handler`, async (w) => {
    const handler = createHandler(
      { model: w.model(() => "Done."), store: open() },
      { authenticate: (_, owner) => ({ owner }) },
    );
    const headers = { "content-type": "application/json", "idempotency-key": "same" };
    const ask = (owner, path, init) =>
      handler(new Request(`http://localhost/v1/runs${path}`, { headers, ...init }), owner);
    const ids = [];
    for (const owner of OWNERS) {
      const started = await ask(owner, "", { method: "POST", body: '{"input":"Go."}' });
      ids.push((await started.json()).id);
    }
    assert.equal(new Set(ids).size, OWNERS.length);
    for (const [index, owner] of OWNERS.entries()) {
      const { runs } = await (await ask(owner, "")).json();
      assert.deepEqual(
        runs.map(({ id }) => id),
        [ids[index]],
      );
      assert.equal((await ask(owner, `/${ids[0]}`)).status, index === 0 ? 200 : 404);
    }
  });
}

inWorld("half of a surrogate pair names no owner, run or key", async (w) => {
  const half = "a\ud800";
  await refused(w.agent({ owner: half }).list(), "invalid_config", /surrogate/);
  await done(w).run("Go.", { id: "a\ufffd" });
  for (const call of [
    () => done(w).get(half),
    () => done(w).delete(half),
    () => done(w).sweep({ run: half }),
    () => done(w).run("Go.", { id: half }),
    () => done(w).run("Go.", { idempotencyKey: half }),
    () => done(w).send("a\ufffd", "More.", { idempotencyKey: half }),
  ]) {
    await refused(call(), "invalid_input", /surrogate/);
  }
});
