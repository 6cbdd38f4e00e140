// An outage leaves nothing behind: no message is dropped later, and nothing piles up.
import assert from "node:assert/strict";
import { approve } from "askance";
import { calls, has, outcomes, refused } from "../support/engine.js";
import { eventually, inMockTime, never, pass, within } from "../support/time.js";

const said = ({ messages }) =>
  messages.flatMap(({ role, content }) => (role === "user" ? content : []));

/** `state` is "up", "down", "falling" (the next save lands, then it is down) or "refusing" (it is lost). */
function flaky(inner) {
  const fail = () => Promise.reject(new Error("connection lost"));
  const store = {
    ...inner,
    state: "up",
    requests: 0,
    load(...args) {
      store.requests++;
      return store.state === "down" ? fail() : inner.load(...args);
    },
    async save(change) {
      store.requests++;
      if (store.state === "up") return inner.save(change);
      if (store.state === "falling") await inner.save(change);
      store.state = "down";
      return fail();
    },
  };
  return store;
}

/** "Yes." is saved, but its sender is told that the store failed. */
async function unacknowledged(w) {
  const store = flaky(w.store);
  const agent = w.agent({ script: () => "Done.", store });
  await agent.run("Go.", { id: "r" });
  store.state = "falling";
  const sendInVain = () => refused(eventually(agent.send("r", "Yes.")), "store_failed");
  await sendInVain();
  async function sendAgain(options) {
    store.state = "up";
    return said(await agent.send("r", "Yes.", options));
  }
  // This clock is ahead, so that the lease has ended without the world's time passing.
  const other = w.elsewhere({ script: () => "Done.", now: () => w.time + 1e7 });
  return { sendInVain, sendAgain, moveOn: () => other.resume("r") };
}

for (const [when, ms, movesOn, expected] of [
  ["within 30 s are a retry, though the run has moved on", 29_999, true, ["Go.", "Yes."]],
  ["a day later are a retry, if the run has not moved on", 86_400_000, false, ["Go.", "Yes."]],
  ["after 30 s are new, if the run has moved on", 30_000, true, ["Go.", "Yes.", "Yes."]],
]) {
  inMockTime(`the same words ${when}`, async (w) => {
    const { sendAgain, moveOn } = await unacknowledged(w);
    if (movesOn) await moveOn();
    w.time += ms;
    assert.deepEqual(await sendAgain(), expected);
    assert.deepEqual(await sendAgain(), [...expected, "Yes."]);
  });
}

inMockTime("the 30 s count from the last try", async (w) => {
  const { sendInVain, sendAgain, moveOn } = await unacknowledged(w);
  await moveOn();
  for (let tries = 0; tries < 4; tries++) {
    w.time += 20_000;
    await sendInVain();
  }
  assert.deepEqual(await sendAgain(), ["Go.", "Yes."]);
});

inMockTime("failed reads, sends and starts cost the next call nothing", async (w) => {
  const store = flaky(w.store);
  const agent = w.agent({ script: () => "Done.", store });
  async function cost(id) {
    const before = store.requests;
    await agent.run("Go.", { id });
    await agent.send("r", "More.");
    return store.requests - before;
  }
  const usual = await cost("r");
  store.state = "down";
  const attempts = Array.from({ length: 500 }, (_, n) => [
    agent.get("r"),
    agent.send("r", "More."),
    agent.run(`Go ${n}.`, { id: "s" }),
  ]);
  await eventually(Promise.all(attempts.flat().map((call) => refused(call, "store_failed"))));
  store.state = "up";
  // One more read, to see whether a failed start has landed.
  assert.equal(await cost("s"), usual + 1);
  assert.deepEqual(said(await agent.get("r")), ["Go.", "More.", "More."]);
  assert.equal(await cost("t"), usual);
});

inMockTime("polls that hang cost neither the lease nor the result", async (w) => {
  const paying = w.latch();
  const tools = [w.tool("pay", { execute: () => paying.wait() })];
  const config = { script: [calls("pay"), "Done."], tools, leaseMs: 30_000 };
  const driving = w
    .agent({ ...config, store: { ...w.store, load: never } })
    .run("Go.", { id: "r" });
  await paying.reached;
  for (let seconds = 0; seconds < 100; seconds++) {
    await pass(1000);
    w.time += 1000;
    assert.deepEqual(await w.elsewhere(config).sweep(), []);
  }
  paying.open("paid");
  const run = await within(0, driving);
  has(run, { status: "completed", settled: [] });
  assert.deepEqual(outcomes(run), ["ok"]);
});

inMockTime("the same vote from another person is no retry", async (w) => {
  const store = flaky(w.store);
  const requiresReview = { approvers: { people: ["ann", "bob"] }, quorum: 2 };
  const tools = [w.tool("pay", { requiresReview })];
  const agent = w.agent({ name: "desk", script: [calls("pay"), "Done."], tools, store });
  const { id, pending } = await agent.run("Go.", { actor: "clerk" });
  const vote = (answeredBy) => agent.resume(id, approve(pending[0], { answeredBy }));
  store.state = "refusing";
  await refused(eventually(vote("ann")), "store_failed");
  store.state = "up";
  await eventually(Promise.all([vote("ann"), vote("bob")]));
  assert.deepEqual(w.ran, ["pay"]);
});

inMockTime("the same words from another person are no retry", async (w) => {
  const { sendAgain, moveOn } = await unacknowledged(w);
  await moveOn();
  assert.deepEqual(await sendAgain({ actor: "bob" }), ["Go.", "Yes.", "Yes."]);
});
