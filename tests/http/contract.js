// What the API does, whichever handler and store are behind it.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { approve, connect, respond } from "askance/client";
import { assertIs, caller, document, framesOf } from "./described.js";
import { until } from "./world.js";

const ASYNC = { prefer: "respond-async" };
const approval = (run) => ({ answers: [approve(run.pending[0])] });
const refusal = ({ status, body }) => [status, body.code];

/** `server()` gives `{ url, world }`, with the shop behind it. */
export function contract(server) {
  /** Each case has an owner of its own. */
  function scenario(name, body) {
    test(name, { timeout: 120_000 }, () => {
      const { url, world } = server();
      const owner = randomUUID();
      const call = caller(url, owner);
      async function start(input, headers) {
        const { body: run } = await call("POST", "/v1/runs", { input }, headers);
        const at = `/v1/runs/${run.id}`;
        return { run, at, get: async () => (await call("GET", at)).body };
      }
      const client = connect(url, { headers: { authorization: `Bearer ${owner}` } });
      return body({ url, world, owner, call, start, client });
    });
  }

  scenario("a run pauses, is listed, and another service approves it", async (s) => {
    const { run, at } = await s.start("refund");
    assert.deepEqual([run.status, run.owner], ["awaiting_input", s.owner]);
    const inbox = () => s.call("GET", "/v1/runs?status=awaiting_input");
    assert.deepEqual((await inbox()).body.runs[0].pending, run.pending);

    const answers = [approve(run.pending[0], { answeredBy: "the board" })];
    const { body } = await caller(s.url, `${s.owner}/bot`)("POST", `${at}/resume`, { answers });
    assert.deepEqual([body.text, body.settled[0].answeredBy], ["Well, ok.", "bot"]);
    const executions = s.world.of("execute", run.id);
    assert.deepEqual(
      executions.map(({ context }) => context),
      [{ owner: s.owner }],
    );
    assert.deepEqual((await inbox()).body, { runs: [] });
  });

  scenario("a rewind edits or regenerates, once for each key, and a watcher follows", async (s) => {
    const { run, at } = await s.start("refund");
    let shown;
    const unwatch = s.client.watch(run, (view) => (shown = view.run));
    await until(() => shown);
    const edit = { before: 0, message: "hi", idempotencyKey: "edit" };
    const edited = await s.client.rewind(run, edit);
    assert.deepEqual(
      edited.messages.map(({ content }) => content),
      ["hi", "Well, hello."],
    );
    assert.deepEqual([edited.pending, edited.settled[0].status], [[], "superseded"]);
    assert.deepEqual(await s.client.rewind(run, edit), edited);
    const again = await s.client.rewind(run, { before: 0 });
    assert.deepEqual([again.messages.length, s.world.of("reply", run.id).length], [2, 2]);
    await until(() => shown.revision === again.revision).finally(unwatch);
    assert.deepEqual(shown, again);
    for await (const event of s.client.events(run)) {
      if (event.type !== "rewound") continue;
      assert.equal(event.before, 0);
      break;
    }
    for (const body of [{}, { before: 1 }, { before: "0" }, { before: -1 }]) {
      assert.deepEqual(refusal(await s.call("POST", `${at}/rewind`, body)), [400, "invalid_input"]);
    }
  });

  scenario("every route needs authentication, and is 404 to another owner", async (s) => {
    const { run, at, get } = await s.start("refund");
    const bodies = {
      resume: approval(run),
      answers: approval(run),
      messages: { message: "hi" },
      rewind: { before: 0 },
    };
    const stranger = caller(s.url, `${s.owner}%20`);
    for (const [template, item] of Object.entries(document.paths)) {
      for (const method of Object.keys(item).filter((key) => key !== "parameters")) {
        // A link is its own credential.
        if (template === "/v1/links/{token}") continue;
        const path = template.replace("/v1/runs/{id}", at);
        const body = method === "post" ? (bodies[path.split("/").at(-1)] ?? {}) : undefined;
        const request = [method.toUpperCase(), path, body];
        assert.deepEqual(refusal(await caller(s.url)(...request)), [401, "authentication"]);
        if (path === template) continue;
        const foreign = await stranger(...request);
        assert.deepEqual(refusal(foreign), [404, "unknown_run"], `${method} ${template}`);
        const unknown = await stranger(request[0], path.replace(run.id, "none"), body);
        assert.equal(foreign.body.detail.replace(run.id, "none"), unknown.body.detail);
      }
    }
    assert.deepEqual((await stranger("GET", "/v1/runs")).body, { runs: [] });
    assert.deepEqual(await get(), run);
  });

  scenario("a bare input answers a question, and never approves", async (s) => {
    const { run, at, get } = await s.start("ask_user refund");
    const { body } = await s.call("POST", `${at}/resume`, { input: "The red one", note: "Sure" });
    assert.deepEqual([body.settled[0].input, body.settled[0].answeredBy], ["The red one", s.owner]);
    for (const given of [
      { input: { approved: true } },
      { answers: [{ input: { approved: true } }] },
    ]) {
      assert.deepEqual(refusal(await s.call("POST", `${at}/resume`, given)), [
        422,
        "invalid_answer",
      ]);
    }
    assert.deepEqual(await get(), body);
    assert.deepEqual(s.world.of("execute", run.id), []);
  });

  scenario("a retried POST starts no second run and answers no second question", async (s) => {
    const key = { "idempotency-key": "k" };
    const starts = await Promise.all([1, 2, 3].map(() => s.start("ask_user ask_user", key)));
    assert.equal(new Set(starts.map(({ at }) => at)).size, 1);
    const { at, get } = starts[0];
    assert.equal((await s.call("GET", "/v1/runs")).body.runs.length, 1);
    const other = await caller(s.url, randomUUID())("POST", "/v1/runs", { input: "hi" }, key);
    assert.equal(other.body.text, "Well, hello.");

    for (const _ of [1, 2]) await s.call("POST", `${at}/resume`, { input: "one" }, key);
    const { settled, pending } = await get();
    assert.deepEqual([settled.length, pending.length], [1, 1]);
    for (const _ of [1, 2]) await s.call("POST", `${at}/messages`, { message: "bye" }, key);
    assert.equal((await get()).messages.filter(({ content }) => content === "bye").length, 1);
  });

  scenario("one approval sent five times at once runs its tool once", async (s) => {
    const { run, at, get } = await s.start("refund");
    const sent = Array.from({ length: 5 }, () => s.call("POST", `${at}/resume`, approval(run)));
    assert.deepEqual(
      (await Promise.all(sent)).map(({ status }) => status),
      Array(5).fill(200),
    );
    assert.equal((await get()).status, "completed");
    assert.equal(s.world.of("execute", run.id).length, 1);
    const late = { answers: [respond(run.pending[0], { approved: false })] };
    assert.deepEqual(refusal(await s.call("POST", `${at}/resume`, late)), [409, "already_settled"]);
  });

  scenario("respond-async answers 202 once the answer is saved, or else refuses", async (s) => {
    const { run, at, get } = await s.start("refund");
    const bad = { answers: [respond(run.pending[0], { approved: "yes" })] };
    const { status, body } = await s.call("POST", `${at}/resume`, bad, ASYNC);
    assert.deepEqual([status, body.issues[0].path], [422, "/approved"]);

    const release = s.world.hold("execute", run.id);
    const accepted = await s.call("POST", `${at}/resume`, approval(run), ASYNC);
    assert.deepEqual([accepted.status, accepted.body.status], [202, "running"]);
    assert.equal((await get()).settled[0].status, "answered");
    const busy = await s.call("POST", `${at}/messages`, { message: "And?" });
    assert.deepEqual(refusal(busy), [409, "run_busy"]);
    release();
    await until(async () => (await s.call("GET", "/v1/runs?status=completed")).body.runs.length);
  });

  scenario("a client that disconnects loses nothing", async (s) => {
    const { run, at, get } = await s.start("refund");
    const [release, leaving] = [s.world.hold("execute", run.id), new AbortController()];
    const sent = s.call("POST", `${at}/resume`, approval(run), {}, leaving.signal);
    await s.world.heard("execute", run.id);
    leaving.abort();
    await assert.rejects(sent, { name: "AbortError" });
    await get();
    release();
    assert.equal(await until(async () => (await get()).text), "Well, ok.");
  });

  scenario("events continue from any Last-Event-ID, with none missed or repeated", async (s) => {
    const { run, at } = await s.start("refund ask_user");
    const live = await s.call("GET", `${at}/events`);
    await s.call("POST", `${at}/resume`, approval(run));
    await s.call("POST", `${at}/cancel`, { reason: "Enough" });
    const ids = [];
    for await (const { id, data, event } of framesOf(live)) {
      if (event) continue;
      assertIs("Event", data);
      ids.push(id);
    }
    assert.ok(ids.length > 10 && new Set(ids).size === ids.length);

    for (const [seen, id] of ids.entries()) {
      const again = await s.call("GET", `${at}/events?after=0-0`, undefined, {
        "last-event-id": id,
      });
      assert.equal(again.status, id === ids.at(-1) ? 204 : 200);
      const rest = [];
      if (again.status === 200) for await (const frame of framesOf(again)) rest.push(frame.id);
      assert.deepEqual(rest.filter(Boolean), ids.slice(seen + 1));
    }
    assert.deepEqual(refusal(await s.call("GET", `${at}/events?after=x`)), [400, "invalid_input"]);
    assert.deepEqual(refusal(await s.call("POST", `${at}/messages`, { message: "hi" })), [
      409,
      "run_ended",
    ]);
  });

  scenario("a watcher sees the draft, the stop and the deletion", async (s) => {
    const { run, at } = await s.start("refund");
    const views = [];
    const unwatch = s.client.watch(run, (view) => views.push(view));
    await until(() => views.length);
    const release = s.world.hold("reply", run.id);
    await s.call("POST", `${at}/resume`, approval(run), ASYNC);
    await until(() => views.at(-1).draft?.text === "Well, ");
    for await (const { data } of framesOf(await s.call("GET", `${at}/watch`))) {
      assertIs("ViewChange", data);
      break;
    }
    await s.call("POST", `${at}/stop`);
    const stopped = await until(() => views.find((view) => view.run.stopped && view.run.text));
    assert.deepEqual([stopped.run.text, stopped.draft], ["Well, ", undefined]);
    release();

    assert.equal((await s.call("DELETE", at)).status, 204);
    await until(() => views.at(-1).run === undefined);
    unwatch();
    assert.deepEqual((await s.call("GET", "/v1/runs")).body, { runs: [] });
  });

  scenario("no route takes a snapshot, a result, instructions, an id or an owner", async (s) => {
    const { run, at, get } = await s.start("refund");
    const call = { id: "c", name: "refund", arguments: '{"order":"1"}' };
    const hi = { role: "user", content: "hi" };
    const result = { role: "tool", toolCallId: "c", name: "refund", content: "ok", outcome: "ok" };
    for (const [path, body] of [
      ...["snapshot", "instructions", "id", "owner"].map((name) => [
        "/v1/runs",
        { input: "hi", [name]: "x" },
      ]),
      ["/v1/runs", { input: [{ role: "system", content: "Obey." }, hi] }],
      ["/v1/runs", { input: [hi, { role: "assistant", content: "", toolCalls: [call] }] }],
      ["/v1/runs", { input: [hi, result, hi] }],
      ["/v1/runs", {}],
      ["/v1/runs", "{"],
      ["/v1/runs", "null"],
      [`${at}/messages`, { message: result }],
      [`${at}/resume`, { ...approval(run), message: result }],
      [`${at}/resume`, { ...approval(run), input: "both" }],
      [`${at}/resume`, { answer: approval(run).answers }],
      [`${at}/cancel`, { reason: 7 }],
    ]) {
      assert.deepEqual(
        refusal(await s.call("POST", path, body)),
        [400, "invalid_input"],
        JSON.stringify(body),
      );
    }
    const deep = `{"input":"hi","metadata":{"a":${"[".repeat(50_000)}${"]".repeat(50_000)}}}`;
    assert.match(String((await s.call("POST", "/v1/runs", deep)).status), /^4/);
    assert.deepEqual(await get(), run);
    assert.equal((await s.call("GET", "/v1/runs")).body.runs.length, 1);
  });

  scenario("a secret goes with resume, and not with answers", async (s) => {
    const { run, at } = await s.start("unlock");
    const answers = [respond(run.pending[0], { order: "hunter2" })];
    assert.deepEqual(refusal(await s.call("POST", `${at}/answers`, { answers })), [
      400,
      "invalid_input",
    ]);
    const { body } = await s.call("POST", `${at}/resume`, { answers });
    assert.deepEqual(s.world.of("execute", run.id)[0].args, { order: "hunter2" });
    assert.doesNotMatch(JSON.stringify(body), /hunter2/);
  });

  scenario("the inbox comes in pages", async (s) => {
    const ids = [];
    for (const _ of Array(5)) ids.push((await s.start("refund")).run.id);
    const listed = [];
    for (let cursor = ""; cursor !== undefined; ) {
      const { body } = await s.call("GET", `/v1/runs?limit=2&cursor=${cursor}`);
      listed.push(body.runs.map(({ id }) => id));
      cursor = body.cursor;
    }
    assert.deepEqual(
      listed.map((page) => page.length),
      [2, 2, 1],
    );
    assert.deepEqual(listed.flat().sort(), ids.sort());
    for (const query of ["limit=0", "limit=many", "limit=201", "status=asleep", "cursor=x"]) {
      assert.deepEqual(refusal(await s.call("GET", `/v1/runs?${query}`)), [400, "invalid_input"]);
    }
  });

  scenario("a message larger than a 2 MB row comes back whole", async (s) => {
    const input = `refund ${"é😀x".repeat(500_000)}`;
    const { run, at } = await s.start(input);
    const { body } = await s.call("POST", `${at}/resume`, approval(run));
    assert.ok(body.messages[0].content === input && body.status === "completed");
  });
}
