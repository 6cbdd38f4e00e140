// What the model and the person are told of a call is what happened to it.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { UrlElicitationRequiredError } from "@modelcontextprotocol/sdk/types.js";
import { dismiss, respond } from "askance";
import {
  agentOn,
  INFO,
  listed,
  MID_CALL,
  olderServer,
  PAIRINGS,
  resultsOf,
  says,
} from "./servers.js";

const ACT = [{ name: "act" }];
const list = () => ({ tools: [listed("act")] });
const failing = (code, message) => () =>
  Promise.reject(Object.assign(new Error(message), { code }));

for (const [pairing, connect] of Object.entries(PAIRINGS)) {
  describe(pairing, () => {
    async function runWith(t, call, more, options) {
      const client = await connect(t, { list: () => ({ tools: [listed("act", more)] }), call });
      return (await agentOn(client, ACT, { requiresConfirmation: false, ...options })).run("Go.");
    }

    test("a result that misses its output schema is still the result", async (t) => {
      const outputSchema = { type: "object", properties: { n: { type: "number" } } };
      const wrong = () => ({ content: [], structuredContent: { n: "one" } });
      assert.deepEqual(resultsOf(await runWith(t, wrong, { outputSchema })), [
        ["ok", '{"n":"one"}'],
      ]);
      const missing = () => says("Sent.");
      assert.deepEqual(resultsOf(await runWith(t, missing, { outputSchema })), [["ok", "Sent."]]);
    });

    test("a result too large to record is no failure", async (t) => {
      const [[outcome, content]] = resultsOf(await runWith(t, () => says("x".repeat(17 << 20))));
      assert.equal(outcome, "ok");
      assert.match(content, /^The tool ran, but its result cannot be recorded/);
    });

    test("structured content is added unless the text holds it", async (t) => {
      const data = { a: 1, b: [2] };
      for (const [text, structuredContent, added] of [
        ["Two things.", data, '\n{"a":1,"b":[2]}'],
        ['{"a":1}', data, '\n{"a":1,"b":[2]}'],
        ['{ "b": [2], "a": 1 }', data, ""],
        ['Found: {"a":1,"b":[2]}', data, ""],
        ["Hello", { result: "Hello" }, ""],
        ["[1, 2]", { result: [1, 2] }, ""],
      ]) {
        const run = await runWith(t, () => ({ ...says(text), structuredContent }));
        assert.deepEqual(resultsOf(run), [["ok", text + added]]);
      }
      const failed = () => ({ ...says("No."), structuredContent: { why: "full" }, isError: true });
      assert.deepEqual(resultsOf(await runWith(t, failed)), [["error", 'No.\n{"why":"full"}']]);
    });

    test("a server's own use of the SDK's codes is an error; a gateway's loss is unknown", async (t) => {
      for (const code of [-32000, -32001]) {
        const [[outcome, content]] = resultsOf(await runWith(t, failing(code, "Over quota.")));
        assert.equal(outcome, "error");
        assert.match(content, /Over quota/);
      }
      for (const call of [
        failing(-32000, "Connection closed"),
        failing(-32001, "Request timed out"),
      ]) {
        assert.equal((await runWith(t, call)).pauseReason, "unknown_outcome");
      }
    });

    describe("on a clock that the test moves", () => {
      /** Works in steps of 40 s, and reports after each. */
      function runFor(t, steps, options) {
        t.mock.timers.enable({ apis: ["setTimeout"] });
        const call = async (_, { report, signal }) => {
          for (let step = 1; step <= steps && !signal.aborted; step++) {
            t.mock.timers.tick(40_000);
            await report(step);
            await new Promise(setImmediate);
          }
          return says("Built.");
        };
        return runWith(t, call, {}, options);
      }

      test("progress keeps a call alive", async (t) => {
        assert.deepEqual(resultsOf(await runFor(t, 5)), [["ok", "Built."]]);
      });

      test("but not past the ceiling", async (t) => {
        const { pending } = await runFor(t, 5, { maxTimeoutMs: 150_000 });
        assert.equal(pending[0].details.reason, "No result came in 150000 ms.");
      });
    });
  });
}

test("a result that breaks the protocol is shown as it came", async (t) => {
  const server = olderServer({ list });
  // The server's SDK would refuse to send it from a handler of its own.
  server.removeRequestHandler("tools/call");
  server.fallbackRequestHandler = async () => ({ content: ["Sent.", { type: "chart", x: 1 }] });
  const client = new Client(INFO);
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  t.after(() => client.close());
  assert.deepEqual(resultsOf(await (await agentOn(client, ACT)).run("Go.")), [
    ["ok", 'Sent.\n{"type":"chart","x":1}'],
  ]);
});

for (const [pairing, connect] of Object.entries(MID_CALL)) {
  describe(`addresses to visit first, ${pairing}`, () => {
    function locked() {
      const visits = ["mail", "bank"].map((name) => ({
        mode: "url",
        elicitationId: name,
        message: `Link your ${name}.`,
        url: `https://example.com/${name}`,
      }));
      const server = {
        calls: 0,
        list,
        call() {
          server.calls++;
          if (server.isOpen) return says("Paid.");
          throw new UrlElicitationRequiredError(visits);
        },
      };
      return server;
    }

    test("each is a pause, and then another process sends the call again", async (t) => {
      const server = locked();
      const first = await agentOn(await connect(t, server), ACT);
      let run = await first.run("Pay.");
      assert.equal(run.pending[0].message, "Link your mail.\nhttps://example.com/mail");
      const second = await agentOn(await connect(t, server), ACT);
      await second.restore(await first.snapshot(run));
      run = await second.resume(run, respond(run.pending[0], {}));
      assert.equal(run.pending[0].message, "Link your bank.\nhttps://example.com/bank");
      server.isOpen = true;
      run = await second.resume(run, respond(run.pending[0], {}));
      assert.deepEqual([resultsOf(run), server.calls], [[["ok", "Paid."]], 2]);
    });

    test("a person who will not go ends the call, unsent", async (t) => {
      for (const refuse of [dismiss, (request) => respond(request, null)]) {
        const server = locked();
        const agent = await agentOn(await connect(t, server), ACT);
        const { id, pending } = await agent.run("Pay.");
        const [[outcome, content]] = resultsOf(await agent.resume(id, refuse(pending[0])));
        assert.deepEqual([outcome, server.calls], ["error", 1]);
        assert.match(content, /^Not run/);
      }
    });
  });
}
