// What the packages at the boundary would get wrong, if they were used in the obvious way.
import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { test } from "node:test";
import { approve, createAgent, memoryStore, openaiChat, tool } from "askance";
import { z } from "zod";
import { chunk, saying, sse } from "../support/loopback.js";

const CALLERS = 100;

/** Each call waits until every caller has made it, and then all go on in the same tick. */
function barrier() {
  const waiting = [];
  return () =>
    new Promise((resolve) => {
      if (waiting.push(resolve) === CALLERS) for (const go of waiting.splice(0)) go();
    });
}

test("every closure of the host runs in the async context of its own caller", async (t) => {
  const caller = new AsyncLocalStorage();
  const together = barrier();
  const [seen, strays] = [new Set(), new Set()];
  function note(closure, runId) {
    seen.add(closure);
    if (caller.getStore() !== runId) strays.add(closure);
  }

  const failedOnce = new Set();
  t.mock.method(globalThis, "fetch", async (request) => {
    const id = request.headers.get("authorization").replace("Bearer ", "");
    note("fetch", id);
    const { messages } = await request.json();
    await together();
    if (!failedOnce.has(id)) {
      failedOnce.add(id);
      return new Response("Busy.", { status: 503, headers: { "retry-after-ms": "0" } });
    }
    const call = {
      index: 0,
      id: "c",
      function: { name: "pay", arguments: JSON.stringify({ id }) },
    };
    const calling = sse(chunk({ content: "Paying." }), chunk({ tool_calls: [call] }, "tool_calls"));
    return new Response(messages.length === 1 ? calling : saying("Paid."));
  });

  const noting =
    (closure, idOf, result) =>
    async (...args) => {
      note(closure, idOf(...args));
      await together();
      return typeof result === "function" ? result(...args) : result;
    };
  const ofCall = (_, { runId }) => runId;
  const provider = openaiChat({
    model: "m",
    baseUrl: "http://127.0.0.1",
    apiKey: noting(
      "apiKey",
      ({ runId }) => runId,
      ({ runId }) => runId,
    ),
  });
  const inner = memoryStore();
  const agent = createAgent({
    model(request, call) {
      note("model", call.runId);
      const emit = (delta) => {
        note("emit", call.runId);
        call.emit(delta);
      };
      return provider(request, { ...call, emit });
    },
    tools: [
      tool({
        name: "pay",
        input: z.object({ id: z.string() }).refine(({ id }) => !note("validator", id)),
        requiresConfirmation: noting("requiresConfirmation", ofCall, true),
        execute: noting("execute", ofCall, "paid"),
      }),
    ],
    store: {
      load: (id, options) => note("load", id) ?? inner.load(id, options),
      save: (change) => note("save", change.id) ?? inner.save(change),
    },
    authorize: noting("authorize", ({ run }) => run.id, true),
    notify: (_, run) => note("notify", run.id),
    onEvent: ({ runId }) => note("onEvent", runId),
  });

  async function pay(id) {
    const paused = await agent.run("Pay.", { id, onSaved: (run) => note("onSaved", run.id) });
    return (await agent.resume(paused, approve(paused.pending[0]))).text;
  }
  const ids = Array.from({ length: CALLERS }, (_, n) => `run-${n}`);
  const texts = await Promise.all(ids.map((id) => caller.run(id, pay, id)));
  assert.deepEqual(texts, Array(CALLERS).fill("Paid."));
  assert.deepEqual([...strays], []);
  assert.equal(seen.size, 13);
});

test("a misspelt requiresConfirmation is refused, also in a sub-agent", async () => {
  for (const requireConfirmation of [true, () => true]) {
    const tools = [tool({ name: "pay", requireConfirmation, execute: assert.fail })];
    const model = () => ({ toolCalls: [{ name: "pay" }] });
    const helper = createAgent({ model, tools }).asTool({ name: "helper", description: "Helps." });
    for (const agent of [createAgent({ model, tools }), createAgent({ model, tools: [helper] })]) {
      await assert.rejects(agent.run("Pay."), {
        code: "invalid_config",
        message: /requireConfirmation/,
      });
    }
  }
});

test("a long text crosses unchanged, wherever its surrogate pairs and escapes fall", async () => {
  const agent = createAgent({ model: ({ messages }) => ({ text: messages.at(-1).content }) });
  for (const start of ["", "a", "ab"]) {
    const text = start + '😀é"\u0001字'.repeat(100_000) + "😀".repeat(100_000);
    const run = await agent.send(await agent.run("Go."), text);
    assert.ok(run.text === text && (await agent.get(run)).text === text);
  }
});
