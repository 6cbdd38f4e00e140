import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { AskanceError, approve, connect, respond } from "askance/client";
import { createHandler } from "askance/http";
import { listen } from "./server.js";
import { authenticate, shop } from "./shop.js";
import { until, world } from "./world.js";

const headers = { authorization: "Bearer ann" };

async function served(t, options = {}) {
  const told = world();
  const server = await listen(createHandler(shop(told.tell), { authenticate }));
  t.after(server.close);
  return { told, server, client: connect(`${server.url}/`, { headers, ...options }) };
}

test("the client's bundle has no engine", () => {
  const source = readFileSync(new URL("../../dist/client.js", import.meta.url), "utf8");
  assert.doesNotMatch(source, /WebAssembly|\.wasm|^import /m);
});

test("it has the agent's methods", async (t) => {
  const { client } = await served(t);
  const paused = await client.run("refund ask_user", { metadata: { title: "T" } });
  assert.ok(Object.isFrozen(paused.pending[0]));
  assert.equal((await client.answer(paused, approve(paused.pending[0]))).status, "running");
  assert.equal((await client.resume(paused)).pauseReason, "provide_input");
  assert.deepEqual((await client.send(paused, "next", { whenPaused: "queue" })).queued, ["next"]);
  assert.equal((await client.resume(paused.id, { input: "Red" })).status, "completed");
  assert.deepEqual((await client.list({ status: "completed" })).runs[0].metadata, { title: "T" });

  assert.equal((await client.stop(await client.run("refund"))).stopped, true);
  const cancelled = await client.cancel(await client.run("refund"), { reason: "No" });
  assert.deepEqual([cancelled.status, cancelled.cancelReason], ["cancelled", "No"]);
  for (const _ of [1, 2]) await client.delete(paused);
  assert.equal(await client.get(paused), undefined);
});

test("onInputRequired and a handle stay with a run", async (t) => {
  const { client } = await served(t);
  const onInputRequired = (request) => (request.kind === "confirmation" ? approve(request) : "Red");
  assert.equal((await client.run("ask_user refund", { onInputRequired })).text, "Well, ok ok.");

  const handle = await client.start("ask_user");
  assert.equal((await handle.result()).status, "awaiting_input");
  assert.equal((await handle.resume("Red")).text, "Well, ok.");
});

test("errors have the server's code and issues", async (t) => {
  const { client, server } = await served(t);
  const run = await client.run("refund");
  const error = await client.resume(run, respond(run.pending[0], { approved: 1 })).catch((e) => e);
  assert.ok(error instanceof AskanceError);
  assert.deepEqual([error.code, error.runId], ["invalid_answer", run.id]);
  assert.deepEqual(
    [error.issues[0].request, error.issues[0].path],
    [run.pending[0].id, "/approved"],
  );

  await assert.rejects(connect(server.url).list(), { code: "authentication" });
  await assert.rejects(client.run("hi", { id: "mine" }), { code: "invalid_input" });
  await assert.rejects(client.events("none")[Symbol.asyncIterator]().next(), {
    code: "unknown_run",
  });
  await assert.rejects(client.get(".."), { code: "invalid_input" });
  assert.equal(await client.get(`${run.id}/events?x#é`), undefined);
  const page = connect("/", { fetch: async () => new Response("<!doctype html>") });
  await assert.rejects(page.list(), { code: "invalid_config" });
});

test("a response that is lost is asked for again, and nothing happens twice", async (t) => {
  let posts = 0;
  const lossy = async (url, init) => {
    const response = await fetch(url, init);
    if (init.method === "POST" && posts++ % 2 === 0) throw new TypeError("lost");
    return response;
  };
  const { client } = await served(t, { fetch: lossy });
  const run = await client.resume(await client.run("ask_user ask_user"), { input: "Red" });
  assert.deepEqual([posts, run.settled.length, run.pending.length], [4, 1, 1]);
  assert.equal((await client.list()).runs.length, 1);
});

test("an abort ends the wait, and the run goes on", async (t) => {
  const { client, told } = await served(t);
  const run = await client.run("refund");
  const [release, leaving] = [told.hold("execute", run.id), new AbortController()];
  const resumed = client.resume(run, approve(run.pending[0]), { signal: leaving.signal });
  await told.heard("execute", run.id);
  leaving.abort();
  await assert.rejects(resumed, { name: "AbortError" });
  release();
  await until(async () => (await client.get(run)).status === "completed");
});

test("events and watch reconnect, with fresh headers, and miss nothing saved", async (t) => {
  let asked = 0;
  const { client, server, told } = await served(t, { headers: async () => ++asked && headers });
  const run = await client.run("refund");
  const [events, views] = [[], []];
  const following = (async () => {
    for await (const event of client.events(run)) events.push(event);
  })();
  t.after(client.watch(run, (view) => views.push(view)));
  await until(() => events.length && views.length);

  const release = told.hold("reply", run.id);
  let resumed;
  await new Promise((onSaved) => {
    resumed = client.resume(run, approve(run.pending[0]), { onSaved });
  });
  await until(() => events.at(-1).text === "Well, " && views.at(-1).draft);
  const askedBefore = asked;
  server.dropConnections();
  const broken = await until(() => views.find(({ error }) => error));
  assert.deepEqual([broken.error.code, broken.run.id], ["network", run.id]);
  await until(
    () => views.at(-1).draft?.text === "Well, " && events.at(-1).type === "draft_dropped",
  );
  assert.ok(asked > askedBefore);
  release();
  await until(() => views.at(-1).run.text === "Well, ok.");
  assert.equal(views.at(-1).draft, undefined);
  assert.equal((await resumed).text, "Well, ok.");

  await client.send(run, "refund");
  await client.cancel(run);
  await following;
  const replayed = [];
  for await (const { id } of client.events(run)) replayed.push(id);
  assert.deepEqual(
    events.flatMap(({ id }) => id ?? []),
    replayed,
  );
});

test("a draft grows piece by piece, and a watcher that leaves is let go", async () => {
  let [emit, loads] = [undefined, 0];
  const model = (_, call) => new Promise(() => (emit = call.emit));
  const handler = createHandler({ model }, { authenticate });
  const fetch = (url, init) => ++loads && handler(new Request(url, init));
  const client = connect("http://localhost", { headers, fetch });
  const handle = await client.start("hi");
  let draft;
  const unwatch = client.watch(handle, (view) => (draft = view.draft));
  await until(() => emit);
  for (const [delta, text] of [
    ["One\n", "One\n"],
    ["data: two", "One\ndata: two"],
    [{ type: "draft_dropped" }, undefined],
    ["Three", "Three"],
  ]) {
    emit(delta);
    await until(() => draft?.text === text);
  }
  // This process ends only if the server's timers for both streams do.
  unwatch();
  await client.stop(handle);
  assert.equal((await handle.result()).text, "Three");
  assert.equal(loads, 4);
});
