// Whole runs against servers that enforce each API's rules.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { approve, createAgent, dismiss, openaiChat, reject, tool } from "askance";
import { chunk, fail, listen, saying, sse } from "../support/loopback.js";
import { KINDS, strictApi } from "../support/strict-apis.js";

const KEY = "sk-test-0123456789";
const PAY = { text: "Paying.", calls: [["pay", { amount: 5 }]] };
const PAY_AND_LOOK = { calls: [...PAY.calls, ["look", {}]] };

/** An agent with a store of its own, and a record of what it paid and streamed. */
function bank(model, { description = "Pays.", ...config } = {}) {
  const [paid, events] = [[], []];
  const pay = tool({
    name: "pay",
    description,
    input: { type: "object", properties: { amount: { type: "number" } } },
    requiresConfirmation: true,
    allowEdit: true,
    execute: ({ amount }) => void paid.push(amount),
  });
  const tools = [pay, tool({ name: "look", execute: () => "" })];
  const agent = createAgent({ model, tools, onEvent: (event) => events.push(event), ...config });
  const streamed = (type) => events.flatMap((e) => (e.type === type ? e.text : [])).join("");
  return { agent, paid, events, streamed };
}

/** What happens to the request, the outcome that the model is then told, and what is paid. */
const OUTCOMES = {
  approved: [(agent, run, asked) => agent.resume(run, approve(asked)), "ok", [5]],
  edited: [
    (agent, run, asked) => agent.resume(run, approve(asked, { args: { amount: 2 } })),
    "ok",
    [2],
  ],
  rejected: [(agent, run, asked) => agent.resume(run, reject(asked)), "rejected", []],
  dismissed: [(agent, run, asked) => agent.resume(run, dismiss(asked)), "dismissed", []],
  expired: [(agent, run) => agent.resume(run), "expired", []],
  superseded: [(agent, run) => agent.send(run, "Never mind."), "superseded", []],
  stopped: [async (agent, run) => agent.send(await agent.stop(run), "Go on."), "cancelled", []],
};

for (const kind of KINDS) {
  describe(kind, () => {
    for (const [name, [settle, outcome, paid]] of Object.entries(OUTCOMES)) {
      test(`goes on from a snapshot after a call is ${name}`, async (t) => {
        const { model, refusals } = await strictApi(t, kind, [PAY_AND_LOOK]);
        const first = bank(model, { now: () => 0, expiry: { afterMs: 10, then: "continue" } });
        const paused = await first.agent.run("Pay.");
        const second = bank(model, { now: () => (name === "expired" ? 20 : 5) });
        await second.agent.restore(await first.agent.snapshot(paused));

        const run = await settle(second.agent, paused, paused.pending[0]);
        assert.deepEqual([refusals, run.status, run.text], [[], "completed", "Done."]);
        assert.deepEqual([run.messages[2].outcome, second.paid], [outcome, paid]);
        assert.equal((await second.agent.send(run, "Thanks.")).text, "Done.");
        assert.deepEqual(refusals, []);
      });
    }

    test("continues another provider's run, then its own under new instructions and tools", async (t) => {
      const other = await strictApi(t, kind === "anthropic" ? "deepseek" : "anthropic", [PAY]);
      const own = await strictApi(t, kind, [PAY, { text: "Paid." }, PAY]);
      let { agent } = bank(other.model);
      let run = await agent.run("Pay.");
      const moveTo = async (config) => {
        const snapshot = await agent.snapshot(run);
        ({ agent } = bank(own.model, config));
        await agent.restore(snapshot);
        run = await agent.resume(run, approve(run.pending[0]));
      };
      await moveTo({});
      await moveTo({ instructions: "Be brief." });
      run = await agent.send(run, "Again.");
      await moveTo({ instructions: "Be kind.", description: "Sends money." });
      assert.deepEqual([own.refusals, run.text], [[], "Done."]);
    });

    test("a cut call is neither run nor shown, and the model hears of it", async (t) => {
      const { model, refusals } = await strictApi(t, kind, [{ ...PAY, cut: true }]);
      const { agent, paid } = bank(model);
      const run = await agent.run("Pay.");
      assert.deepEqual([refusals, run.text, run.settled, paid], [[], "Done.", [], []]);
      assert.equal(run.messages[2].outcome, "error");
    });
  });
}

for (const kind of ["deepseek", "openrouter", "responses", "anthropic", "anthropic via AI SDK"]) {
  test(`${kind} streams text and reasoning before a pause and after it`, async (t) => {
    const { model, requests } = await strictApi(t, kind, [PAY]);
    const [first, second] = [bank(model), bank(model)];
    const paused = await first.agent.run("Pay.");
    await second.agent.restore(await first.agent.snapshot(paused));
    const run = await second.agent.resume(paused, approve(paused.pending[0]));

    const streamed = [first, second].flatMap((side) =>
      ["reasoning_delta", "text_delta"].map(side.streamed),
    );
    assert.deepEqual(streamed, ["Let me see.", "Paying.", "Let me see.", "Done."]);
    assert.match(JSON.stringify(requests[1].body), /Let me see\./);
    assert.deepEqual(run.usage, { input: 10, output: 14 });
  });
}

const FAILURES = {
  authentication: (response) => fail(response, 401, `Sorry, ${KEY}`),
  rate_limit: (response) => fail(response, 429, "Sorry"),
  context_overflow: (response) => fail(response, 400, "Sorry, the prompt is too long"),
  network: (response) => response.end(sse(chunk({ content: "Half" }))),
  refusal: (response) => response.end(sse(chunk({ refusal: "Sorry" }, "stop"))),
};

for (const [code, answer] of Object.entries(FAILURES)) {
  test(`${code} fails the run, leaves no trace of the turn or the key, and can be resumed`, async (t) => {
    const { url } = await listen(t, (response, _, earlier) => {
      return earlier === 0 ? answer(response) : response.end(saying("Hi"));
    });
    const { agent, events } = bank(
      openaiChat({ model: "m", baseUrl: url, apiKey: KEY, maxRetries: 0 }),
    );
    const failed = await agent.run("Hello");
    assert.deepEqual(
      [failed.status, failed.error.code, failed.messages.length],
      ["failed", code, 1],
    );
    assert.match(failed.error.message, code === "network" ? /ended before/ : /Sorry/);
    const dropped = events.filter(({ type }) => type === "draft_dropped");
    assert.equal(dropped.length, code === "network" ? 1 : 0);
    assert.doesNotMatch(JSON.stringify([events, await agent.snapshot(failed)]), /0123456789/);
    assert.equal((await agent.resume(failed)).text, "Hi");
  });
}

test("a run stopped in mid-stream closes the connection and keeps the words", async (t) => {
  const { url, requests } = await listen(t, (response) =>
    response.write(sse(chunk({ content: "Half" }))),
  );
  const { agent } = bank(openaiChat({ model: "m", baseUrl: url }));
  const onEvent = ({ type, runId }) => type === "text_delta" && void agent.stop(runId);
  const run = await agent.run("Hello", { onEvent });
  assert.deepEqual([run.stopped, run.text], [true, "Half"]);
  await requests[0].closed;
});
