import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { createAgent, memoryStore } from "askance";
import { connect, createHandler } from "askance/http";
import { asking, callHost, desk, options, YES } from "./desk.js";
import { listen } from "./server.js";
import { teamContract } from "./team-contract.js";
import { until, world } from "./world.js";

const LEAD = { actor: "lead-1", roles: ["lead"] };

const told = world();
let server;
before(async () => {
  const [handler, env] = [createHandler(desk(told.tell), options), { REGION: "eu" }];
  const host = (method, ...args) => callHost(handler, env, method, args);
  server = { ...(await listen((request) => handler(request, env))), world: told, host };
});
after(() => server.close());

teamContract(() => server);

const clientOf = (handler, token = "ann") =>
  connect("http://127.0.0.1", {
    headers: { authorization: `Bearer ${token}` },
    fetch: (url, init) => handler(new Request(url, init)),
  });

test("answerInbox returns once the vote is saved, and hands the drive to waitUntil", async () => {
  const handler = createHandler(desk(told.tell), options);
  const run = await clientOf(handler).run(asking("lead"));
  const release = told.hold("execute", run.id);
  const [{ ref }] = (await handler.inbox(LEAD)).items;
  const kept = [];
  const ctx = { waitUntil: (work) => kept.push(work) };
  const item = await handler.answerInbox(ref, LEAD, YES, undefined, ctx);
  assert.equal(item.request.status, "answered");
  assert.equal((await clientOf(handler).get(run)).status, "running");
  release();
  await Promise.all(kept);
  assert.equal((await clientOf(handler).get(run)).text, "ok: refunded");
});

test("a server with no model takes votes, and another's sweep goes on", async () => {
  const store = memoryStore();
  const chat = createHandler(desk(told.tell, { store }), options);
  const votes = createHandler({ name: "desk", store }, options);
  const run = await clientOf(chat).run(asking("lead"));
  const stranger = createHandler({ name: "other", store }, options);
  const [{ ref }] = (await votes.inbox(LEAD)).items;
  await assert.rejects(stranger.answerInbox(ref, LEAD, YES), { code: "unknown_run" });
  assert.equal((await clientOf(votes, "lead-1").answerInbox(ref, YES)).request.status, "answered");
  assert.deepEqual([await stranger.sweep(), await chat.sweep()], [[], [run.id]]);
  assert.equal((await clientOf(chat).get(run)).text, "ok: refunded");
  const { actor, token, owner } = told.of("execute", run.id)[0].context;
  assert.deepEqual([owner, actor, token], ["ann", undefined, undefined]);
  await told.heard("chat settled", run.id);
});

test("a run without an owner can be approved too, and gets no context", async () => {
  const config = desk(told.tell, { store: memoryStore() });
  const run = await createAgent(config).run(asking("lead"), { actor: "ann" });
  const handler = createHandler(config, options);
  await handler.answerInbox((await handler.inbox(LEAD)).items[0].ref, LEAD, YES);
  assert.equal((await told.heard("execute", run.id)).context, undefined);
});

test("a context that throws is the server's failure, saves nothing and spares reading", async () => {
  const errors = [];
  let isDown = false;
  const context = () => (isDown ? Promise.reject(new Error("No session.")) : {});
  const onError = (error) => errors.push(error.message);
  const handler = createHandler(desk(told.tell), { ...options, context, onError });
  const [ann, lead] = [clientOf(handler), clientOf(handler, "lead-1")];
  const run = await ann.run(asking("lead"));
  isDown = true;
  const [{ ref }] = (await lead.inbox()).items;
  await assert.rejects(ann.send(run, "Hello?"), { code: "internal" });
  await assert.rejects(lead.answerInbox(ref, YES), { code: "internal" });
  assert.deepEqual([await ann.get(run), errors], [run, ["No session.", "No session."]]);
  isDown = false;
  await lead.answerInbox(ref, YES);
  await until(async () => (await ann.get(run)).status === "completed");
});

test("roles must be a list of strings, but only where there can be reviews", async () => {
  const errors = [];
  const loose = {
    authenticate: () => ({ owner: "ann", roles: "lead" }),
    onError: (error) => errors.push(error.message),
  };
  assert.deepEqual((await clientOf(createHandler({}, loose)).list()).runs, []);
  const named = clientOf(createHandler({ name: "desk" }, loose));
  await assert.rejects(named.inbox(), { code: "invalid_config" });
  assert.match(errors[0], /authenticate returns, roles must be a list/);
});
