// A store or model that fails: the run resumes where it was, and no tool is repeated.
import assert from "node:assert/strict";
import { approve } from "askance";
import {
  calls,
  GATED,
  has,
  inWorld,
  LEASE_MS,
  outcomes,
  refused,
  roles,
  scenario,
  waiting,
} from "../support/engine.js";

const script = [calls("look", "pay"), "Done.", "Again."];
/** How many saves the run below takes when none fails. */
const SAVES = 8;

/** Fails the `nth` save, before or after it lands; with `staysDown`, all that follows too. */
function faulty(store, { nth, lands, staysDown }) {
  let [saves, isDown] = [0, false];
  const fail = () => Promise.reject(new Error("connection lost"));
  return {
    ...store,
    load: (...args) => (isDown ? fail() : store.load(...args)),
    async save(change) {
      if (isDown) return fail();
      if (++saves !== nth) return store.save(change);
      if (lands) await store.save(change);
      isDown = staysDown;
      return fail();
    },
    mend() {
      isDown = false;
    },
    saves: () => saves,
  };
}

for (const [lands, staysDown] of [
  [false, false],
  [true, false],
  [false, true],
  [true, true],
]) {
  const fault = `${lands ? "lands unacknowledged" : "is lost"}, and the store ${staysDown ? "stays down" : "recovers"}`;
  inWorld(`nothing is lost or doubled when any one save ${fault}`, async (w) => {
    // At once, since each waits out the engine's retries.
    const attempts = Array.from({ length: SAVES }, async (_, index) => {
      const [id, store] = [`r${index}`, faulty(w.store, { nth: index + 1, lands, staysDown })];
      const agent = w.agent({ script, store, tools: [w.tool("look"), w.tool("pay", GATED)] });
      let failures = 0;
      const repeating = (call) =>
        call().catch(async (error) => {
          await refused(Promise.reject(error), "store_failed", /connection lost/);
          failures++;
          store.mend();
          return call();
        });
      const { pending } = await repeating(() => agent.run("Go.", { id }));
      await repeating(() => agent.resume(id, approve(pending[0])));
      const run = await repeating(() => agent.send(id, "More."));
      assert.deepEqual(
        [id, roles(run), outcomes(run)],
        [id, "user assistant tool tool assistant user assistant", ["ok", "ok"]],
      );
      assert.deepEqual(
        w.executions.flatMap(({ name, ctx }) => (ctx.runId === id ? name : [])),
        ["look", "pay"],
      );
      assert.deepEqual([failures, store.saves() > index], [staysDown ? 1 : 0, true]);
    });
    await Promise.all(attempts);
  });
}

inWorld(
  "a result that was never saved is unknown to another process, until it is handed in",
  async (w) => {
    const store = faulty(w.store, { nth: 3, staysDown: true });
    const config = { script: [calls("pay"), "Done."], tools: [w.tool("pay")] };
    const { runId } = await refused(w.agent({ ...config, store }).run("Go."), "store_failed");
    w.time += LEASE_MS;
    assert.deepEqual(waiting(await w.agent(config).resume(runId)), ["unknown_outcome pay"]);
    store.mend();
    const run = await w.agent({ ...config, store }).resume(runId);
    assert.deepEqual([outcomes(run), run.text, w.ran], [["ok"], "Done.", ["pay"]]);
  },
);

inWorld("results that queued behind a failing save are kept with it", async (w) => {
  const store = faulty(w.store, { nth: 3, staysDown: true });
  const agent = w.agent({
    script: [calls("pay", "mail", "ship"), "Done."],
    tools: ["pay", "mail", "ship"].map((name) => w.tool(name)),
    store,
  });
  const { runId } = await refused(agent.run("Go."), "store_failed");
  store.mend();
  const run = await agent.resume(runId);
  assert.deepEqual([outcomes(run), run.settled, w.ran.length], [["ok", "ok", "ok"], [], 3]);
});

inWorld("a store that refuses every save is store_failed, not a loop", async (w) => {
  await refused(
    w.agent({ script, store: { ...w.store, save: async () => false } }).run("Go."),
    "store_failed",
  );
  assert.deepEqual(w.asked, []);
});

scenario("the step limit counts across pauses, and only a new message resets it", async (w) => {
  const agent = w.agent({
    script: () => calls("pay"),
    tools: [w.tool("pay", GATED)],
    limits: { steps: 2 },
  });
  let run = await agent.run("Go.");
  while (run.status === "awaiting_input") run = await agent.resume(run, approve(run.pending[0]));
  has(run.error, { code: "step_limit", message: /2/ });
  assert.deepEqual(
    [(await agent.resume(run)).error, w.asked.length, outcomes(run)],
    [run.error, 2, ["ok", "ok"]],
  );
  assert.deepEqual(waiting(await agent.send(run, "Go on.")), ["confirmation pay"]);
});

inWorld("the default step limit is 50", async (w) => {
  const run = await w.agent({ script: () => calls("look"), tools: [w.tool("look")] }).run("Go.");
  assert.deepEqual([run.error.code, w.asked.length], ["step_limit", 50]);
});

scenario("an agent without a model answers, but spends nothing on a resume", async (w) => {
  const run = await w.agent({ script, tools: [w.tool("look"), w.tool("pay", GATED)] }).run("Go.");
  await refused(w.agent().resume(run, approve(run.pending[0])), "invalid_config", /model/);
  await refused(w.agent().run("Go."), "invalid_config", /model/);
  assert.deepEqual(await w.agent().get(run), run);
});
