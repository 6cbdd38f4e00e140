// Failures, repeats, races and strangers, in both protocols.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { approve, memoryStore, tool } from "askance";
import {
  act,
  agUi,
  begin,
  calls,
  contents,
  gated,
  outcomes,
  serve,
  tokenInput,
  useChat,
} from "./clients.js";

const YES = { approved: true };

for (const connect of [agUi, useChat]) {
  describe(connect.name, () => {
    test("a failed model is an error, its draft is taken back, and a retry goes on", async () => {
      let failures = 2;
      const flaky =
        (reply) =>
        (_, { emit }) => {
          if (failures-- % 2 !== 0) return reply;
          emit("Half a");
          return new Error("The model is down.");
        };
      const { ran, tool } = gated("act");
      const server = serve([flaky(calls("act")), flaky("Done.")], [tool]);
      const client = connect(server);
      await assert.rejects(client.say("Go."), /model is down/);
      await client.retry();
      await assert.rejects(client.answer([client.pending()[0], YES]), /model is down/);
      await client.retry();
      assert.deepEqual(
        [client.texts(), client.results(), ran.length],
        [["Done."], ["act done"], 1],
      );
      assert.deepEqual(contents(await server.run(), "user"), ["Go."]);
    });

    test("what is shown ends as what was saved, whatever was streamed", async () => {
      const model = ({ messages }, { emit }) => {
        if (messages.length > 1) {
          emit("Not this");
          return { text: "But this." };
        }
        emit("Wrong");
        emit({ type: "draft_dropped" });
        emit({ type: "reasoning_delta", text: "Hmm." });
        emit("Rig");
        return { text: "Right.", ...calls("act") };
      };
      const { client } = await begin(connect, [], [act({ execute: () => "ok" })], { model });
      assert.deepEqual(client.texts(), ["Right.", "But this."]);
      assert.deepEqual([client.reasoning(), client.results()], [["Hmm."], ["ok"]]);
    });

    test("a bad answer names the field, and leaves the request open", async (t) => {
      t.mock.method(console, "error", () => {});
      const asking = act({ input: tokenInput, userInputFields: ["token"], execute: () => "ok" });
      const { client, request } = await begin(connect, [calls("act"), "Done."], [asking]);
      await assert.rejects(client.answer([request, { token: 1 }]), /invalid_answer.*\/token/);
      await client.answer([request, { token: "t" }]);
      assert.deepEqual(client.texts(), ["Done."]);
    });

    for (const [code, input, more] of [
      ["invalid_answer", { approved: "yes" }, {}],
      ["forbidden", YES, { authorize: () => false }],
    ]) {
      test(`an answer refused as ${code} holds no later message back`, async (t) => {
        t.mock.method(console, "error", () => {});
        for (const isRepeated of [false, true]) {
          const { ran, tool } = gated("act");
          const script = [calls("act"), "Fine.", "Still here."];
          const { server, client, request } = await begin(connect, script, [tool], more);
          await assert.rejects(client.answer([request, input]), new RegExp(code));
          await client.say("Never mind.", ...(isRepeated ? [[request, input]] : []));
          await client.say("Hello?");
          assert.deepEqual([ran, outcomes(await server.run())], [[], ["superseded"]]);
          assert.deepEqual(client.texts(), ["Fine.", "Still here."]);
          assert.match(client.results().at(-1), /new message/);
        }
      });
    }

    for (const [refusal, authorize, outcome] of [
      [{ approved: "yes" }, undefined, "dismissed"],
      [YES, ({ request }) => request.tool === "b", "superseded"],
    ]) {
      test(`a valid answer is taken beside a message and one that ends ${outcome}`, async () => {
        const [a, b] = [gated("a"), gated("b")];
        const setup = [[calls("a", "b"), "Done."], [a.tool, b.tool], { authorize }];
        const { server, client } = await begin(connect, ...setup);
        const [first, second] = client.pending();
        await client.say("And more.", [first, refusal], [second, YES]);
        const { url, init } = server.exchanges.at(-1);
        await (await server.fetch(url, init)).text();
        const run = await server.run();
        assert.deepEqual([a.ran.length, b.ran.length, outcomes(run)], [0, 1, [outcome, "ok"]]);
        assert.deepEqual(contents(run, "user"), ["Go.", "And more."]);
        assert.deepEqual([client.texts(), client.results().at(-1)], [["Done."], "b done"]);
      });
    }

    test("a call that is answered beside a refused one and a message may still ask for more", async () => {
      const tools = [gated("a").tool, act({ requiresConfirmation: true })];
      const { server, client } = await begin(connect, [calls("a", "act"), "Done."], tools);
      const [first, second] = client.pending();
      await client.say("And more.", [first, { approved: "yes" }], [second, YES]);
      const { pending, queued } = await server.run();
      assert.deepEqual([pending[0].kind, queued], ["external_tool", ["And more."]]);
      assert.deepEqual(client.pending(), pending);
    });

    test("a double submit does nothing twice, and both get the reply", async () => {
      let finish;
      let runs = 0;
      const held = new Promise((resolve) => {
        finish = resolve;
      });
      const { tool } = gated("act", { execute: () => ++runs && held });
      const server = serve([calls("act"), "Done."], [tool]);
      const { fetch } = server;
      const copies = [];
      server.fetch = async (url, init) => {
        const [response, copy] = await Promise.all([fetch(url, init), fetch(url, init)]);
        if (copies.push(copy.text()) === 2) finish("slow result");
        return response;
      };
      const client = connect(server);
      await client.say("Go.");
      await client.answer([client.pending()[0], YES]);
      assert.deepEqual([runs, server.model.requests.length], [1, 2]);
      assert.deepEqual([client.results(), client.texts()], [["slow result"], ["Done."]]);
      assert.match(await copies[0], /Allow act to run/);
      assert.match(await copies[1], /slow result.*Done\./s);
    });

    test("a client catches up with an answer that was given elsewhere", async () => {
      const { ran, tool } = gated("act");
      const { server, client, request } = await begin(connect, [calls("act"), "Done."], [tool]);
      await server.agent().resume(await server.run(), approve(request));
      await client.answerSome([request]);
      assert.deepEqual(
        [ran.length, client.results(), client.texts()],
        [1, ["act done"], ["Done."]],
      );
    });

    test("a result that another process saves in mid-stream is told too", async () => {
      const execute = async () => {
        const run = await server.run();
        await server.agent().answer(run, { id: run.pending[0].id, input: { result: "theirs" } });
        return "ours";
      };
      const server = serve(
        [calls("act", "slow"), "Done."],
        [act(), tool({ name: "slow", execute })],
      );
      const client = connect(server);
      await client.say("Go.");
      assert.deepEqual([client.results().sort(), client.texts()], [["ours", "theirs"], ["Done."]]);
    });

    test("a post takes over from a driver that died, and does not run its tool again", async () => {
      let [late, runs] = [0, 0];
      const execute = async () => {
        runs++;
        await server.move();
        // The first handler is cut off now, and the new one sees its lease.
        const { url, init } = posted.at(-1);
        const response = await fetch(url, init);
        late = 3_600_000;
        return response.text();
      };
      const server = serve([calls("act"), "Done."], [act({ execute })], {
        now: () => Date.now() + late,
      });
      const [{ fetch }, posted] = [server, []];
      server.fetch = (url, init) => posted.push({ url, init }) && fetch(url, init);
      await connect(server).say("Go.");
      assert.match(await server.exchanges.at(-1).text, /unknown_outcome/);
      assert.deepEqual([runs, (await server.run()).pauseReason], [1, "unknown_outcome"]);
    });

    test("an expired request does not block the conversation", async () => {
      let late = 0;
      const { ran, tool } = gated("act", { expiry: { afterMs: 3_600_000, then: "continue" } });
      const now = () => Date.now() + late;
      const { server, client, request } = await begin(
        connect,
        [calls("act"), "Too late."],
        [tool],
        { now },
      );
      late = 7_200_000;
      await client.answerSome([request]);
      assert.deepEqual(
        [ran, outcomes(await server.run()), client.texts()],
        [[], ["expired"], ["Too late."]],
      );
    });

    test("two owners with one thread id have two runs", async (t) => {
      t.mock.method(console, "error", () => {});
      const { ran, tool } = gated("act");
      const { server, client } = await begin(connect, [calls("act"), "Done."], [tool]);
      const other = connect(server, "b");
      await other.say("Mine.");
      await client.answer([client.pending()[0], YES]);
      const { url, init } = server.exchanges.at(-1);
      await (await server.fetch(url, { ...init, headers: { "x-user": "b" } })).text();
      const theirs = await server.run("b");
      assert.deepEqual(
        [ran.length, theirs.status, contents(theirs, "user")],
        [1, "awaiting_input", ["Mine."]],
      );
      assert.equal((await server.fetch(url, { ...init, headers: {} })).status, 401);
    });

    test("a secret reaches the tool, and is not echoed or kept", async () => {
      const secret = "sk-very-secret";
      const got = [];
      const execute = ({ token }) => got.push(token) && `used ${token}`;
      const tools = [act({ input: tokenInput, secretFields: ["token"], execute })];
      const { server, client, request } = await begin(connect, [calls("act"), "Done."], tools);
      await server.move();
      await client.answer([request, { token: secret }]);
      assert.deepEqual([got, client.results()], [[secret], ["used [secret]"]]);
      const sent = await Promise.all(server.exchanges.map(({ text }) => text));
      const snapshot = await server.agent().snapshot(await server.run());
      const everything = [sent, snapshot, client.real.messages, server.model.requests];
      assert.ok(!JSON.stringify(everything).includes(secret));
    });

    test("the server's own failure in mid-stream is told without its cause", async () => {
      const real = memoryStore();
      const save = (change) =>
        change.expected === null ? real.save(change) : Promise.reject(new Error("db password"));
      const store = {
        load: (...all) => real.load(...all),
        list: (query) => real.list(query),
        save,
      };
      const server = serve(["Hello."], [], { store });
      await assert.rejects(connect(server).say("Go."), { message: "The store failed. Try again." });
      assert.equal(server.errors[0].code, "store_failed");
    });
  });
}
