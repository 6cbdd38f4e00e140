// A chat goes on while approvers decide, and is never asked to decide for them.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { validateUIMessages } from "ai";
import { approve, reject, tool } from "askance";
import { agUi, begin, calls, gated, outcomes, serve, useChat } from "./clients.js";

const LEAD = { answeredBy: "lead", roles: ["lead"] };
const REVIEWED = { requiresReview: { approvers: { roles: ["lead"] } } };
const NAMED = { name: "desk" };
const refund = (more) => tool({ name: "refund", ...REVIEWED, execute: () => "refunded", ...more });

async function decide(server, answer, note) {
  const run = await server.run();
  const review = run.pending.find(({ kind }) => kind === "review");
  return server.agent().resume(run, answer(review, { ...LEAD, note }));
}

const withApprovers = ({ events, real }) =>
  (events?.at(-1) ?? real.lastMessage).metadata.askance.withApprovers.map(({ kind }) => kind);

for (const connect of [agUi, useChat]) {
  describe(connect.name, () => {
    test("a review is not asked, and its result comes with the next post", async () => {
      const { server, client } = await begin(
        connect,
        [calls("refund"), "Paid."],
        [refund()],
        NAMED,
      );
      assert.deepEqual([client.pending(), withApprovers(client)], [[], ["review"]]);
      await client.retry();
      await decide(server, approve);
      await client.retry();
      assert.deepEqual([client.results(), client.texts()], [["refunded"], ["Paid."]]);
      assert.deepEqual(withApprovers(client), []);
    });

    test("messages leave a review open, and nothing that came of it is missed", async () => {
      const script = [calls("refund"), "Not yet.", "Paid.", "Welcome."];
      const { server, client } = await begin(connect, script, [refund()], NAMED);
      await client.say("Any news?");
      assert.deepEqual([client.pending(), withApprovers(client)], [[], ["review"]]);
      await decide(server, approve);
      await client.say("Thanks.");
      assert.deepEqual(client.texts(), script.slice(1));
      assert.deepEqual(outcomes(await server.run()), ["pending", "ok"]);

      if (connect === agUi) {
        const [interim, real] = client.real.messages.filter(({ role }) => role === "tool");
        assert.equal(interim.metadata.askance.outcome, "pending");
        assert.deepEqual(real.metadata.askance, { outcome: "ok", resultOf: interim.toolCallId });
      } else {
        const [first, interim, real] = client.parts().filter(({ toolCallId }) => toolCallId);
        assert.deepEqual([first.state, interim.preliminary], ["input-available", true]);
        assert.deepEqual([real.output, real.toolMetadata.resultOf], ["refunded", first.toolCallId]);
        await validateUIMessages({ messages: client.real.messages });
      }
    });

    test("a message that comes with an answer does not withdraw the review", async () => {
      const tools = [refund(), gated("mail").tool];
      const script = [calls("refund", "mail"), "Mailed."];
      const { server, client, request } = await begin(connect, script, tools, NAMED);
      assert.deepEqual([client.pending().length, request.tool], [1, "mail"]);
      await client.say("And hurry.", [request, { approved: true }]);
      const run = await server.run();
      assert.deepEqual(
        [run.pending.map(({ kind }) => kind), client.texts()],
        [["review"], ["Mailed."]],
      );
    });

    for (const requiresConfirmation of [false, true]) {
      test(`an approver's reason is shown, confirmed or not (${requiresConfirmation})`, async () => {
        const tools = [refund({ requiresConfirmation })];
        const { server, client, request } = await begin(
          connect,
          [calls("refund"), "No."],
          tools,
          NAMED,
        );
        if (request) await client.answer([request, { approved: true }]);
        await decide(server, reject, "Too late.");
        await client.retry();
        assert.match(client.results()[0], /Too late\./);
      });
    }

    test("a denied call ends with the policy's reason", async () => {
      const more = { ...NAMED, policy: () => ({ deny: "Frozen." }) };
      const { client } = await begin(connect, [calls("refund"), "Sorry."], [refund()], more);
      assert.match(client.results()[0], /Frozen\./);
      assert.deepEqual(client.texts(), ["Sorry."]);
    });

    test("the page is never handed a reviewed call of a tool without code", async () => {
      const server = serve([calls("refund")], [refund({ execute: undefined })], NAMED);
      const handed = [];
      const client = connect(server, "a", { onToolCall: (call) => handed.push(call) });
      await client.say("Go.");
      await decide(server, approve);
      await client.retry();
      assert.deepEqual([client.pending(), withApprovers(client)], [[], ["external_tool"]]);
      handed.push(...(client.events ?? []).filter(({ type }) => type === "TOOL_CALL_START"));
      assert.deepEqual(handed, []);
    });
  });
}

test("an AG-UI resume entry neither answers nor withdraws a review", async () => {
  const { server } = await begin(agUi, [calls("refund")], [refund()], NAMED);
  const { pending } = await server.run();
  const post = async (entry) => {
    const resume = [{ interruptId: pending[0].id, ...entry }];
    const response = await server.post("/v1/ag-ui", { threadId: "thread", runId: "1", resume });
    await response.text();
    return response.status;
  };
  assert.equal(await post({ status: "cancelled" }), 200);
  assert.equal(await post({ status: "resolved", payload: { approved: true } }), 403);
  assert.deepEqual((await server.run()).pending, pending);
});
