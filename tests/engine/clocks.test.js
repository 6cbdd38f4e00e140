// Drivers whose clocks disagree, and a clock that jumps under a live driver.
import assert from "node:assert/strict";
import { calls, has, inWorld, LEASE_MS, outcomes, refused, waiting } from "../support/engine.js";
import { inMockTime, pass, within } from "../support/time.js";

for (const skew of [45_000, -45_000, 10 * LEASE_MS, -10 * LEASE_MS]) {
  inMockTime(`drivers ${skew} ms apart do not fight over a run`, async (w) => {
    const reply = w.latch();
    const config = { script: () => reply.wait(), leaseMs: 30_000, pollMs: 1000 };
    const first = w.elsewhere(config).run("Go.", { id: "r" });
    await reply.reached;
    const second = w.elsewhere({ ...config, now: () => w.time + skew }).resume("r");
    for (let seconds = 0; seconds < 120; seconds++) {
      await pass(1000);
      w.time += 1000;
    }
    reply.open("Done.");
    await within(2000, Promise.all([first, second]));
    has(await w.agent().get("r"), { status: "completed", text: "Done." });
    assert.equal(w.asked.length, 2);
  });
}

inWorld("a driver that lost its lease hands in its result, and starts nothing", async (w) => {
  const [paying, mailing] = [w.latch(), w.latch()];
  const config = {
    script: [calls("pay"), calls("mail"), "Done."],
    tools: [
      w.tool("pay", { idempotent: true, execute: () => (w.ran.length > 1 ? "" : paying.wait()) }),
      w.tool("mail", { execute: () => mailing.wait() }),
    ],
  };
  const first = w.frozen(config).run("Go.", { id: "r" });
  await paying.reached;
  w.time += LEASE_MS;
  const second = w.frozen(config).resume("r");
  await mailing.reached;
  w.time += LEASE_MS;
  paying.open("paid");
  assert.deepEqual(waiting(await first), []);
  mailing.open("mailed");
  assert.deepEqual(
    [outcomes(await second), w.ran],
    [
      ["ok", "ok"],
      ["pay", "pay", "mail"],
    ],
  );
});

const INTRUSIONS = {
  resume: async (agent) => has(await agent.resume("r"), { status: "running", pending: [] }),
  sweep: async (agent) => assert.deepEqual(await agent.sweep({ run: "r" }), []),
  send: (agent) => refused(agent.send("r", "Hello?"), "run_busy"),
  stop: async (agent) => has(await agent.stop("r"), { status: "running", pending: [] }),
};

for (const [verb, intrude] of Object.entries(INTRUSIONS)) {
  for (const jump of [10 * LEASE_MS, -10 * LEASE_MS]) {
    inWorld(`${verb} leaves its own process's tool alone after a jump of ${jump} ms`, async (w) => {
      const paying = w.latch();
      const tools = [w.tool("pay", { execute: () => paying.wait() })];
      const config = { script: [calls("pay"), "Done."], tools, pollMs: LEASE_MS };
      const driving = w.agent(config).run("Go.", { id: "r" });
      await paying.reached;
      w.time += jump;
      await intrude(w.agent(config));
      paying.open("paid");
      const run = await driving;
      assert.deepEqual([run.status, outcomes(run), run.settled], ["completed", ["ok"], []]);
    });
  }
}

inWorld("a process whose clock jumped does not ask its model twice", async (w) => {
  const reply = w.latch();
  const agent = w.agent({ script: () => reply.wait(), pollMs: LEASE_MS });
  const driving = agent.run("Go.", { id: "r" });
  await reply.reached;
  w.time += 10 * LEASE_MS;
  assert.deepEqual(await agent.sweep(), []);
  reply.open("Done.");
  assert.deepEqual([(await driving).text, w.asked.length], ["Done.", 1]);
});

inWorld("a sweep leaves a run that a faster clock has taken since it was listed", async (w) => {
  const [listed, reply] = [w.latch(), w.latch()];
  const config = { script: () => reply.wait() };
  await w.agent(config).run("Go.", { id: "r", signal: AbortSignal.abort() });
  const list = (query) => w.store.list(query).finally(listed.wait);
  const sweeping = w.elsewhere({ ...config, store: { ...w.store, list } }).sweep();
  await listed.reached;
  const ahead = w.elsewhere({ ...config, now: () => w.time + 10 * LEASE_MS }).resume("r");
  await reply.reached;
  listed.open();
  setTimeout(reply.open, 50, "Done.");
  await Promise.all([sweeping, ahead]);
  assert.equal(w.asked.length, 1);
});
