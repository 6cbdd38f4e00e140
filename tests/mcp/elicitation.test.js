import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, test } from "node:test";
import { inputRequired } from "@modelcontextprotocol/server";
import { dismiss, respond } from "askance";
import { agentOn, listed, MID_CALL, resultsOf, says, stateless } from "./servers.js";

const list = () => ({ tools: [listed("book")] });
const BOOK = [{ name: "book" }];
const form = (message, seat = { type: "string" }) => ({
  message,
  requestedSchema: { type: "object", properties: { seat }, required: ["seat"] },
});
const echo = (value) => says(JSON.stringify(value));
const echoed = (run) => resultsOf(run).map(([, content]) => JSON.parse(content));
const accepted = (seat) => ({ action: "accept", content: { seat } });

const REPLIES = [
  [(request) => respond(request, { seat: "4A" }), accepted("4A")],
  [(request) => respond(request, null), { action: "decline" }],
  [dismiss, { action: "cancel" }],
];

describe("input_required", () => {
  const asking = (inputRequests) => ({
    list,
    call: (_, { responses, state }) =>
      responses
        ? echo({ ...responses, state })
        : inputRequired({ inputRequests, requestState: "s1" }),
  });

  for (const [answer, reply] of REPLIES) {
    test(`${reply.action} goes through a snapshot, to a new client and server`, async (t) => {
      const server = asking({ q: inputRequired.elicit(form("Which seat?")) });
      const first = await agentOn(await stateless(t, server), BOOK);
      const paused = await first.run("Book.");
      const [request] = paused.pending;
      assert.deepEqual([request.kind, request.message], ["tool_input", "Which seat?"]);

      const second = await agentOn(await stateless(t, server), BOOK);
      await second.restore(await first.snapshot(paused));
      assert.deepEqual(echoed(await second.resume(paused, answer(request))), [
        { q: reply, state: "s1" },
      ]);
    });
  }

  test("a round's questions come one by one, and their answers go back together", async (t) => {
    const url = "https://example.com/pay";
    const server = asking({
      q: inputRequired.elicit(form("Which seat?")),
      pay: inputRequired.elicitUrl({ message: "Pay here.", url }),
    });
    const agent = await agentOn(await stateless(t, server), BOOK);
    let run = await agent.run("Book.");
    run = await agent.resume(run, respond(run.pending[0], { seat: "4A" }));
    assert.equal(run.pending[0].message, `Pay here.\n${url}`);
    run = await agent.resume(run, respond(run.pending[0], {}));
    assert.deepEqual(echoed(run), [{ q: accepted("4A"), pay: { action: "accept" }, state: "s1" }]);
  });

  test("an answer must fit the schema, but the server's pattern is never run", async (t) => {
    const question = form("Which seat?", { type: "string", pattern: "^(a+)+$" });
    const server = asking({ q: { method: "elicitation/create", params: question } });
    const agent = await agentOn(await stateless(t, server), BOOK);
    const paused = await agent.run("Book.");
    const answer = (input) => agent.resume(paused, respond(paused.pending[0], input));
    await assert.rejects(answer({ seat: 4 }), { code: "invalid_answer" });
    await assert.rejects(answer({ seat: "a", more: 1 }), { code: "invalid_answer" });
    assert.deepEqual(echoed(await answer({ seat: "aaa!" }))[0].q, accepted("aaa!"));
  });

  test("a default is offered to the person, and sent only for a required field", async (t) => {
    const question = form("Which seat?", { type: "string", default: "1A" });
    question.requestedSchema.properties.insure = { type: "boolean", default: true };
    const server = asking({ q: inputRequired.elicit(question) });
    const agent = await agentOn(await stateless(t, server), BOOK);
    const { id, pending } = await agent.run("Book.");
    assert.equal(pending[0].schema.properties.insure.default, true);
    assert.deepEqual(echoed(await agent.resume(id, respond(pending[0], {})))[0].q, accepted("1A"));
  });

  test("a question that cannot be asked leaves the outcome unknown", async (t) => {
    const params = form("Which seat?", { type: "string", minLength: -1 });
    const client = await stateless(t, asking({ q: { method: "elicitation/create", params } }));
    const { pending } = await (await agentOn(client, BOOK)).run("Book.");
    assert.equal(pending[0].kind, "unknown_outcome");
    assert.match(pending[0].details.reason, /minLength/);
  });

  test("a call that is put off for ever has an unknown outcome", async (t) => {
    const call = () => inputRequired({ requestState: "later" });
    const run = await (await agentOn(await stateless(t, { list, call }), BOOK)).run("Book.");
    assert.equal(run.pauseReason, "unknown_outcome");
  });

  test("a tool with an output schema can ask too", async (t) => {
    const outputSchema = { type: "object", required: ["seat"] };
    const client = await stateless(t, {
      list: () => ({ tools: [listed("book", { outputSchema })] }),
      call: (_, { responses }) =>
        responses
          ? { content: [], structuredContent: responses.q.content }
          : inputRequired({ inputRequests: { q: inputRequired.elicit(form("Which seat?")) } }),
    });
    const onInputRequired = () => ({ seat: "4A" });
    const run = await (await agentOn(client, BOOK)).run("Book.", { onInputRequired });
    assert.deepEqual(echoed(run), [{ seat: "4A" }]);
  });

  test("a round that asks nothing is called again, with its state", async (t) => {
    const call = (_, { state }) => (state ? says(state) : inputRequired({ requestState: "later" }));
    const run = await (await agentOn(await stateless(t, { list, call }), BOOK)).run("Book.");
    assert.deepEqual(resultsOf(run), [["ok", "later"]]);
  });

  test("what no person can answer is an error", async (t) => {
    const client = await stateless(t, asking({ roots: inputRequired.listRoots() }));
    assert.deepEqual(resultsOf(await (await agentOn(client, BOOK)).run("Book.")), [
      ["error", "The server needs roots/list, which is not offered."],
    ]);
  });
});

for (const [pairing, connect] of Object.entries(MID_CALL)) {
  describe(`in mid-call, ${pairing}`, () => {
    function booking() {
      const server = {
        calls: 0,
        list,
        async call({ arguments: { who = "you" } }, { elicit }) {
          server.calls++;
          return echo(await elicit(form(`A seat for ${who}?`)));
        },
      };
      return server;
    }

    for (const [answer, reply] of REPLIES) {
      test(`${reply.action} continues the one call, through a snapshot`, async (t) => {
        const server = booking();
        const client = await connect(t, server);
        const [first, second] = [await agentOn(client, BOOK), await agentOn(client, BOOK)];
        const paused = await first.run("Book.");
        await second.restore(await first.snapshot(paused));
        assert.deepEqual(echoed(await second.resume(paused, answer(paused.pending[0]))), [reply]);
        assert.equal(server.calls, 1);
      });
    }

    async function answeredElsewhere(t, server) {
      const first = await agentOn(await connect(t, server), BOOK);
      const paused = await first.run("Book.");
      const agent = await agentOn(await connect(t, server), BOOK);
      await agent.restore(await first.snapshot(paused));
      return [agent, await agent.resume(paused, respond(paused.pending[0], { seat: "4A" }))];
    }

    test("anywhere else the outcome is unknown, and nothing is called", async (t) => {
      const server = booking();
      const [, run] = await answeredElsewhere(t, server);
      assert.deepEqual([run.pauseReason, server.calls], ["unknown_outcome", 1]);
      assert.match(run.pending[0].details.reason, /answer was not delivered/);
    });

    test("a retry by the person starts afresh", async (t) => {
      const server = booking();
      const [agent, lost] = await answeredElsewhere(t, server);
      const asked = await agent.resume(lost, respond(lost.pending[0], { action: "retry" }));
      assert.deepEqual([asked.pauseReason, server.calls], ["tool_input", 2]);
      const run = await agent.resume(asked, respond(asked.pending[0], { seat: "5B" }));
      assert.deepEqual(echoed(run), [accepted("5B")]);
    });

    test("parallel calls each get their own question and answer", async (t) => {
      const script = ["A", "B", "C"].map((who) => ({ name: "book", arguments: { who } }));
      const agent = await agentOn(await connect(t, booking()), script);
      const { id, pending } = await agent.run("Book.");
      for (const { message, args } of pending) assert.equal(message, `A seat for ${args.who}?`);
      const answers = pending.map((request) => respond(request, { seat: request.args.who }));
      assert.deepEqual(
        echoed(await agent.resume(id, answers.reverse())),
        ["A", "B", "C"].map(accepted),
      );
    });

    test("one call may ask again, even before its first answer", async (t) => {
      const call = async (_, { elicit }) =>
        echo([
          ...(await Promise.all([elicit(form("1")), elicit(form("2"))])),
          await elicit(form("3")),
        ]);
      const agent = await agentOn(await connect(t, { list, call }), BOOK);
      const run = await agent.run("Book.", {
        onInputRequired: ({ message }) => ({ seat: message }),
      });
      assert.deepEqual(echoed(run), [["1", "2", "3"].map(accepted)]);
    });

    test("the model is told when the server stopped waiting", async (t) => {
      const patience = new AbortController();
      const call = (_, { elicit }) =>
        elicit(form("Which seat?"), { signal: patience.signal }).catch(() => says("Took 9C."));
      const client = await connect(t, { list, call });
      const agent = await agentOn(client, BOOK);
      const paused = await agent.run("Book.");
      patience.abort();
      await client.ping();
      const run = await agent.resume(paused, respond(paused.pending[0], { seat: "4A" }));
      assert.match(resultsOf(run)[0][1], /did not get the user's answer\.\nTook 9C\.$/);
    });

    test("after holdMs the call is given up", async (t) => {
      let cancelled;
      const call = (_, { elicit, signal }) => {
        cancelled = once(signal, "abort");
        return elicit(form("Which seat?")).then(echo);
      };
      const options = { requiresConfirmation: false, holdMs: 1 };
      const agent = await agentOn(await connect(t, { list, call }), BOOK, options);
      const paused = await agent.run("Book.");
      await cancelled;
      const run = await agent.resume(paused, respond(paused.pending[0], { seat: "4A" }));
      assert.equal(run.pauseReason, "unknown_outcome");
    });
  });
}

test("the host's own elicitation handler is left in charge", async (t) => {
  const call = async (_, { elicit }) => echo(await elicit(form("Which seat?")));
  const client = await MID_CALL["client 2, older server"](t, { list, call });
  client.setRequestHandler("elicitation/create", () => accepted("1A"));
  assert.deepEqual(echoed(await (await agentOn(client, BOOK)).run("Book.")), [accepted("1A")]);
});
