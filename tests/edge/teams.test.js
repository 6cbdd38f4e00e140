// Team approvals on Durable Objects, in workerd.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { createAgent } from "askance";
import { connect } from "askance/client";
import { asking, desk, YES } from "../http/desk.js";
import { teamContract } from "../http/team-contract.js";
import { until } from "../http/world.js";
import { openShop } from "./shop.js";

let server;
before(async () => {
  server = await openShop("durable", { REGION: "eu" }, "tests/edge/desk.worker.js");
  server.host = async (method, ...args) => {
    const init = { method: "POST", body: JSON.stringify(args) };
    const { result, error } = await (await fetch(`${server.url}/host/${method}`, init)).json();
    if (error) throw Object.assign(new Error(), error);
    return result;
  };
});
after(() => server?.close());

teamContract(() => server);

const as = (token) => connect(server.url, { headers: { authorization: `Bearer ${token}` } });
const itemsFor = (token, count) =>
  until(async () => {
    const { items } = await as(token).inbox();
    return items.length === count && items;
  });

test("an alarm reminds and escalates, with no request to wake it", async () => {
  const reminders = [{ afterMs: 1500, approvers: { roles: ["finance"] } }];
  const run = await as("ann").run(asking("g", { reminders }));
  await server.world.heard("mail reminder", run.id);
  const [{ ref }] = await itemsFor("finance-1", 1);
  await as("finance-1").answerInbox(ref, YES);
  await server.world.heard("execute", run.id);
});

test("two owners' runs of the same id are both in the index", async () => {
  for (const owner of ["h1", "h2"]) {
    const agent = createAgent(desk(() => {}, { owner }));
    const run = await agent.run(asking("h"), { id: "order-1" });
    await server.host("restore", owner, await agent.snapshot(run));
  }
  const items = await itemsFor("h-1", 2);
  await as("h-1").answerInbox(items[1].ref, YES);
  assert.equal((await server.world.heard("execute", "order-1")).context.owner, "h2");
  assert.deepEqual(await itemsFor("h-1", 1), [items[0]]);
});

test("racing votes on many runs lose no update, and each call runs once", async () => {
  const owners = Array.from({ length: 12 }, (_, index) => `i${index}`);
  const runs = await Promise.all(owners.map((owner) => as(owner).run(asking("i", { quorum: 2 }))));
  const votes = (await itemsFor("i-1", 12)).flatMap(({ ref }) =>
    ["i-1", "i-2", "i-1"].map((lead) => as(lead).answerInbox(ref, YES)),
  );
  await Promise.all(votes);
  await itemsFor("i-3", 0);
  await Promise.all(runs.map(({ id }) => server.world.heard("chat settled", id)));
  await Promise.all(runs.map(({ id }) => server.world.heard("execute", id)));
  assert.deepEqual(
    runs.map(({ id }) => server.world.of("execute", id).length),
    runs.map(() => 1),
  );
});

test("runs go on while the index is down, and alarms mend it after a crash", async () => {
  const decided = await as("ann").run(asking("j"));
  const [{ ref }] = await itemsFor("j-1", 1);
  await server.restart({ INDEX_IS_DOWN: true });
  const opened = await as("bob").run(asking("j"));
  await as("j-1").answerInbox(ref, YES);
  await until(async () => (await as("ann").get(decided)).status === "completed");
  await assert.rejects(as("j-1").inbox(), { code: "store_failed" });

  await server.restart({});
  await until(async () => {
    const { items } = await as("j-2").inbox();
    return items.map(({ runId }) => runId).join() === opened.id;
  });
});
