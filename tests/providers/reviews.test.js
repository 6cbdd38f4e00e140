// A review's result arrives after the conversation has gone on, and each API accepts that.
import assert from "node:assert/strict";
import { test } from "node:test";
import { approve, createAgent, tool } from "askance";
import { KINDS, strictApi } from "../support/strict-apis.js";

const requiresReview = { approvers: { people: ["lead"] } };
const tools = [tool({ name: "refund", requiresReview, execute: () => "Refunded." })];
const TURNS = [{ calls: [["refund", {}]] }, { text: "Not yet." }];

for (const kind of KINDS) {
  test(`${kind}: a call under review is no error, and its late result is taken`, async (t) => {
    const { model, requests, refusals } = await strictApi(t, kind, TURNS);
    const lastSent = () => JSON.stringify(requests.at(-1).body);
    const agent = createAgent({ name: "desk", model, tools });
    const waiting = await agent.send(await agent.run("Refund.", { actor: "buyer" }), "Any news?");
    assert.equal(waiting.messages[2].outcome, "pending");
    assert.doesNotMatch(lastSent(), /"is_error":true/);

    const done = await agent.resume(waiting, approve(waiting.pending[0], { answeredBy: "lead" }));
    assert.equal(done.text, "Done.", done.error?.message);
    assert.match(lastSent(), /Not yet\..*Refunded\./);

    await agent.send(done, "Thanks.");
    const edited = await agent.rewind(done, { before: done.messages.length, message: "When?" });
    assert.equal(edited.text, "Done.", edited.error?.message);
    assert.match(lastSent(), /Refunded\..*When\?/);
    assert.doesNotMatch(lastSent(), /Thanks/);
    assert.deepEqual(refusals, []);
  });
}
