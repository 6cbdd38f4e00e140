// What holds for both protocols, each spoken by its own client.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  askUser,
  askUserQuestion,
  createAgent,
  getUserInput,
  needsInput,
  tool,
  UnknownOutcome,
} from "askance";
import { scriptedModel } from "askance/testing";
import {
  act,
  agUi,
  begin,
  calls,
  contents,
  gated,
  outcomes,
  tokenInput,
  useChat,
} from "./clients.js";

const [YES, NO] = [{ approved: true }, { approved: false }];
const asks = (_, { resumed }) =>
  resumed ? `got ${resumed.input}` : needsInput({ message: "Code?", declinable: true });

/** The kind, its tool, the model's arguments, the answer, and what the result then holds. */
const PAUSES = [
  ["confirmation", gated("act").tool, { nothing: null }, YES, /act done/],
  [
    "question",
    askUserQuestion({ name: "act" }),
    { questions: [{ question: "Size?", options: [{ label: "Small" }, { label: "Large" }] }] },
    { "Size?": { values: ["Large"] } },
    /Large/,
  ],
  [
    "user_input",
    getUserInput({ name: "act" }),
    { fields: [{ field_name: "city" }] },
    { city: "Oslo" },
    /Oslo/,
  ],
  ["provide_input", askUser({ name: "act" }), { question: "Why?" }, "Because", /Because/],
  ["external_tool", act(), {}, { result: "42 degrees" }, /42 degrees/],
  ["tool_input", act({ execute: asks }), {}, "1234", /got 1234/],
  ["tool_input", act({ execute: asks }), {}, null, /got null/],
  [
    "unknown_outcome",
    act({ execute: () => Promise.reject(new UnknownOutcome()) }),
    {},
    { action: "succeeded", result: "it went" },
    /it went/,
  ],
];

for (const connect of [agUi, useChat]) {
  describe(connect.name, () => {
    test("a conversation goes on in one run", async () => {
      const { server, client } = await begin(connect, ["Hello there.", "Again."]);
      await client.say("Go.");
      assert.deepEqual(client.texts(), ["Hello there.", "Again."]);
      assert.deepEqual(contents(await server.run(), "user"), ["Go.", "Go."]);
    });

    for (const [kind, asking, args, input, result] of PAUSES) {
      test(`${kind} takes ${JSON.stringify(input)}, on a handler that has only a snapshot`, async () => {
        const first = { text: "One moment.", toolCalls: [{ name: "act", arguments: args }] };
        const { server, client, request } = await begin(connect, [first, "Done."], [asking]);
        assert.equal(request.kind, kind);
        assert.deepEqual(client.pending(), (await server.run()).pending);
        await server.move();
        await client.answer([request, input]);
        assert.deepEqual([client.texts(), client.pending()], [["One moment.", "Done."], []]);
        assert.equal(client.results().length, 1);
        assert.match(JSON.stringify(client.results()), result);
        assert.equal((await server.run()).settled[0].answeredBy, "a");
      });
    }

    test("a rejected or dismissed call does not run", async () => {
      const { ran, tool } = gated("act");
      const { server, client } = await begin(connect, [calls("act", "act"), "Fine."], [tool]);
      await client.answerSome([client.pending()[0], NO], [client.pending()[1]]);
      assert.deepEqual([ran, outcomes(await server.run())], [[], ["rejected", "dismissed"]]);
      assert.match(client.results()[0], /rejected/);
    });

    test("an edit is what runs", async () => {
      const { ran, tool } = gated("act", { input: { type: "object" }, allowEdit: true });
      const { client, request } = await begin(connect, [calls("act"), "Done."], [tool]);
      await client.answer([request, { approved: true, args: { to: "b" } }]);
      assert.deepEqual(ran, [{ to: "b" }]);
    });

    test("a resume may pause again, though the model repeats its call's id", async () => {
      const { ran, tool } = gated("act");
      const step = (n) => ({ toolCalls: [{ id: "call_0", name: "act", arguments: { n } }] });
      const { client, request } = await begin(connect, [step(1), step(2), "Done."], [tool]);
      await client.answer([request, YES]);
      assert.deepEqual(ran, [{ n: 1 }]);
      await client.answer([client.pending()[0], YES]);
      assert.deepEqual(ran, [{ n: 1 }, { n: 2 }]);
      assert.deepEqual(client.results(), ["act done", "act done"]);
    });

    test("one call may pause for fields, for approval, and then twice for itself", async () => {
      const execute = (_, { resumed: { state = 0 } = {} }) =>
        state < 2 ? needsInput({ message: "More?", state: state + 1 }) : "at last";
      const { tool } = gated("act", { input: tokenInput, userInputFields: ["token"], execute });
      const { client } = await begin(connect, [calls("act"), "Done."], [tool]);
      for (const input of [{ token: "t" }, YES, "one", "two"]) {
        assert.equal(client.pending().length, 1);
        await client.answer([client.pending()[0], input]);
      }
      assert.deepEqual([client.results(), client.texts()], [["at last"], ["Done."]]);
    });

    for (const order of ["eager", "strict"]) {
      test(`calls that need nobody do not hold up an answer, in ${order} order`, async () => {
        const tools = [gated("act").tool, tool({ name: "look", execute: () => "seen" })];
        const { client, request } = await begin(
          connect,
          [calls("look", "act", "look"), "Done."],
          tools,
          {
            order,
          },
        );
        await client.answer([request, YES]);
        assert.deepEqual(client.results().sort(), ["act done", "seen", "seen"]);
      });
    }

    test("partial answers add up", async () => {
      const [a, b] = [gated("a"), gated("b")];
      const { server, client } = await begin(connect, [calls("a", "b"), "Done."], [a.tool, b.tool]);
      const [first, second] = client.pending();
      await client.answerSome([second, YES]);
      assert.deepEqual([a.ran.length, b.ran.length, client.pending()], [0, 1, [first]]);
      await server.move();
      await client.answer([first, YES]);
      assert.deepEqual([client.results(), b.ran.length], [["a done", "b done"], 1]);
    });

    test("a sub-agent's request is shown with its path, and its words are not", async () => {
      const { ran, tool } = gated("act");
      const inner = { text: "Inner words.", toolCalls: [{ id: "same", name: "act" }] };
      const child = createAgent({ model: scriptedModel([inner, "Inner result."]), tools: [tool] });
      const outer = { toolCalls: [{ id: "same", name: "helper", arguments: { input: "Do it." } }] };
      const { server, client, request } = await begin(
        connect,
        [outer, "Done."],
        [child.asTool({ name: "helper" })],
      );
      assert.deepEqual([request.path, request.tool], [["helper"], "act"]);
      await server.move();
      await client.answer([request, YES]);
      assert.deepEqual(
        [ran.length, client.texts(), client.results()],
        [1, ["Done."], ["Inner result."]],
      );
    });

    test("a new message supersedes what is pending", async () => {
      const { ran, tool } = gated("act");
      const { server, client } = await begin(connect, [calls("act"), "As you wish."], [tool]);
      await client.say("Never mind.");
      assert.deepEqual([ran, outcomes(await server.run())], [[], ["superseded"]]);
      assert.deepEqual([client.texts(), client.pending()], [["As you wish."], []]);
    });

    test("an answer and a new message are both taken, once", async () => {
      const { ran, tool } = gated("act");
      const { server, client, request } = await begin(connect, [calls("act"), "Both."], [tool]);
      await client.say("And more.", [request, YES]);
      const { url, init } = server.exchanges.at(-1);
      assert.match(await (await server.fetch(url, init)).text(), /Both\./);
      const roles = (await server.run()).messages.map(({ role }) => role);
      assert.deepEqual(roles, ["user", "assistant", "tool", "user", "assistant"]);
      assert.deepEqual([ran.length, client.texts()], [1, ["Both."]]);
    });
  });
}
