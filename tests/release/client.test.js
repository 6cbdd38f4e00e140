// The released client, as in a tab that was opened before a deploy, against today's handler.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { after, before, test } from "node:test";
import { createHandler } from "askance/http";
import { listen } from "../http/server.js";
import { authenticate, shop } from "../http/shop.js";
import { until, world } from "../http/world.js";
import { readPin } from "./pins.js";
import { fromRelease, skip } from "./released.js";

const { AskanceError, approve, connect, dismiss, reject } = await fromRelease("dist/client.js");

const told = world();
const served = new Set();
let server;
before(async () => {
  const handler = createHandler(shop(told.tell), { authenticate });
  server = await listen(async (request) => {
    const response = await handler(request);
    const path = new URL(request.url).pathname.replace(/^\/v1\/runs\/[^/]+/, "/v1/runs/{id}");
    if (response.ok) served.add(`${request.method.toLowerCase()} ${path}`);
    return response;
  });
});
after(() => server.close());

/** Each case has an owner of its own. */
function scenario(name, body) {
  test(`the released client ${name}`, { skip, timeout: 120_000 }, (t) =>
    body(connect(server.url, { headers: { authorization: `Bearer ${randomUUID()}` } }), t),
  );
}

scenario("starts a run once, reads it, resumes it and deletes it", async (client) => {
  const options = { metadata: { order: 7 }, idempotencyKey: "é" };
  const run = await client.run("refund", options);
  assert.deepEqual([run.pauseReason, run.metadata], ["confirmation", { order: 7 }]);
  assert.deepEqual(await client.run("refund", options), run);
  assert.deepEqual(await client.get(run), run);
  assert.equal((await client.resume(run, approve(run.pending[0]))).text, "Well, ok.");
  assert.equal(told.of("execute", run.id).length, 1);
  await client.delete(run);
  assert.equal(await client.get(run), undefined);
});

scenario("pages through an inbox", async (client) => {
  const ids = [(await client.run("refund")).id, (await client.run("refund")).id];
  await client.run("hello");
  const query = { status: "awaiting_input", limit: 1 };
  const first = await client.list(query);
  const second = await client.list({ ...query, cursor: first.cursor });
  assert.deepEqual([...first.runs, ...second.runs].map(({ id }) => id).sort(), ids.sort());
  assert.equal(second.cursor, undefined);
});

scenario("answers, dismisses, and gives a bare input", async (client) => {
  const run = await client.run("refund ask_user ask_user");
  const answered = await client.answer(run, reject(run.pending[0], { note: "No." }));
  assert.deepEqual([answered.status, answered.settled[0].note], ["running", "No."]);
  await client.resume(run, dismiss((await client.resume(run)).pending[0]));
  assert.equal((await client.resume(run, { input: "That" })).text, "Well, rejected dismissed ok.");
});

scenario("queues a message, and sends one with an answer", async (client) => {
  const run = await client.run("refund");
  assert.deepEqual((await client.send(run, "refund", { whenPaused: "queue" })).queued, ["refund"]);
  const { pending } = await client.resume(run, approve(run.pending[0]));
  const done = await client.resume(run, approve(pending[0]), { message: "Thanks" });
  assert.deepEqual([done.messages.at(-2).content, done.text], ["Thanks", "Well, hello."]);
});

scenario("stops and cancels", async (client) => {
  assert.equal((await client.stop(await client.run("refund"))).stopped, true);
  const run = await client.cancel(await client.run("refund"), { reason: "Too dear." });
  assert.deepEqual([run.status, run.cancelReason], ["cancelled", "Too dear."]);
});

scenario("follows a run that was only accepted", async (client) => {
  const handle = await client.start("refund");
  const { pending } = await handle.result();
  assert.equal((await handle.resume(approve(pending[0]))).text, "Well, ok.");
});

scenario("reads errors", async (client) => {
  const run = await client.run("refund");
  const [{ id }] = run.pending;
  const error = await client.resume(run, { id, input: { approved: 7 } }).catch((error) => error);
  assert.ok(error instanceof AskanceError);
  const [{ request, path }] = error.issues;
  assert.deepEqual([error.code, request, path], ["invalid_answer", id, "/approved"]);
  await assert.rejects(client.resume("none"), { code: "unknown_run" });
  await assert.rejects(connect(server.url).list(), { code: "authentication" });
});

scenario("reads events, from the start and from an id", async (client) => {
  const run = await client.run("refund");
  const events = [];
  for await (const event of client.events(run)) {
    if (event.id) events.push(event);
    if (event.type === "request_opened") await client.resume(run, approve(event.request));
    if (event.status === "completed") break;
  }
  const types = events.map(({ type }) => type);
  assert.deepEqual(
    types.filter((type) =>
      /^(message|request_(opened|settled)|tool_(started|finished))$/.test(type),
    ),
    [
      ...["message", "message", "request_opened", "request_settled"],
      ...["tool_started", "tool_finished", "message", "message"],
    ],
  );
  const rest = client.events(run, { after: events[2].id })[Symbol.asyncIterator]();
  assert.equal((await rest.next()).value.id, events[3].id);
  await rest.return();
});

scenario("watches a run, with its draft, until it is deleted", async (client, t) => {
  const run = await client.run("refund");
  let view;
  t.after(
    client.watch(run, (next) => {
      view = next;
    }),
  );
  const seen = (check) => until(() => t.signal.aborted || (view && check(view)));
  await seen(() => true);
  assert.deepEqual(view.run, run);

  const release = told.hold("reply", run.id);
  const resumed = client.resume(run, approve(run.pending[0]));
  await seen(({ draft }) => draft?.text === "Well, ");
  release();
  const done = await resumed;
  await seen(({ run }) => run.status === "completed");
  assert.deepEqual([view.run, view.draft], [done, undefined]);
  await client.delete(run);
  await seen(({ run }) => !run);
});

test("those cases reach every released route that the client has", { skip }, () => {
  const routes = Object.entries(readPin("release/openapi.json").paths)
    .filter(([path]) => path.startsWith("/v1/runs"))
    .flatMap(([path, { parameters: _, ...methods }]) =>
      Object.keys(methods).map((method) => `${method} ${path}`),
    );
  assert.deepEqual([...served].sort(), routes.sort());
});
