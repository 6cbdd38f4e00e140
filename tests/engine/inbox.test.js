// Across runs: list, owner, delete and authorize.
import assert from "node:assert/strict";
import { approve, dismiss, reject } from "askance";
import { calls, GATED, has, inWorld, refused, scenario, throwing } from "../support/engine.js";

const paying = (w, options) =>
  w.agent({ script: [calls("pay", "pay"), "Done."], tools: [w.tool("pay", GATED)], ...options });
const ids = ({ runs }) => runs.map(({ id }) => id);

scenario("list pages through summaries, newest first, by status", async (w) => {
  const runs = [];
  for (const id of ["a", "b", "c"]) {
    w.time++;
    runs.push(await paying(w).run("Go.", { id, metadata: { title: id } }));
  }
  const inbox = w.agent();
  await inbox.cancel("b");
  const page = await inbox.list({ limit: 2 });
  const rest = await inbox.list({ limit: 2, cursor: page.cursor });
  assert.deepEqual([ids(page), ids(rest), rest.cursor], [["c", "b"], ["a"], undefined]);
  has(rest.runs[0], {
    metadata: { title: "a" },
    pending: runs[0].pending,
    pauseReason: "confirmation",
    messages: undefined,
  });
  assert.deepEqual(ids(await inbox.list({ status: "awaiting_input" })), ["c", "a"]);
  await refused(inbox.list({ status: "paused" }), "invalid_input", /awaiting_input/);
});

inWorld("to an agent, another owner's runs do not exist", async (w) => {
  const run = await paying(w, { owner: "u1", expiry: { afterMs: 1, then: "cancel" } }).run("Go.");
  w.time += 2;
  const other = paying(w, { owner: "u2" });
  for (const [method, argument] of [
    ["answer", approve(run.pending[0])],
    ["resume"],
    ["send", "Hi."],
    ["stop"],
    ["cancel"],
    ["snapshot"],
  ]) {
    await refused(other[method](run, argument), "unknown_run");
    await refused(other[method]("nonesuch", argument), "unknown_run");
  }
  await refused(other.events(run).next(), "unknown_run");
  await other.delete(run);
  assert.deepEqual(
    [await other.get(run), ids(await other.list()), await other.sweep()],
    [undefined, [], []],
  );
  await refused(other.run("Mine.", { id: run.id, idempotencyKey: "k" }), "run_exists");
  assert.deepEqual(await w.agent({ owner: "u1" }).get(run), run);
});

inWorld("delete leaves a tombstone without user data, and the id can be used again", async (w) => {
  const agent = paying(w, { owner: "private-owner" });
  const run = await agent.run("A private task.", { metadata: { note: "private" } });
  for (const _ of [1, 2]) await agent.delete(run);
  assert.deepEqual([await agent.get(run), ids(await agent.list())], [undefined, []]);
  const left = await w.store.load(run.id);
  assert.doesNotMatch(JSON.stringify(left), /private|pay/);
  await refused(agent.resume(run, approve(run.pending[0])), "unknown_run");
  const again = await agent.run("Anew.", { id: run.id });
  assert.ok(again.revision > left.revision && left.revision > run.revision);
  await refused(agent.resume(run, approve(run.pending[0])), "unknown_request");
});

inWorld(
  "a run deleted under a running tool stays deleted, and its successor untouched",
  async (w) => {
    const slow = w.latch();
    const driver = w.frozen({
      script: [calls("slow")],
      tools: [w.tool("slow", { execute: () => slow.wait() })],
    });
    const running = driver.run("Go.", { id: "r" });
    await slow.reached;
    await w.agent().delete("r");
    const successor = await paying(w).run("Anew.", { id: "r" });
    slow.open("private result");
    await refused(running, "unknown_run");
    assert.deepEqual(await w.agent().get("r"), successor);
  },
);

scenario("only true from authorize lets an answer in, of any kind", async (w) => {
  const run = await paying(w).run("Go.");
  const [first, second] = run.pending;
  for (const authorize of [
    () => false,
    () => undefined,
    () => 1,
    async () => "true",
    throwing(new Error("down")),
  ]) {
    for (const build of [approve, reject, dismiss])
      await refused(w.agent({ authorize }).answer(run, build(first)), "forbidden");
  }
  const attempts = [];
  const agent = paying(w, {
    authorize: async (attempt) => attempts.push(attempt) > 0 && attempt.request.id === first.id,
  });
  await refused(
    agent.resume(run, [approve(first), approve(second)]),
    "forbidden",
    new RegExp(second.id),
  );
  assert.deepEqual(attempts[0], { run, request: first, answer: approve(first) });
  assert.deepEqual([await agent.get(run), w.ran], [run, []]);
});

inWorld("an answer that authorize held up is judged against the run as it then is", async (w) => {
  const check = w.latch();
  const run = await paying(w).run("Go.");
  const held = paying(w, { authorize: () => check.wait() }).resume(run, approve(run.pending[0]));
  await check.reached;
  await w.elsewhere().answer(run, reject(run.pending[0]));
  check.open(true);
  await refused(held, "already_settled");
  assert.deepEqual(w.ran, []);
});
